/* The neighbours of a puzzle on its own pattern. The chosen clues are opened, and then given digits one by one, so
 * that what follows from the other clues is worked out once, and a dead end cuts off all that lie behind it. */
#include "sudoku/candidates.h"
#include "sudoku/memory.h"
#include "sudoku/minimal.h"
#include "sudoku/resistance.h"
#include "sudoku/solver.h"

struct neighbours {
    const struct sudoku_move *move;
    const uint8_t *cells;
    char puzzle[CELL_COUNT];
    struct sudoku_neighbour *found;
    int count, capacity;
};

/* Counts the clues that the puzzle can do without, no further than one past `limit`. */
static int count_spare_clues(const char puzzle[CELL_COUNT], const char solution[CELL_COUNT], int limit)
{
    int count = 0;
    for (int cell = -1; count <= limit && (cell = next_removable_clue(puzzle, solution, cell + 1)) >= 0;)
        count++;
    return count;
}

/* Keeps the puzzle if it passes every test. The tests run from the cheapest to the costliest. */
static void keep_if_sound(struct neighbours *search, const struct candidates *grid)
{
    const struct sudoku_move *move = search->move;
    char solution[CELL_COUNT];
    if (count_solutions(grid, 2, solution) != 1)
        return;
    struct sudoku_neighbour neighbour = {.fingerprint = fingerprint_of(search->puzzle)};
    if (is_remembered(move->ignored, neighbour.fingerprint))
        return;
    neighbour.spare_clues = count_spare_clues(search->puzzle, solution, move->spare_limit);
    if (neighbour.spare_clues > move->spare_limit || search->count++ >= search->capacity)
        return;
    if (move->measures_resistance && !neighbour.spare_clues)
        neighbour.resistance = resistance_of(search->puzzle, solution);
    memcpy(neighbour.cells, search->puzzle, CELL_COUNT);
    search->found[search->count - 1] = neighbour;
}

static void assign_digits(struct neighbours *search, struct candidates *grid, int assigned)
{
    if (assigned == search->move->changes) {
        keep_if_sound(search, grid);
        return;
    }
    if (!narrow_candidates(grid))
        return;
    int cell = search->cells[assigned];
    bands opened = only_cell(cell);
    for (int digit = 0; digit < 9; digit++) {
        if (!any_cell(grid->places[digit] & opened))
            continue;
        struct candidates trial = *grid;
        set_candidates(&trial, opened, 1 << digit);
        search->puzzle[cell] = (char)('1' + digit);
        assign_digits(search, &trial, assigned + 1);
    }
}

int sudoku_relabel(const struct sudoku_move *move, struct sudoku_neighbour *found, int capacity)
{
    struct neighbours search = {.move = move, .found = found, .capacity = capacity};
    struct candidates given = candidates_of(move->puzzle);
    for (int choice = 0; choice < move->choice_count; choice++) {
        struct candidates grid = given;
        search.cells = move->choices + choice * move->changes;
        for (int index = 0; index < move->changes; index++) {
            int cell = search.cells[index];
            set_candidates(&grid, only_cell(cell), ~(1u << (move->puzzle[cell] - '1')));
        }
        memcpy(search.puzzle, move->puzzle, CELL_COUNT);
        assign_digits(&search, &grid, 0);
    }
    return search.count;
}
