#include "sudoku/minimal.h"

#include "sudoku/candidates.h"
#include "sudoku/solver.h"

/* Whether two digits, which fill `pair`, can swap places in `cell` and all that this entails, sparing other clues. */
static bool can_swap(int cell, bands pair, bands clues)
{
    bands traded = only_cell(cell);
    for (bands unvisited = traded; any_cell(unvisited);) {
        int spot = first_spot(unvisited);
        bands entailed = sudoku_houses[spot] & pair & ~traded;
        if (any_cell(entailed & clues))
            return false;
        traded |= entailed;
        unvisited = (unvisited ^ only_spot(spot)) | entailed;
    }
    return true;
}

/* Whether the clue is needed to stop two digits from swapping. This decides two clues in five, for a small part of the
 * cost of a search. */
static bool prevents_a_swap(int cell, int digit, const struct candidates *solved, bands clues)
{
    for (int other = 0; other < 9; other++)
        if (other != digit && can_swap(cell, solved->places[digit] | solved->places[other], clues))
            return true;
    return false;
}

int next_removable_clue(const char puzzle[CELL_COUNT], const char solution[CELL_COUNT], int start)
{
    struct candidates given = candidates_of(puzzle), solved = candidates_of(solution);
    bands clues = WHOLE_GRID & ~(given.places[0] & given.places[1]); /* Only an empty cell has two candidates. */
    for (int cell = start; cell < CELL_COUNT; cell++) {
        int digit = solution[cell] - '1';
        if (!is_clue(puzzle[cell]) || prevents_a_swap(cell, digit, &solved, clues))
            continue;
        struct candidates grid = given;
        set_candidates(&grid, only_cell(cell), ~(1u << digit));
        if (!has_solution(&grid, solution))
            return cell;
    }
    return -1;
}
