/* A ring of puzzles, and threads that claim them in order. Four counters go round the ring:
 *
 *     taken <= finished <= claimed <= put
 *
 * Between `finished` and `claimed` lie the puzzles in work, and those that are done but wait behind one of them. */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "batch/task.h"

#define STACK_BYTES (8 << 20)
#define MAX_CLAIM 64
#define CLAIM_SECONDS 200e-6
#define HARD_RATING_SECONDS 0.02

struct worker {
    struct batch *batch;
    pthread_t thread;
    struct rater *rater;
    struct rater_options options;
    bool is_busy;
    double started;
    int stop; /* Ends the current rating. */
};

struct batch {
    enum batch_task task;
    size_t result_size;
    struct rater_options options;
    int thread_limit, thread_count;

    pthread_mutex_t lock;
    pthread_cond_t has_work, has_results;
    bool cancelled;
    int busy_count;
    uint64_t taken, finished, claimed, put;
    uint64_t awaited; /* The caller is woken only at this value of `finished`, not for every puzzle. */

    char *results;
    char puzzles[BATCH_CAPACITY][CELL_COUNT];
    bool done[BATCH_CAPACITY];
    struct worker workers[];
};

static uint64_t smaller(uint64_t first, uint64_t second)
{
    return first < second ? first : second;
}

static char *result_of(const struct batch *batch, uint64_t index)
{
    return batch->results + index % BATCH_CAPACITY * batch->result_size;
}

/* How many puzzles to claim next. Slow ones are claimed singly, and quick ones in growing lots, or the threads would
 * queue for the lock. */
static uint64_t next_claim_size(const struct worker *worker, uint64_t last_size)
{
    const struct batch *batch = worker->batch;
    uint64_t fair_share = (batch->put - batch->claimed - 1) / batch->thread_limit + 1;
    return seconds_now() - worker->started > CLAIM_SECONDS ? 1 : smaller(smaller(2 * last_size, MAX_CLAIM), fair_share);
}

static void record_done(struct batch *batch, uint64_t first, uint64_t end)
{
    for (uint64_t index = first; index < end; index++)
        batch->done[index % BATCH_CAPACITY] = true;
    while (batch->finished < batch->claimed && batch->done[batch->finished % BATCH_CAPACITY]) {
        batch->done[batch->finished++ % BATCH_CAPACITY] = false;
        if (batch->finished == batch->awaited)
            pthread_cond_signal(&batch->has_results);
    }
}

static void set_stop(struct worker *worker, int stop)
{
    __atomic_store_n(&worker->stop, stop, __ATOMIC_RELAXED);
}

/* How many threads each rating may have: more than one only when there are too few puzzles to go round. */
static int threads_each(const struct batch *batch)
{
    uint64_t unfinished = batch->busy_count + (batch->put - batch->claimed);
    return batch->thread_limit / (int)smaller(unfinished, batch->thread_limit);
}

/* Restarts each rating that could now have more threads, if that should pay, since a rating keeps those that it started
 * with. It is taken to need as long again as it has run, and no less than a hard rating does. */
static void share_spare_cores(struct batch *batch)
{
    if (batch->task != BATCH_RATE || !batch->busy_count)
        return;
    double now = seconds_now();
    for (struct worker *worker = batch->workers; worker < batch->workers + batch->thread_count; worker++) {
        double spent = now - worker->started, left = spent > HARD_RATING_SECONDS ? spent : HARD_RATING_SECONDS;
        if (worker->is_busy && (spent + left) * worker->options.threads < left * threads_each(batch))
            set_stop(worker, 1);
    }
}

/* Works through the claimed puzzles until it is stopped, and returns the first that is not done. Called with the lock
 * held, which it releases while it works. */
static uint64_t attempt(struct worker *worker, uint64_t index, uint64_t end)
{
    struct batch *batch = worker->batch;
    worker->options.threads = threads_each(batch);
    worker->started = seconds_now();
    set_stop(worker, 0);
    pthread_mutex_unlock(&batch->lock);
    while (index < end && !__atomic_load_n(&worker->stop, __ATOMIC_RELAXED) &&
           run_task(batch->task, &worker->rater, &worker->options, batch->puzzles[index % BATCH_CAPACITY],
                    result_of(batch, index)))
        index++;
    pthread_mutex_lock(&batch->lock);
    return index;
}

static void *work(void *argument)
{
    struct worker *worker = argument;
    struct batch *batch = worker->batch;
    pthread_mutex_lock(&batch->lock);
    for (uint64_t claim_size = 1; !batch->cancelled;) {
        if (batch->claimed == batch->put) {
            share_spare_cores(batch);
            pthread_cond_wait(&batch->has_work, &batch->lock);
            continue;
        }
        claim_size = next_claim_size(worker, claim_size);
        uint64_t first = batch->claimed, end = batch->claimed += claim_size;
        worker->is_busy = true;
        batch->busy_count++;
        for (uint64_t index = first; index < end && !batch->cancelled;)
            index = attempt(worker, index, end);
        worker->is_busy = false;
        batch->busy_count--;
        record_done(batch, first, end);
    }
    pthread_mutex_unlock(&batch->lock);
    rater_free(worker->rater);
    return NULL;
}

/* Starts a thread with every signal blocked, so that signals reach the caller's threads, where Python handles them. */
static bool start_worker(struct batch *batch)
{
    struct worker *worker = &batch->workers[batch->thread_count];
    *worker = (struct worker){.batch = batch, .options = batch->options};
    worker->options.cancel = &worker->stop;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    sigset_t all_signals, callers_signals;
    sigfillset(&all_signals);
    pthread_sigmask(SIG_SETMASK, &all_signals, &callers_signals);
    bool started = pthread_create(&worker->thread, &attributes, work, worker) == 0;
    pthread_sigmask(SIG_SETMASK, &callers_signals, NULL);
    pthread_attr_destroy(&attributes);
    batch->thread_count += started;
    return started;
}

struct batch *batch_new(enum batch_task task, const struct rater_options *options, int threads)
{
    threads = threads < 1 ? 1 : (int)smaller(threads, BATCH_MAX_THREADS);
    struct batch *batch = calloc(1, sizeof *batch + threads * sizeof(struct worker));
    char *results = calloc(BATCH_CAPACITY, batch_result_size(task));
    if (!batch || !results) {
        free(batch);
        free(results);
        return NULL;
    }
    batch->task = task;
    batch->result_size = batch_result_size(task);
    batch->results = results;
    batch->thread_limit = threads;
    if (options)
        batch->options = *options;
    pthread_mutex_init(&batch->lock, NULL);
    pthread_cond_init(&batch->has_work, NULL);
    pthread_cond_init(&batch->has_results, NULL);
    return batch;
}

void batch_free(struct batch *batch)
{
    pthread_mutex_lock(&batch->lock);
    batch->cancelled = true;
    for (int worker = 0; worker < batch->thread_count; worker++)
        set_stop(&batch->workers[worker], 1);
    pthread_cond_broadcast(&batch->has_work);
    pthread_mutex_unlock(&batch->lock);
    for (int worker = 0; worker < batch->thread_count; worker++)
        pthread_join(batch->workers[worker].thread, NULL);
    pthread_cond_destroy(&batch->has_results);
    pthread_cond_destroy(&batch->has_work);
    pthread_mutex_destroy(&batch->lock);
    free(batch->results);
    free(batch);
}

int batch_put(struct batch *batch, const char *puzzles, int count)
{
    /* Only the caller moves `put` and `taken`, and no thread looks beyond `put`, so copying needs no lock. */
    count = (int)smaller(count, BATCH_CAPACITY - (batch->put - batch->taken));
    for (int index = 0; index < count; index++)
        memcpy(batch->puzzles[(batch->put + index) % BATCH_CAPACITY], puzzles + index * CELL_COUNT, CELL_COUNT);
    pthread_mutex_lock(&batch->lock);
    batch->put += count;
    while ((uint64_t)batch->thread_count < smaller(batch->thread_limit, batch->put) && start_worker(batch))
        continue;
    pthread_cond_broadcast(&batch->has_work);
    pthread_mutex_unlock(&batch->lock);
    return count && !batch->thread_count ? -1 : count;
}

static struct timespec time_after(int milliseconds)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    int64_t nanoseconds = now.tv_nsec + milliseconds * INT64_C(1000000);
    return (struct timespec){.tv_sec = now.tv_sec + nanoseconds / 1000000000, .tv_nsec = nanoseconds % 1000000000};
}

int batch_take(struct batch *batch, char *results, int count, int patience_ms)
{
    struct timespec deadline = time_after(patience_ms);
    pthread_mutex_lock(&batch->lock);
    batch->awaited = smaller(batch->taken + count, batch->put);
    while (patience_ms && batch->finished < batch->awaited)
        if (pthread_cond_timedwait(&batch->has_results, &batch->lock, &deadline))
            break;
    count = (int)smaller(count, batch->finished - batch->taken);
    pthread_mutex_unlock(&batch->lock);
    for (int index = 0; index < count; index++)
        memcpy(results + index * batch->result_size, result_of(batch, batch->taken++), batch->result_size);
    return count;
}
