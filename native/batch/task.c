#include "batch/task.h"

#include <time.h>

int batch_result_size(enum batch_task task)
{
    switch (task) {
    case BATCH_RATE:
        return sizeof(struct batch_rating);
    case BATCH_CHECK:
        return sizeof(struct sudoku_facts);
    default:
        return CELL_COUNT;
    }
}

double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec + now.tv_nsec * 1e-9;
}

static struct batch_rating rate(struct rater **rater, const struct rater_options *options, const char *puzzle)
{
    if (!*rater && !(*rater = rater_new()))
        return (struct batch_rating){.status = RATER_OUT_OF_MEMORY};
    double start = seconds_now();
    struct rater_result result = rater_rate(*rater, puzzle, options);
    return (struct batch_rating){
        .status = result.status,
        .er = result.rating.er,
        .ep = result.rating.ep,
        .ed = result.rating.ed,
        .order_dependent = result.order_dependent,
        .seconds = seconds_now() - start,
    };
}

bool run_task(enum batch_task task, struct rater **rater, const struct rater_options *options, const char *puzzle,
              char *result)
{
    switch (task) {
    case BATCH_RATE:
        *(struct batch_rating *)result = rate(rater, options, puzzle);
        return ((struct batch_rating *)result)->status != RATER_CANCELLED;
    case BATCH_CHECK:
        sudoku_check(puzzle, (struct sudoku_facts *)result);
        break;
    case BATCH_MINLEX:
        sudoku_minlex(puzzle, result);
        break;
    case BATCH_MINLEX_PATTERN:
        sudoku_minlex_pattern(puzzle, result);
        break;
    }
    return true;
}
