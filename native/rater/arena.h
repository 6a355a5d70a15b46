/* An arena hands out memory in order and takes it back all at once, so that a rating can be abandoned at any point. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

struct arena {
    struct block *first, *current;
    char *next, *end;
};

/* Moves on to a block with room for `size` bytes. False if memory is short, or the rater's cap would be passed. */
bool rater_grow_arena(struct arena *arena, size_t size, _Atomic size_t *total);
void rater_free_arena(struct arena *arena);

static inline void reset_arena(struct arena *arena) { *arena = (struct arena){.first = arena->first}; }
