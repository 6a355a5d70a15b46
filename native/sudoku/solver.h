/* Solving and counting. */
#pragma once
#include "sudoku/api.h"

struct candidates;

/* The number of solutions, counted no further than `limit`. Clashing clues give 0, and any byte but '1' to '9' is an
 * empty cell. `solution`, unless it is NULL, receives the first solution found, as '1' to '9'. Thread-safe. */
int sudoku_solve(const char puzzle[CELL_COUNT], int limit, char solution[CELL_COUNT]);

/* The same from a grid of candidates. */
int count_solutions(const struct candidates *grid, int limit, char solution[CELL_COUNT]);

/* Whether there is any solution. The answer comes sooner if one is much like `guide`, a full grid. */
bool has_solution(const struct candidates *grid, const char guide[CELL_COUNT]);

/* Applies singles, pointing and claiming. False means that there is no solution. */
bool narrow_candidates(struct candidates *grid);
