/* Threads that share the outermost searches of one hard puzzle. Hints carry their place in the reference's order, so
 * the best of all is the same whichever thread finds it. */
#pragma once
#include <pthread.h>
#include <sched.h>
#include <time.h>

#include "chain.h"
#include "worker.h"

enum { HELPER_STACK_BYTES = 2 << 20, YIELDS_BEFORE_SLEEP = 2000, SLEEP_NANOSECONDS = 100000 };

struct search;
typedef void search_task(struct worker *worker, struct search *search, int item, struct ranking *ranking);

struct helper {
    struct worker worker;
    struct ranking ranking;
    int index; /* The main worker has 0. */
    pthread_t thread;
};

struct thread_pool {
    int size; /* Without the main worker. */
    struct helper *helpers[MAX_THREADS];
    search_task *task;
    struct search *search;
    /* A thread takes its own share first, so that it meets the same runs from one level to the next. */
    struct share {
        _Alignas(64) atomic_int left;
        int first;
    } shares[MAX_THREADS];
    _Alignas(64) atomic_int busy_helpers;
};

/* Yields the processor, and sleeps only after a long wait: a whole search lasts about a millisecond, too short for
 * threads to sleep between one and the next. */
static void back_off(struct worker *worker, int *waits)
{
    check_cancel(worker);
    if (++*waits < YIELDS_BEFORE_SLEEP)
        sched_yield();
    else
        nanosleep(&(struct timespec){.tv_nsec = SLEEP_NANOSECONDS}, NULL);
}

static void take_items(struct worker *worker, int own_index, struct ranking *ranking)
{
    struct thread_pool *pool = worker->pool;
    for (int threads = 1 + pool->size, turn = 0; turn < threads; turn++) {
        struct share *share = &pool->shares[(own_index + turn) % threads];
        for (int left; (left = atomic_fetch_sub(&share->left, 1)) > 0;)
            pool->task(worker, pool->search, share->first + left - 1, ranking);
    }
}

static __attribute__((noinline)) _Noreturn void take_items_for_ever(struct helper *helper)
{
    struct thread_pool *pool = helper->worker.pool;
    for (;;) {
        for (int waits = 0; pool->shares[helper->index].left <= 0;)
            back_off(&helper->worker, &waits);
        pool->busy_helpers++;
        take_items(&helper->worker, helper->index, &helper->ranking);
        pool->busy_helpers--;
    }
}

/* A helper thread's body. It returns when the rating ends, by the jump of abort_rating. */
static void *run_helper(void *helper)
{
    if (!setjmp(((struct helper *)helper)->worker.abort_point))
        take_items_for_ever(helper);
    return NULL;
}

/* Starts the helper threads that the options ask for, or as many as the system gives. */
static void start_pool(struct worker *main_worker)
{
    assert(!main_worker->pool);
    int threads = main_worker->options->threads < MAX_THREADS ? main_worker->options->threads : MAX_THREADS;
    if (threads <= 1)
        return;
    struct thread_pool *pool = main_worker->pool = allocate_cleared(main_worker, sizeof *pool);
    for (int index = 0; index < threads - 1; index++) {
        struct helper *helper = pool->helpers[index] = allocate_for_rating(main_worker, sizeof *helper);
        helper->index = 1 + index;
        helper->worker = *main_worker;
        helper->worker.memory = main_worker->memory + helper->index;
        memset(helper->worker.finders, 0, sizeof helper->worker.finders);
        reset_arena(&helper->worker.memory->per_rating);
        reset_arena(&helper->worker.memory->search[0]);
    }
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes))
        return;
    pthread_attr_setstacksize(&attributes, HELPER_STACK_BYTES);
    while (pool->size < threads - 1 &&
           !pthread_create(&pool->helpers[pool->size]->thread, &attributes, run_helper, pool->helpers[pool->size]))
        pool->size++;
    pthread_attr_destroy(&attributes);
}

static void join_pool(struct worker *main_worker)
{
    for (int index = 0; main_worker->pool && index < main_worker->pool->size; index++)
        pthread_join(main_worker->pool->helpers[index]->thread, NULL);
}

/* Takes back the memory of the last search at this depth. The outermost one's runs are spread over the whole pool. */
static void free_runs(struct worker *worker, int depth)
{
    int threads = depth == 0 && worker->pool ? 1 + worker->pool->size : 1;
    for (int thread = 0; thread < threads; thread++)
        reset_arena(&worker->memory[thread].search[depth]);
}

/* Does the task for every item below `count`, in any order. */
static void share_items(struct worker *worker, struct search *search, search_task *task, int count,
                        struct ranking *ranking)
{
    struct thread_pool *pool = worker->pool;
    if (!pool || !ranking->only_best) {
        for (int item = 0; item < count; item++)
            task(worker, search, item, ranking);
        return;
    }
    for (int index = 0; index < pool->size; index++) {
        clear_ranking(&pool->helpers[index]->ranking, worker->graph, true);
        merge_best(&pool->helpers[index]->ranking, ranking);
    }
    pool->task = task;
    pool->search = search;
    for (int threads = 1 + pool->size, index = 0; index < threads; index++) {
        pool->shares[index].first = count * index / threads;
        pool->shares[index].left = count * (index + 1) / threads - pool->shares[index].first;
    }
    take_items(worker, 0, ranking);
    for (int waits = 0; pool->busy_helpers;)
        back_off(worker, &waits);
    for (int index = 0; index < pool->size; index++)
        merge_best(ranking, &pool->helpers[index]->ranking);
}

static inline void lock(struct worker *worker, atomic_bool *is_locked)
{
    for (int waits = 0; worker->pool && atomic_exchange_explicit(is_locked, true, memory_order_acquire);)
        back_off(worker, &waits);
}

static inline void unlock(atomic_bool *is_locked) { atomic_store_explicit(is_locked, false, memory_order_release); }
