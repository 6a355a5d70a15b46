/* One thread's state in a rating: its memory, and where it jumps to when the rating ends early. */
#pragma once
#include <setjmp.h>
#include <stdatomic.h>

#include "context.h"
#include "candidate_graph.h"

enum { STILL_RATING = -1 };

struct worker;
struct run;
struct reason;

/* Nested chains are recursive: a search makes runs, and a stalled run makes a search. So the files below nesting.h
 * reach its two functions through these pointers. */
struct nesting {
    bool (*extend_stalled_run)(struct worker *worker, struct run *run);
    void (*compute_inner_premises)(struct worker *worker, const struct run *run, struct reason *reason);
};

struct worker {
    struct nesting nesting;
    const struct rater_options *options;
    const struct board *board;
    const struct candidate_graph *graph;
    const uint8_t *victim_rank; /* By cell, or NULL for the standard order. */
    struct cache *cache;        /* NULL until level 1, and on the plain path. */
    struct thread_pool *pool;   /* NULL while there is one thread. */
    atomic_int *status;         /* An enum rater_status, as soon as any thread has ended the rating. */

    struct thread_memory *memory;
    struct chain_finder *finders[MAX_DEPTH]; /* Too large for a stack; made on demand. */
    jmp_buf abort_point;                     /* Safe to jump to from anywhere, since the arenas own all memory. */
};

/* Sets the rating's status, which tells every thread to stop. The first reason given stands. */
static inline void end_rating(struct worker *worker, enum rater_status why)
{
    atomic_compare_exchange_strong(worker->status, &(int){STILL_RATING}, why);
}

static _Noreturn void abort_rating(struct worker *worker, enum rater_status why)
{
    end_rating(worker, why);
    longjmp(worker->abort_point, 1);
}

static inline void check_cancel(struct worker *worker)
{
    const int *cancel = worker->options->cancel;
    if ((cancel && __atomic_load_n(cancel, __ATOMIC_RELAXED)) || *worker->status != STILL_RATING)
        abort_rating(worker, RATER_CANCELLED);
}

/* Returns memory that is not cleared, or aborts the rating if there is none. */
static inline void *allocate(struct worker *worker, struct arena *arena, size_t size)
{
    size = (size + 63) & ~(size_t)63;
    if ((uintptr_t)arena->end - (uintptr_t)arena->next < size && !rater_grow_arena(arena, size, worker->memory->total))
        abort_rating(worker, RATER_OUT_OF_MEMORY);
    void *bytes = arena->next;
    arena->next += size;
    return bytes;
}

static inline void *allocate_for_rating(struct worker *worker, size_t size)
{
    return allocate(worker, &worker->memory->per_rating, size);
}

static inline void *allocate_cleared(struct worker *worker, size_t size)
{
    return memset(allocate_for_rating(worker, size + 1), 0, size);
}

static inline void *allocate_at(struct worker *worker, int depth, size_t size)
{
    assert(depth >= 0 && depth < MAX_DEPTH);
    return allocate(worker, &worker->memory->search[depth], size);
}
