/* A first puzzle on a pattern: take the digits of any solution, then change them one at a time until it is sound.
 *
 * Counting solutions would be the natural guide, but a sparse draft has millions. The number of candidates that
 * survive the solver's deductions costs a microsecond, and reaches 81 exactly when they solve the puzzle. */
#include <limits.h>

#include "sudoku/candidates.h"
#include "sudoku/minimal.h"
#include "sudoku/random.h"
#include "sudoku/singles.h"
#include "sudoku/solver.h"

#define EFFORT 12000
#define EFFORT_OF_MINIMALITY 30
#define UNSOLVED 100

/* Gives the pattern the digits of a random solution grid. */
static void take_digits_of_a_solution(uint64_t *random, char draft[CELL_COUNT])
{
    char start[CELL_COUNT], solution[CELL_COUNT];
    do {
        memset(start, '.', CELL_COUNT);
        for (char digit = '1'; digit <= '9'; digit++)
            start[random_below(random, CELL_COUNT)] = digit;
    } while (!sudoku_solve(start, 1, solution));
    for (int cell = 0; cell < CELL_COUNT; cell++)
        if (is_clue(draft[cell]))
            draft[cell] = solution[cell];
}

/* How far a draft is from being a deal, or any number above `limit` if it is further than that. */
static int distance(const char draft[CELL_COUNT], int limit, int *effort)
{
    struct candidates grid = candidates_of(draft);
    --*effort;
    if (!narrow_candidates(&grid))
        return INT_MAX;
    int surplus = count_surplus(&grid);
    if (surplus)
        return UNSOLVED + surplus;
    char solution[CELL_COUNT];
    if (!count_solutions(&grid, 1, solution))
        return INT_MAX;
    *effort -= EFFORT_OF_MINIMALITY;
    int faults = !is_singles_only(draft);
    for (int cell = -1; faults <= limit && (cell = next_removable_clue(draft, solution, cell + 1)) >= 0;)
        faults++;
    return faults;
}

void sudoku_fill_pattern(uint64_t seed, char *draft)
{
    uint64_t *random = &seed;
    take_digits_of_a_solution(random, draft);
    uint8_t cells[CELL_COUNT];
    int clues = list_clues(draft, cells), effort = EFFORT, current = distance(draft, INT_MAX, &effort);
    while (clues && current && effort > 0) {
        int cell = cells[random_below(random, clues)];
        char before = draft[cell];
        draft[cell] = (char)('1' + (before - '0' + random_below(random, 8)) % 9);
        /* Now and then a step back is allowed, to get out of a dead end. */
        int limit = current + (random_below(random, 8) ? 0 : current < UNSOLVED ? 1 : random_below(random, 16));
        int changed = distance(draft, limit, &effort);
        if (changed <= limit)
            current = changed;
        else
            draft[cell] = before;
    }
}
