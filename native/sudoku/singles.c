#include "sudoku/singles.h"

#include "sudoku/candidates.h"

static bands next_band(bands cells)
{
    return __builtin_shufflevector(cells, cells, 1, 2, 0, 3);
}

static bands previous_band(bands cells)
{
    return next_band(next_band(cells));
}

/* Where at least two of the three are set. */
static bands majority(bands first, bands second, bands third)
{
    return (first & second) | (third & (first | second));
}

/* The cells whose row, column or box holds at least one of `cells`, and at least two. */
struct coverage {
    bands rows, columns, boxes;
};

static void cover(bands cells, struct coverage *once, struct coverage *twice)
{
    bands filled_rows = GUARDED_ROWS(cells + WHOLE_BAND);
    once->rows = filled_rows;
    twice->rows = GUARDED_ROWS((cells & ((cells | ROW_GUARDS) - ROW_STARTS)) + WHOLE_BAND);

    bands top = cells & 0777, middle = cells >> ROW_STRIDE & 0777, bottom = cells >> 2 * ROW_STRIDE;
    bands some = top | middle | bottom, several = majority(top, middle, bottom);
    once->columns = IN_EACH_ROW(some | next_band(some) | previous_band(some));
    twice->columns = IN_EACH_ROW(several | next_band(several) | previous_band(several) |
                                 majority(some, next_band(some), previous_band(some)));

    once->boxes = IN_EACH_ROW(((some | some >> 1 | some >> 2) & 0111) * 07);
    twice->boxes =
        IN_EACH_ROW(((several | several >> 1 | several >> 2 | majority(some, some >> 1, some >> 2)) & 0111) * 07);
}

bool is_singles_only(const char puzzle[CELL_COUNT])
{
    struct candidates grid = candidates_of(puzzle);
    for (;;) {
        bands open = {0}, undecided = {0}, taken = {0}, changes = {0}, places[9], singles[9];
        for (int digit = 0; digit < 9; digit++) {
            undecided |= open & grid.places[digit];
            open |= grid.places[digit];
        }
        if (!any_cell(undecided))
            return true;
        for (int digit = 0; digit < 9; digit++) {
            struct coverage once, twice;
            cover(grid.places[digit] & ~undecided, &once, &twice);
            places[digit] = grid.places[digit] & ~(undecided & (once.rows | once.columns | once.boxes));
            cover(places[digit], &once, &twice);
            singles[digit] = places[digit] & ~(twice.rows & twice.columns & twice.boxes);
            taken |= singles[digit];
        }
        for (int digit = 0; digit < 9; digit++) {
            bands left = (places[digit] & ~taken) | singles[digit];
            changes |= left ^ grid.places[digit];
            grid.places[digit] = left;
        }
        if (!any_cell(changes))
            return false;
    }
}
