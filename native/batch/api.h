/* Many puzzles on many threads, with the results in input order and in constant memory.
 * One thread at a time may call the functions of a batch. */
#pragma once
#include "rater/api.h"
#include "sudoku/api.h"

/* How many puzzles a batch holds. The other threads can run this far ahead of one slow puzzle. */
#define BATCH_CAPACITY 65536
#define BATCH_MAX_THREADS 1024

enum batch_task {
    BATCH_RATE,           /* Gives a struct batch_rating. */
    BATCH_CHECK,          /* Gives a struct sudoku_facts. */
    BATCH_MINLEX,         /* Gives 81 cells. */
    BATCH_MINLEX_PATTERN, /* Gives 81 cells. */
};

/* The first eight bytes read as one integer, by which Python looks up an object that it has made before. */
struct batch_rating {
    uint8_t status, er, ep, ed, order_dependent, zeros[3];
    double seconds;
};

struct batch;

int batch_result_size(enum batch_task task);

/* `options` serves BATCH_RATE, and may be NULL. The batch sets its `threads` and `cancel`. NULL if memory is short. */
struct batch *batch_new(enum batch_task task, const struct rater_options *options, int threads);

/* Cancels what is left, and waits for the threads to end. */
void batch_free(struct batch *batch);

/* Adds as many of the puzzles as there is room for, and returns how many. -1 if no thread could be started. */
int batch_put(struct batch *batch, const char *puzzles, int count);

/* Waits up to `patience_ms` for the next `count` results, then writes those that are ready and returns how many. */
int batch_take(struct batch *batch, char *results, int count, int patience_ms);
