/* The solver is compiled once for each width of vector, and the widest that the processor has is used. */
#pragma once
#include "sudoku/candidates.h"

/* One search for solutions. */
struct hunt {
    int limit, found;
    char *solution;    /* If not NULL, receives the first one. */
    const char *guide; /* If not NULL, a full grid whose digits are guessed first. */
    int dead_ends;
    uint32_t blame[CELL_COUNT];
};

struct kernel {
    bool (*narrow)(struct candidates *grid);
    void (*hunt)(const struct candidates *grid, struct hunt *hunt);
};

extern const struct kernel sudoku_baseline_kernel, sudoku_avx2_kernel, sudoku_avx512_kernel;
