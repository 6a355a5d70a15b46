/* The symmetry of a puzzle's pattern. Digits play no part. */
#pragma once
#include "sudoku/api.h"

/* The motions of the square: bit 0 flips the rows, bit 1 flips the columns, and bit 2 then transposes. */
enum motion { FLIP_ROWS = 1, FLIP_COLUMNS = 2, TRANSPOSE = 4, MOTION_COUNT = 8 };

static inline int moved_cell(int cell, int motion)
{
    int row = motion & FLIP_ROWS ? 8 - cell / 9 : cell / 9;
    int column = motion & FLIP_COLUMNS ? 8 - cell % 9 : cell % 9;
    return motion & TRANSPOSE ? 9 * column + row : 9 * row + column;
}

/* How many motions map the pattern onto itself: 1, 2, 4 or 8. */
int symmetry_order(const char puzzle[CELL_COUNT]);

/* The greatest symmetry order of any isomorph. */
int best_symmetry_order(const char puzzle[CELL_COUNT]);
