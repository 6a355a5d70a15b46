/* The solver is compiled once for each width of vector, and the widest that the processor has is used. */
#pragma once
#include "sudoku/candidates.h"

/* One search for solutions. */
struct solution_search {
    int limit, found;
    char *solution;    /* If not NULL, receives the first one. */
    const char *guide; /* If not NULL, a full grid whose digits are guessed first. */
    int dead_ends;
    uint32_t failures[CELL_COUNT];
};

struct kernel {
    bool (*narrow)(struct candidates *grid);
    void (*solve)(const struct candidates *grid, struct solution_search *search);
};

extern const struct kernel sudoku_baseline_kernel, sudoku_avx2_kernel, sudoku_avx512_kernel;
