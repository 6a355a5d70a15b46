#include "sudoku/solver.h"

#include "sudoku/candidates.h"

#if defined(__x86_64__) && defined(__GLIBC__)
__attribute__((target_clones("default", "arch=x86-64-v3", "arch=x86-64-v4")))
#endif
static bool propagate_on_this_processor(struct candidates *grid)
{
    return propagate(grid);
}

bool narrow_candidates(struct candidates *grid)
{
    return propagate_on_this_processor(grid);
}

static void write_solution(const struct candidates *grid, char solution[CELL_COUNT])
{
    for (int digit = 0; digit < 9; digit++)
        for (int band = 0; band < 3; band++)
            for (uint32_t rest = grid->places[digit][band]; rest; rest &= rest - 1)
                solution[cell_at(band, __builtin_ctz(rest))] = (char)('1' + digit);
}

int count_solutions(struct candidates *grid, int limit, char solution[CELL_COUNT])
{
    int found = 0;
    while (found < limit && narrow_candidates(grid)) {
        struct census census = census_of(grid);
        if (!any_cell(census.twice)) {
            if (solution && !found)
                write_solution(grid, solution);
            return found + 1;
        }
        bands pairs = census.twice & ~census.thrice;
        bands cell = only_cell(lowest_cell(any_cell(pairs) ? pairs : census.twice));
        int guess = 0;
        while (!any_cell(grid->places[guess] & cell))
            guess++;
        struct candidates trial = *grid;
        set_candidates(&trial, cell, 1 << guess);
        grid->places[guess] &= ~cell;
        found += count_solutions(&trial, limit - found, found ? NULL : solution);
    }
    return found;
}

int sudoku_solve(const char puzzle[CELL_COUNT], int limit, char solution[CELL_COUNT])
{
    struct candidates grid = candidates_of(puzzle);
    return count_solutions(&grid, limit, solution);
}
