#include "sudoku/solver.h"

#include "sudoku/bands.h"

struct candidates {
    bands places[9];
};

struct tally {
    int found, limit;
    char *solution;
};

ALWAYS_INLINE bands next_row(bands band)
{
    return band >> ROW_STRIDE | band << 2 * ROW_STRIDE;
}

ALWAYS_INLINE bands next_band(bands cells)
{
    return __builtin_shufflevector(cells, cells, 1, 2, 0, 3);
}

/* In a band a digit takes one minirow of each row and each box: a permutation of a 3 by 3 matrix. */
ALWAYS_INLINE bands fit_rows_to_boxes(bands places)
{
    bands minirows = (places | places >> 1 | places >> 2) & IN_EACH_ROW(0111);
    bands right = (minirows >> 3 | minirows << 6) & IN_EACH_ROW(0111);
    bands left = (minirows >> 6 | minirows << 3) & IN_EACH_ROW(0111);
    bands fitting = next_row((right & next_row(left)) | (left & next_row(right))) & minirows;
    return places & ((fitting << 3) - fitting);
}

ALWAYS_INLINE bands fit_columns_to_boxes(bands places)
{
    bands columns = places | places >> ROW_STRIDE | places >> 2 * ROW_STRIDE;
    bands right = (columns >> 1 & 0333) | (columns << 2 & 0444);
    bands left = (columns >> 2 & 0111) | (columns << 1 & 0666);
    bands fitting = next_band((right & next_band(left)) | (left & next_band(right)));
    return places & (fitting | fitting << ROW_STRIDE | fitting << 2 * ROW_STRIDE);
}

/* Of two naked singles in one row only the first stays, which leaves the other cell visibly empty. */
ALWAYS_INLINE bands claim_rows(bands places, bands naked)
{
    bands claimed = places & naked;
    bands borrowed = (claimed | ROW_GUARDS) - ROW_STARTS;
    return places & (~guarded_rows(borrowed) | (claimed & ~borrowed));
}

ALWAYS_INLINE bands alone_in_row(bands places)
{
    return places & ~guarded_rows((places & (places - ROW_STARTS)) + WHOLE_BAND);
}

ALWAYS_INLINE bool propagate(struct candidates *grid, bands *undecided)
{
    for (;;) {
        bands once = {0}, twice = {0};
        for (int digit = 0; digit < 9; digit++) {
            twice |= once & grid->places[digit];
            once |= grid->places[digit];
        }
        bands taken = {0}, faults = ~once, changes = {0}, places[9], singles[9];
        for (int digit = 0; digit < 9; digit++) {
            places[digit] = fit_columns_to_boxes(fit_rows_to_boxes(claim_rows(grid->places[digit], ~twice)));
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
        *undecided = twice;
        if (!any_cell(changes))
            return true;
    }
}

static void write_solution(const struct candidates *grid, char solution[CELL_COUNT])
{
    for (int digit = 0; digit < 9; digit++)
        for (int band = 0; band < 3; band++)
            for (uint32_t rest = grid->places[digit][band]; rest; rest &= rest - 1)
                solution[cell_at(band, __builtin_ctz(rest))] = (char)('1' + digit);
}

ALWAYS_INLINE bands cell_to_guess(const struct candidates *grid, bands undecided)
{
    bands once = {0}, twice = {0}, thrice = {0};
    for (int digit = 0; digit < 9; digit++) {
        thrice |= twice & grid->places[digit];
        twice |= once & grid->places[digit];
        once |= grid->places[digit];
    }
    return only_cell(lowest_cell(any_cell(twice & ~thrice) ? twice & ~thrice : undecided));
}

#if defined(__x86_64__) && defined(__GLIBC__)
__attribute__((target_clones("default", "arch=x86-64-v3", "arch=x86-64-v4")))
#endif
static void explore(struct candidates *grid, struct tally *tally)
{
    bands undecided;
    while (tally->found < tally->limit && propagate(grid, &undecided)) {
        if (!any_cell(undecided)) {
            if (tally->found++ == 0 && tally->solution)
                write_solution(grid, tally->solution);
            return;
        }
        bands cell = cell_to_guess(grid, undecided);
        int guess = 0;
        while (!any_cell(grid->places[guess] & cell))
            guess++;
        struct candidates trial;
        for (int digit = 0; digit < 9; digit++)
            trial.places[digit] = grid->places[digit] & ~cell;
        trial.places[guess] |= cell;
        grid->places[guess] &= ~cell;
        explore(&trial, tally);
    }
}

int sudoku_solve(const char puzzle[CELL_COUNT], int limit, char solution[CELL_COUNT])
{
    struct candidates grid = {0};
    bands empty = WHOLE_GRID;
    for (int cell = 0; cell < CELL_COUNT; cell++) {
        if (puzzle[cell] < '1' || puzzle[cell] > '9')
            continue;
        grid.places[puzzle[cell] - '1'] |= only_cell(cell);
        empty &= ~only_cell(cell);
    }
    for (int digit = 0; digit < 9; digit++)
        grid.places[digit] |= empty;
    struct tally tally = {.limit = limit, .solution = solution};
    explore(&grid, &tally);
    return tally.found;
}
