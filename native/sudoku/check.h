/* Facts about a puzzle that is known to have exactly one solution. */
#pragma once
#include "sudoku/api.h"

/* The first clue, from cell `start` on, that the puzzle can do without; -1 if there is none. */
int next_removable_clue(const char puzzle[CELL_COUNT], const char solution[CELL_COUNT], int start);

/* Whether naked and hidden singles alone fill the grid. */
bool is_singles_only(const char puzzle[CELL_COUNT]);
