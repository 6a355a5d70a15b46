/* Solving and counting. Everything here is thread-safe and allocates nothing. */
#pragma once
#include "sudoku/api.h"

/* The number of solutions, counted no further than `limit`. Clashing clues give 0, and any byte but '1' to '9' is an
 * empty cell. `solution`, unless it is NULL, receives the first solution found, as '1' to '9'. */
int sudoku_solve(const char puzzle[CELL_COUNT], int limit, char solution[CELL_COUNT]);
