/* Facts about a puzzle that is known to have exactly one solution. */
#pragma once
#include "sudoku/api.h"

/* The first clue, from cell `start` on, that the puzzle can do without; -1 if there is none. */
int next_removable_clue(const char puzzle[CELL_COUNT], const char solution[CELL_COUNT], int start);

/* Whether naked and hidden singles alone fill the grid. */
bool is_singles_only(const char puzzle[CELL_COUNT]);

/* How many wrong candidates outlast trial and error, summed over a few passes. It follows ER loosely from 9 upward, and
 * costs a hundredth of such a rating. */
int resistance_of(const char puzzle[CELL_COUNT], const char solution[CELL_COUNT]);
