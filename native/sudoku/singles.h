/* Solves by singles alone. The solver cannot tell whether they suffice, as it mixes them with pointing and claiming. */
#pragma once
#include "sudoku/api.h"

/* Whether naked and hidden singles alone fill the grid. */
bool is_singles_only(const char puzzle[CELL_COUNT]);
