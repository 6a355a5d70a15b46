/* What outlives a rating (its memory), and the engines that the public functions choose between. */
#pragma once
#include "api.h"
#include "arena.h"

/* Searches nest three deep: the outermost, one inside one of its runs, and one inside that, which only level 5 has. */
enum { MAX_DEPTH = 3, MAX_THREADS = 16 };

struct thread_memory {
    struct arena per_rating;        /* Until the next rating. */
    struct arena search[MAX_DEPTH]; /* Until the next search at that depth. */
    _Atomic size_t *total;          /* The bytes held by the whole rater. */
};

struct rater {
    struct thread_memory threads[MAX_THREADS];
    _Atomic size_t total;
};

/* Rates a puzzle, and lists its steps unless `path` is NULL. */
typedef struct rater_result rater_engine(struct rater *rater, const char *puzzle, const struct rater_options *options,
                                         const struct rater_step **path);
rater_engine rater_baseline_engine, rater_avx2_engine, rater_avx512_engine;
