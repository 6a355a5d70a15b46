/* Gives each of some seekers a different one of its options: symbols their places, or cells their symbols. */
#pragma once
#include "groups/sets.h"

struct matching {
    small_set options[GROUPS_MAX_SYMBOLS + 1];
    small_set taken;
    uint8_t holder[GROUPS_MAX_SYMBOLS]; /* Of each option that is taken. */
};

/* Finds the seeker an option, moving others on if need be. If that fails, `tried` holds every option of the seeker and
 * of the holders of those options: one option too few for them all. */
static inline bool seat(struct matching *matching, int seeker, small_set *tried)
{
    small_set vacant = matching->options[seeker] & ~matching->taken, untried;
    while ((untried = vacant ? vacant : matching->options[seeker] & ~*tried)) {
        int option = first_of(untried);
        *tried |= only(option);
        if (vacant || seat(matching, matching->holder[option], tried)) {
            matching->taken |= only(option);
            matching->holder[option] = seeker;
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
