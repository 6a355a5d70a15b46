#include "sudoku/resistance.h"

#include "sudoku/candidates.h"
#include "sudoku/solver.h"

#define PASSES 4

/* Only wrong candidates can fail, so only they are tried. Returns whether any was struck out. */
static bool try_each_candidate(struct candidates *grid, const struct candidates *solved)
{
    bool progressed = false;
    for (int digit = 0; digit < 9; digit++) {
        for (bands untried = ~solved->places[digit]; any_cell(untried &= grid->places[digit]);) {
            bands cell = only_spot(first_spot(untried));
            untried &= ~cell;
            struct candidates trial = *grid;
            set_candidates(&trial, cell, 1 << digit);
            if (narrow_candidates(&trial))
                continue;
            grid->places[digit] &= ~cell;
            narrow_candidates(grid);
            progressed = true;
        }
    }
    return progressed;
}

int resistance_of(const char puzzle[CELL_COUNT], const char solution[CELL_COUNT])
{
    struct candidates grid = candidates_of(puzzle), solved = candidates_of(solution);
    narrow_candidates(&grid);
    int resistance = 0;
    bool progressed = true;
    for (int pass = 0; pass < PASSES; pass++) {
        progressed = progressed && try_each_candidate(&grid, &solved);
        resistance += count_surplus(&grid);
    }
    return resistance;
}
