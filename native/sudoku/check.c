/* Gathers the facts about a puzzle: its solutions, its minimality and its symmetry. */
#include "sudoku/minimal.h"
#include "sudoku/pattern.h"
#include "sudoku/singles.h"
#include "sudoku/solver.h"
#include "sudoku/symmetry.h"

void sudoku_check(const char *puzzle, struct sudoku_facts *facts)
{
    uint8_t cells[CELL_COUNT];
    *facts = (struct sudoku_facts){
        .removable = -1,
        .clues = list_clues(puzzle, cells),
        .symmetry = symmetry_order(puzzle),
        .best_symmetry = best_symmetry_order(puzzle),
    };
    facts->solutions = sudoku_solve(puzzle, 2, facts->solution);
    if (facts->solutions != 1) {
        memset(facts->solution, '.', CELL_COUNT);
        return;
    }
    facts->removable = next_removable_clue(puzzle, facts->solution, 0);
    facts->minimal = facts->removable < 0;
    facts->singles_only = is_singles_only(puzzle);
}
