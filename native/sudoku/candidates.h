/* The places left for each digit, and the deductions that narrow them.
 *
 * Each deduction works on all 81 cells of a digit at once, with no branch and no table. A solved cell is simply a
 * cell with one candidate. */
#pragma once
#include "sudoku/bands.h"
#include "sudoku/pattern.h"

/* Digits run from 0 to 8 here. */
struct candidates {
    bands places[9];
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

/* The cells with at least one, two and three candidates. */
struct census {
    bands once, twice, thrice;
};

ALWAYS_INLINE struct census census_of(const struct candidates *grid)
{
    struct census census = {0};
    for (int digit = 0; digit < 9; digit++) {
        census.thrice |= census.twice & grid->places[digit];
        census.twice |= census.once & grid->places[digit];
        census.once |= grid->places[digit];
    }
    return census;
}

ALWAYS_INLINE bands next_row(bands band)
{
    return band >> ROW_STRIDE | band << 2 * ROW_STRIDE;
}

ALWAYS_INLINE bands next_band(bands cells)
{
    return __builtin_shufflevector(cells, cells, 1, 2, 0, 3);
}

/* Pointing and claiming along rows. The three minirows that a digit takes in a band are in different rows and
 * different boxes, so a minirow stays only if two others complete it to such a diagonal. */
ALWAYS_INLINE bands fit_rows_to_boxes(bands places)
{
    bands minirows = (places | places >> 1 | places >> 2) & IN_EACH_ROW(0111);
    bands right = (minirows >> 3 | minirows << 6) & IN_EACH_ROW(0111);
    bands left = (minirows >> 6 | minirows << 3) & IN_EACH_ROW(0111);
    bands fitting = next_row((right & next_row(left)) | (left & next_row(right))) & minirows;
    return places & ((fitting << 3) - fitting);
}

/* The same for the minicolumns of a stack. */
ALWAYS_INLINE bands fit_columns_to_boxes(bands places)
{
    bands columns = places | places >> ROW_STRIDE | places >> 2 * ROW_STRIDE;
    bands right = (columns >> 1 & 0333) | (columns << 2 & 0444);
    bands left = (columns >> 2 & 0111) | (columns << 1 & 0666);
    bands fitting = next_band((right & next_band(left)) | (left & next_band(right)));
    return places & (fitting | fitting << ROW_STRIDE | fitting << 2 * ROW_STRIDE);
}

/* Clears the rest of a naked single's row. Of two in one row the first stays, which leaves the other cell empty. */
ALWAYS_INLINE bands claim_rows(bands places, bands naked)
{
    bands claimed = places & naked;
    bands borrowed = (claimed | ROW_GUARDS) - ROW_STARTS;
    return places & (~guarded_rows(borrowed) | (claimed & ~borrowed));
}

/* Once the boxes have been fitted, a hidden single in a box or a column is alone in its row too. */
ALWAYS_INLINE bands alone_in_row(bands places)
{
    return places & ~guarded_rows((places & (places - ROW_STARTS)) + WHOLE_BAND);
}

/* Applies singles, pointing and claiming until none is left. False means that there is no solution. */
ALWAYS_INLINE bool propagate(struct candidates *grid)
{
    for (;;) {
        struct census census = census_of(grid);
        bands taken = {0}, faults = ~census.once, changes = {0}, places[9], singles[9];
        for (int digit = 0; digit < 9; digit++) {
            places[digit] = fit_columns_to_boxes(fit_rows_to_boxes(claim_rows(grid->places[digit], ~census.twice)));
            singles[digit] = alone_in_row(places[digit]);
            faults |= (taken & singles[digit]) | (bands)(places[digit] == 0);
            taken |= singles[digit];
        }
        if (any_cell(faults & WHOLE_GRID))
            return false;
        for (int digit = 0; digit < 9; digit++) {
            bands left = (places[digit] & ~taken) | singles[digit];
            changes |= left ^ grid->places[digit];
            grid->places[digit] = left;
        }
        if (!any_cell(changes))
            return true;
    }
}
