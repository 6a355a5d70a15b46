/* Threads that share the outermost searches of one hard puzzle. Hints carry their place in the reference's order, so
 * the best of all is the same whichever thread finds it. */
#pragma once
#include <pthread.h>
#include <sched.h>
#include <time.h>

#include "chain.h"
#include "worker.h"

enum { TEAMMATE_STACK_BYTES = 2 << 20, YIELDS_BEFORE_SLEEP = 2000, SLEEP_NANOSECONDS = 100000 };

struct search;
typedef void search_task(struct worker *worker, struct search *search, int item, struct ranking *ranking);

struct teammate {
    struct worker worker;
    struct ranking ranking;
    int index; /* The leader has 0. */
    pthread_t thread;
};

struct team {
    int size; /* Without the leader. */
    struct teammate *teammates[MAX_THREADS];
    search_task *task;
    struct search *search;
    /* A thread takes its own share first, so that it meets the same runs from one level to the next. */
    struct share {
        _Alignas(64) atomic_int left;
        int first;
    } shares[MAX_THREADS];
    _Alignas(64) atomic_int busy_teammates;
};

/* A whole search lasts about a millisecond, too short for threads to sleep between one and the next. */
static void wait_a_moment(struct worker *worker, int *waits)
{
    check_cancel(worker);
    if (++*waits < YIELDS_BEFORE_SLEEP)
        sched_yield();
    else
        nanosleep(&(struct timespec){.tv_nsec = SLEEP_NANOSECONDS}, NULL);
}

static void take_items(struct worker *worker, int own_index, struct ranking *ranking)
{
    struct team *team = worker->team;
    for (int threads = 1 + team->size, turn = 0; turn < threads; turn++) {
        struct share *share = &team->shares[(own_index + turn) % threads];
        for (int left; (left = atomic_fetch_sub(&share->left, 1)) > 0;)
            team->task(worker, team->search, share->first + left - 1, ranking);
    }
}

static __attribute__((noinline)) _Noreturn void serve_team(struct teammate *teammate)
{
    struct team *team = teammate->worker.team;
    for (;;) {
        for (int waits = 0; team->shares[teammate->index].left <= 0;)
            wait_a_moment(&teammate->worker, &waits);
        team->busy_teammates++;
        take_items(&teammate->worker, teammate->index, &teammate->ranking);
        team->busy_teammates--;
    }
}

/* A teammate ends when the rating does, by giving up. */
static void *run_teammate(void *teammate)
{
    if (!setjmp(((struct teammate *)teammate)->worker.escape))
        serve_team(teammate);
    return NULL;
}

/* Makes do with fewer threads if the system has no more to give. */
static void form_team(struct worker *leader)
{
    int threads = leader->options->threads < MAX_THREADS ? leader->options->threads : MAX_THREADS;
    if (threads <= 1)
        return;
    struct team *team = leader->team = allocate_cleared(leader, sizeof *team);
    for (int index = 0; index < threads - 1; index++) {
        struct teammate *teammate = team->teammates[index] = allocate_lasting(leader, sizeof *teammate);
        teammate->index = 1 + index;
        teammate->worker = *leader;
        teammate->worker.memory = leader->memory + teammate->index;
        memset(teammate->worker.inquiries, 0, sizeof teammate->worker.inquiries);
        reset_arena(&teammate->worker.memory->lasting);
        reset_arena(&teammate->worker.memory->search[0]);
    }
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes))
        return;
    pthread_attr_setstacksize(&attributes, TEAMMATE_STACK_BYTES);
    while (team->size < threads - 1 && !pthread_create(&team->teammates[team->size]->thread, &attributes, run_teammate,
                                                       team->teammates[team->size]))
        team->size++;
    pthread_attr_destroy(&attributes);
}

static void join_team(struct worker *leader)
{
    for (int index = 0; leader->team && index < leader->team->size; index++)
        pthread_join(leader->team->teammates[index]->thread, NULL);
}

/* The runs of the outermost search are spread over the memory of the whole team. */
static void forget_runs(struct worker *worker, int depth)
{
    int threads = depth == 0 && worker->team ? 1 + worker->team->size : 1;
    for (int thread = 0; thread < threads; thread++)
        reset_arena(&worker->memory[thread].search[depth]);
}

/* Does the task for every item below `count`, in any order. */
static void share_items(struct worker *worker, struct search *search, search_task *task, int count,
                        struct ranking *ranking)
{
    struct team *team = worker->team;
    if (!team || !ranking->only_best) {
        for (int item = 0; item < count; item++)
            task(worker, search, item, ranking);
        return;
    }
    for (int index = 0; index < team->size; index++) {
        clear_ranking(&team->teammates[index]->ranking, worker->web, true);
        merge_best(&team->teammates[index]->ranking, ranking);
    }
    team->task = task;
    team->search = search;
    for (int threads = 1 + team->size, index = 0; index < threads; index++) {
        team->shares[index].first = count * index / threads;
        team->shares[index].left = count * (index + 1) / threads - team->shares[index].first;
    }
    take_items(worker, 0, ranking);
    for (int waits = 0; team->busy_teammates;)
        wait_a_moment(worker, &waits);
    for (int index = 0; index < team->size; index++)
        merge_best(ranking, &team->teammates[index]->ranking);
}

static inline void lock(struct worker *worker, atomic_bool *is_locked)
{
    for (int waits = 0; worker->team && atomic_exchange_explicit(is_locked, true, memory_order_acquire);)
        wait_a_moment(worker, &waits);
}

static inline void unlock(atomic_bool *is_locked) { atomic_store_explicit(is_locked, false, memory_order_release); }
