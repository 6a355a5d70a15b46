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
    RATER_ABOVE_MAX,         /* For this and the statuses below, the rating is only a lower bound. */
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

/* The level that a rating would use on this processor. */
enum rater_vectors rater_vectors_used(enum rater_vectors wanted);

/* NULL if memory is short. */
struct rater *rater_new(void);
void rater_free(struct rater *rater);

/* The puzzle is 81 bytes: '1' to '9' are clues, and any other byte is an empty cell. */
struct rater_result rater_rate(struct rater *rater, const char *puzzle, const struct rater_options *options);

/* ---- The solving path. Cells count from 0 in reading order, and digits from 1. ---- */

enum rater_technique {
    RATER_HIDDEN_SINGLE,
    RATER_DIRECT_POINTING,
    RATER_DIRECT_CLAIMING,
    RATER_DIRECT_HIDDEN_SET,
    RATER_NAKED_SINGLE,
    RATER_POINTING,
    RATER_CLAIMING,
    RATER_NAKED_SET,
    RATER_HIDDEN_SET,
    RATER_FISH,
    RATER_XY_WING,
    RATER_XYZ_WING,
    RATER_UNIQUE_LOOP,
    RATER_BUG,
    RATER_ALIGNED_EXCLUSION,
    RATER_CHAIN,
};

enum rater_family {
    RATER_STATIC,
    RATER_NISHIO,
    RATER_MULTIPLE,
    RATER_DYNAMIC,
    RATER_LEVEL_1,
    RATER_LEVEL_2,
    RATER_LEVEL_3,
    RATER_LEVEL_4,
    RATER_LEVEL_5,
};

enum rater_form {
    RATER_X_CYCLE,
    RATER_Y_CYCLE,
    RATER_XY_CYCLE,
    RATER_X_CHAIN,
    RATER_XY_CHAIN,
    RATER_DOUBLE,
    RATER_CELL,
    RATER_UNIT,
    RATER_CONTRADICTION,
};

struct rater_statement {
    uint8_t cell, digit;
    bool on;
};

struct rater_implication {
    struct rater_statement statement;
    int parent_count;
    const struct rater_statement *parents;
    const struct rater_step *reason; /* The pattern or inner chain that the parents brought about, or NULL. */
};

/* Listed from its end back to its assumption. */
struct rater_branch {
    int length;
    const struct rater_implication *implications;
};

struct rater_chain {
    enum rater_family family;
    enum rater_form form;
    int complexity, flat_complexity;
    int branch_count;
    struct rater_branch branches[9];
};

struct rater_step {
    const struct rater_step *next;
    enum rater_technique technique;
    int rating;
    int size;    /* Of a set or a fish, or the cells of a loop or an aligned exclusion. */
    int type;    /* Of a unique loop or a BUG. */
    bool hidden; /* Whether a type 3 loop uses a hidden set. */
    int unit;    /* Boxes are 0 to 8, columns 9 to 17, rows 18 to 26; -1 for none. */
    int cell_count;
    uint8_t cells[81];
    uint16_t digits;                  /* Bit 0 stands for the digit 1. */
    struct rater_statement placement; /* Valid if it is on. */
    int elimination_count;
    const struct rater_statement *eliminations;
    const struct rater_chain *chain; /* NULL for a pattern. */
};

/* Rates as rater_rate does, and points `path` at the first step. The steps last until the rater is next used. */
struct rater_result rater_explain(struct rater *rater, const char *puzzle, const struct rater_options *options,
                                  const struct rater_step **path);
