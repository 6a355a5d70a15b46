/* What outlives a rating (its memory), and the engines that the public functions choose between. */
#pragma once
#include <stddef.h>

#include "api.h"

/* Memory handed out in order and taken back all at once, so that a rating can be abandoned at any point. */
struct arena {
    struct block *first, *current;
    char *next, *end;
};

/* A search, a search inside one of its runs, and one inside that, which only level 5 has. */
enum { MAX_DEPTH = 3, MAX_THREADS = 16 };

struct thread_memory {
    struct arena lasting;           /* Until the next rating. */
    struct arena search[MAX_DEPTH]; /* Until the next search at that depth. */
    _Atomic size_t *total;          /* The bytes held by the whole rater. */
};

struct rater {
    struct thread_memory threads[MAX_THREADS];
    _Atomic size_t total;
};

/* Moves on to a block with room for `size` bytes. False if memory is short, or the rater's cap would be passed. */
bool rater_grow_arena(struct arena *arena, size_t size, _Atomic size_t *total);
void rater_free_arena(struct arena *arena);

static inline void reset_arena(struct arena *arena) { *arena = (struct arena){.first = arena->first}; }

/* `path` may be NULL. */
typedef struct rater_result rater_engine(struct rater *rater, const char *puzzle, const struct rater_options *options,
                                         const struct rater_step **path);
rater_engine rater_baseline_engine, rater_avx2_engine, rater_avx512_engine;
