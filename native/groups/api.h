/* What Python may call for group puzzles. Every function is thread-safe, and trusts its puzzle to be well formed.
 * A value is a symbol from 1, or 0 for a blank. In a set of symbols, bit 0 is the first. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

#define GROUPS_MAX_SYMBOLS 64
#define GROUPS_MAX_CELLS 4096

struct groups_puzzle {
    int symbols, cell_count, group_count;
    const uint16_t *members; /* `symbols` different cells for each group, end to end. */
    const uint8_t *givens;   /* A value for each cell. */
};

struct groups_limit {
    double deadline;   /* On the clock of groups_now. */
    const int *cancel; /* If not NULL, another thread may store a non-zero value here to end the call. */
};

double groups_now(void);

enum groups_outcome {
    GROUPS_NO_MEMORY = -2,
    GROUPS_CUT_SHORT = -1,
    GROUPS_BROKEN = 0,
    GROUPS_SOLVED = 1,
    GROUPS_AMBIGUOUS = 2, /* Only from a search. */
    GROUPS_STALLED = 3,   /* Only from deduction. */
};

/* A complete search. Writes up to two solutions, end to end. */
enum groups_outcome groups_search(const struct groups_puzzle *puzzle, struct groups_limit limit, uint8_t *solutions);

/* Whether there is a solution in which the given in `cell` has another value: GROUPS_SOLVED if there is. */
enum groups_outcome groups_search_other(const struct groups_puzzle *puzzle, struct groups_limit limit, int cell);

/* The techniques run from the simplest up. */
enum groups_step_kind {
    GROUPS_GIVEN,
    GROUPS_NAKED_SINGLE,
    GROUPS_HIDDEN_SINGLE,
    GROUPS_HIDDEN_SUBSET,     /* In `group`, `symbols` fit only `places`, which can thus hold nothing else. */
    GROUPS_LOCKED_CANDIDATES, /* In `group`, a symbol fits only `places`, so no cell that sees them all holds it. */
    GROUPS_EMPTY_CELL,        /* A contradiction: `cell` has no candidate. */
    GROUPS_TOO_FEW_PLACES,    /* A contradiction: in `group`, `symbols` fit only `places`, which are fewer. */
};

struct groups_step {
    enum groups_step_kind kind;
    int cell, group;          /* -1 where there is none. */
    uint64_t symbols, places; /* Bit 0 of `places` is the group's first cell. */
};

struct groups_trace {
    int step_count;
    struct groups_step *steps; /* Room for groups_trace_capacity of them. */
    int *removed_by;           /* At cell * symbols + symbol - 1: the step that ruled this candidate out, or -1. */
};

int groups_trace_capacity(const struct groups_puzzle *puzzle);

/* Solves without guessing, by techniques up to `hardest`. `trace` may be NULL.
 * With `next_only`, it stops where it would first place a symbol, and traces every single that there is then. */
enum groups_outcome groups_deduce(const struct groups_puzzle *puzzle, struct groups_limit limit,
                                  enum groups_step_kind hardest, bool next_only, struct groups_trace *trace);
