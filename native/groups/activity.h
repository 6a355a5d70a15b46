/* A heap of variables, with the one most involved in recent conflicts on top. */
#pragma once
#include "groups/cover_state.h"

#define ACTIVITY_DECAY 0.98
#define ACTIVITY_CEILING 1e100

static inline double activity_at(const struct cover *cover, int index)
{
    return cover->variables[cover->heap.items[index]].activity;
}

static inline void put_in_heap(struct cover *cover, int index, int variable)
{
    cover->heap.items[index] = variable;
    cover->variables[variable].heap_index = index;
}

static inline void sift_up(struct cover *cover, int index, int variable)
{
    for (; index && activity_at(cover, (index - 1) / 2) < cover->variables[variable].activity; index = (index - 1) / 2)
        put_in_heap(cover, index, cover->heap.items[(index - 1) / 2]);
    put_in_heap(cover, index, variable);
}

static inline void return_to_heap(struct cover *cover, int variable)
{
    if (cover->variables[variable].heap_index < 0) {
        append(cover, &cover->heap, variable);
        sift_up(cover, cover->heap.count - 1, variable);
    }
}

static inline int take_most_active(struct cover *cover)
{
    int top = cover->heap.items[0], last = cover->heap.items[--cover->heap.count], index = 0;
    for (int child; (child = 2 * index + 1) < cover->heap.count; index = child) {
        child += child + 1 < cover->heap.count && activity_at(cover, child + 1) > activity_at(cover, child);
        if (activity_at(cover, child) <= cover->variables[last].activity)
            break;
        put_in_heap(cover, index, cover->heap.items[child]);
    }
    put_in_heap(cover, index, last);
    cover->variables[top].heap_index = -1;
    return top;
}

static inline void bump_activity(struct cover *cover, int variable)
{
    struct variable *bumped = &cover->variables[variable];
    bumped->activity += cover->bump;
    if (bumped->heap_index >= 0)
        sift_up(cover, bumped->heap_index, variable);
}

/* Ages all activities by making later bumps larger, which is cheaper than making each smaller. */
static inline void decay_activities(struct cover *cover)
{
    if ((cover->bump /= ACTIVITY_DECAY) < ACTIVITY_CEILING)
        return;
    cover->bump /= ACTIVITY_CEILING;
    for (int variable = 0; variable < cover->variable_count; variable++)
        cover->variables[variable].activity /= ACTIVITY_CEILING;
}
