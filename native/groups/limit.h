/* Tells whether a call is out of time, or cancelled. */
#pragma once
#include "groups/api.h"

static inline bool is_reached(struct groups_limit limit)
{
    return (limit.cancel && __atomic_load_n(limit.cancel, __ATOMIC_RELAXED)) || groups_now() >= limit.deadline;
}
