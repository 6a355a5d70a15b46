/* One thread's share of a rating: its memory, and its way out when the rating is cancelled or memory is short. */
#pragma once
#include <setjmp.h>

#include "context.h"
#include "web.h"

struct worker {
    const struct rater_options *options;
    const struct board *board;
    const struct web *web;
    const uint8_t *victim_rank; /* By cell, or NULL for the standard order. */
    struct thread_memory *memory;
    struct inquiry *inquiries[MAX_DEPTH]; /* Too large for a stack; made on demand. */
    candidate_set nishio_cleared; /* The grid in which Nishio last found nothing. */
    enum rater_status failure;
    jmp_buf escape; /* Safe to jump to from anywhere, since the arenas own all memory. */
};

static _Noreturn void give_up(struct worker *worker, enum rater_status why)
{
    worker->failure = why;
    longjmp(worker->escape, 1);
}

static inline void check_cancel(struct worker *worker)
{
    if (worker->options->cancel && __atomic_load_n(worker->options->cancel, __ATOMIC_RELAXED))
        give_up(worker, RATER_CANCELLED);
}

/* Not cleared. */
static inline void *allocate(struct worker *worker, struct arena *arena, size_t size)
{
    size = (size + 63) & ~(size_t)63;
    if ((uintptr_t)arena->end - (uintptr_t)arena->next < size && !rater_grow_arena(arena, size, worker->memory->total))
        give_up(worker, RATER_OUT_OF_MEMORY);
    void *bytes = arena->next;
    arena->next += size;
    return bytes;
}

static inline void *allocate_lasting(struct worker *worker, size_t size)
{
    return allocate(worker, &worker->memory->lasting, size);
}

static inline void *allocate_at(struct worker *worker, int depth, size_t size)
{
    return allocate(worker, &worker->memory->search[depth], size);
}
