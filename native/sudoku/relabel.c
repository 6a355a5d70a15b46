/* The neighbours of a puzzle on its own pattern. The chosen clues are opened, and then given digits one by one, so
 * that what follows from the other clues is worked out once, and a dead end cuts off all that lie behind it. */
#include "sudoku/candidates.h"
#include "sudoku/check.h"
#include "sudoku/solver.h"

struct neighbours {
    char puzzle[CELL_COUNT];
    uint8_t cells[CELL_COUNT];
    int cell_count;
    char *found;
    int count, capacity;
};

static void keep_if_sound(struct neighbours *search, struct candidates *grid)
{
    char solution[CELL_COUNT];
    if (count_solutions(grid, 2, solution) != 1 || next_removable_clue(search->puzzle, solution, 0) >= 0)
        return;
    if (search->count < search->capacity)
        memcpy(search->found + (size_t)search->count * CELL_COUNT, search->puzzle, CELL_COUNT);
    search->count++;
}

static void assign_digits(struct neighbours *search, struct candidates *grid, int assigned)
{
    if (assigned == search->cell_count) {
        keep_if_sound(search, grid);
        return;
    }
    if (!narrow_candidates(grid))
        return;
    int cell = search->cells[assigned];
    for (int digit = 0; digit < 9; digit++) {
        if (!any_cell(grid->places[digit] & only_cell(cell)))
            continue;
        struct candidates trial = *grid;
        set_candidates(&trial, only_cell(cell), 1 << digit);
        search->puzzle[cell] = (char)('1' + digit);
        assign_digits(search, &trial, assigned + 1);
    }
}

static void open_clue(struct candidates *grid, const char *puzzle, int cell)
{
    set_candidates(grid, only_cell(cell), ~(1u << (puzzle[cell] - '1')));
}

int sudoku_relabel(const char *puzzle, const uint8_t *cells, int cell_count, char *found, int capacity)
{
    struct neighbours search = {.cell_count = cell_count + 1, .found = found, .capacity = capacity};
    struct candidates opened = candidates_of(puzzle);
    for (int index = 0; index < cell_count; index++) {
        search.cells[index] = cells[index];
        open_clue(&opened, puzzle, cells[index]);
    }
    for (int last = cell_count ? cells[cell_count - 1] + 1 : 0; last < CELL_COUNT; last++) {
        if (!is_clue(puzzle[last]))
            continue;
        struct candidates grid = opened;
        open_clue(&grid, puzzle, last);
        search.cells[cell_count] = last;
        memcpy(search.puzzle, puzzle, CELL_COUNT);
        assign_digits(&search, &grid, 0);
    }
    return search.count;
}
