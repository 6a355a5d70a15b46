/* A rater that gives the ER/EP/ED of Sudoku Explainer 1.2.1.3. See docs/rater.md. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

/* Working memory for one rating at a time. Threads share nothing else, so each needs only its own. */
struct rater;

/* In tenths. */
struct rater_rating {
    int er, ep, ed;
};

/* serate's --pearl and --diamond. */
enum rater_mode { RATER_ANY_PUZZLE, RATER_PEARL, RATER_DIAMOND };

/* The widest instructions that a rating may use. A level that the processor lacks falls back to the next below. */
enum rater_vectors { RATER_VECTORS_BEST, RATER_VECTORS_BASELINE, RATER_VECTORS_AVX2, RATER_VECTORS_AVX512 };

/* All zeros is the default. */
struct rater_options {
    uint64_t victim_order; /* 0 is the standard order; any other value seeds a shuffled one. */
    enum rater_mode mode;
    struct rater_rating min, max; /* Inclusive limits that end a rating early; 0 is no limit. */
    bool plain;                   /* Follow the whole path with no shortcut. The answer is the same, but slow. */
    bool shallow;                 /* Give up rather than search level 1 or above, and so return within moments. */
    int threads;                  /* How many threads share the searches of one hard puzzle; 0 means 1. */
    enum rater_vectors vectors;
    const int *cancel; /* If not NULL, another thread may store a non-zero value here to end the rating. */
};

enum rater_status {
    RATER_RATED,             /* A full grid needs no step, and is rated 0.0/0.0/0.0. */
    RATER_NO_SOLUTION,       /* 0.0/0.0/0.0; clashing clues too. */
    RATER_SEVERAL_SOLUTIONS, /* 20.0/0.0/0.0 */
    RATER_WRONG_MODE,        /* Not a pearl, or not a diamond: ER is 20.0, and the rest is as serate prints it. */
    RATER_UNSOLVED,          /* No technique applies: ER is 20.0. No such puzzle is known. */
    RATER_ABOVE_MAX,         /* For this and the statuses below, the rating is that of the steps taken so far. */
    RATER_BELOW_MIN,
    RATER_TOO_DEEP, /* See `shallow`. */
    RATER_CANCELLED,
    RATER_OUT_OF_MEMORY,
};

struct rater_result {
    enum rater_status status;
    struct rater_rating rating;
    bool order_dependent; /* Level 1 or above was used, so another victim order may give another rating. */
};

/* NULL if memory is short. */
struct rater *rater_new(void);
void rater_free(struct rater *rater);

/* The puzzle is 81 bytes: '1' to '9' are clues, and any other byte is an empty cell. */
struct rater_result rater_rate(struct rater *rater, const char *puzzle, const struct rater_options *options);

/* Weak until they are defined, so that the module loads. */
#pragma weak rater_new
#pragma weak rater_free
#pragma weak rater_rate
