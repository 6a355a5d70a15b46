/* The places left for each digit. A solved cell is simply a cell with one candidate. */
#pragma once
#include "sudoku/bands.h"
#include "sudoku/pattern.h"

/* Digits run from 0 to 8 here. The three after them have no place, and only fill up the widest vector. */
struct candidates {
    _Alignas(64) bands places[12];
};

ALWAYS_INLINE struct candidates candidates_of(const char puzzle[CELL_COUNT])
{
    struct candidates grid = {0};
    bands empty = WHOLE_GRID;
    for (int band = 0; band < 3; band++) {
        uint32_t clues = 0;
        for (int row = 0; row < 3; row++)
            clues |= (uint32_t)clues_in_row(puzzle, 3 * band + row) << ROW_STRIDE * row;
        bands lane = (bands)((bands){0, 1, 2, 3} == (uint32_t)band);
        empty &= ~(lane & clues);
        for (; clues; clues &= clues - 1)
            grid.places[puzzle[cell_at(band, __builtin_ctz(clues))] - '1'] |= lane & (clues & -clues);
    }
    for (int digit = 0; digit < 9; digit++)
        grid.places[digit] |= empty;
    return grid;
}

/* Leaves `cell` with exactly the digits whose bits are set. */
ALWAYS_INLINE void set_candidates(struct candidates *grid, bands cell, unsigned digits)
{
    for (int digit = 0; digit < 9; digit++)
        grid->places[digit] = (grid->places[digit] & ~cell) | (cell & -(digits >> digit & 1));
}

/* How many candidates must still fall before the grid is solved. */
ALWAYS_INLINE int count_surplus(const struct candidates *grid)
{
    int surplus = -CELL_COUNT;
    for (int digit = 0; digit < 9; digit++)
        surplus += count_cells(grid->places[digit]);
    return surplus;
}
