/* Bipartite matching: gives each item a different one of its options, such as symbols their places, or cells their
 * symbols. */
#pragma once
#include "groups/sets.h"

struct matching {
    small_set options[GROUPS_MAX_SYMBOLS + 1];
    small_set taken;
    uint8_t holder[GROUPS_MAX_SYMBOLS]; /* Of each option that is taken. */
};

/* Finds the item an option by an augmenting path. If that fails, `tried` holds every option of the item and of the
 * holders of those options: one option too few for them all. */
static inline bool augment(struct matching *matching, int item, small_set *tried)
{
    small_set vacant = matching->options[item] & ~matching->taken, untried;
    while ((untried = vacant ? vacant : matching->options[item] & ~*tried)) {
        int option = first_of(untried);
        *tried |= only(option);
        if (vacant || augment(matching, matching->holder[option], tried)) {
            matching->taken |= only(option);
            matching->holder[option] = item;
            return true;
        }
    }
    return false;
}

static inline small_set holders_of(const struct matching *matching, small_set options)
{
    small_set holders = 0;
    FOR_EACH_IN(option, options)
        holders |= only(matching->holder[option]);
    return holders;
}
