/* Finds the clues that a puzzle with one solution can do without. A clue is needed if the puzzle has a solution with
 * another digit in its cell. */
#pragma once
#include "sudoku/api.h"

/* The first clue, from cell `start` on, that the puzzle can do without; -1 if there is none. */
int next_removable_clue(const char puzzle[CELL_COUNT], const char solution[CELL_COUNT], int start);
