#include "sudoku/candidates.h"
#include "sudoku/check.h"
#include "sudoku/solver.h"

/* A clue is needed if the puzzle has a solution with another digit in its cell. */
int next_removable_clue(const char puzzle[CELL_COUNT], const char solution[CELL_COUNT], int start)
{
    struct candidates clues = candidates_of(puzzle);
    for (int cell = start; cell < CELL_COUNT; cell++) {
        if (!is_clue(puzzle[cell]))
            continue;
        struct candidates grid = clues;
        set_candidates(&grid, only_cell(cell), ~(1u << (solution[cell] - '1')));
        if (!has_solution(&grid, solution))
            return cell;
    }
    return -1;
}
