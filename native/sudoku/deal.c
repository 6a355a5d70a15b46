/* Composing a deal: draw a symmetric pattern, then change its digits until it is sound.
 *
 * Counting solutions would be the natural guide, but a sparse draft has millions. The number of candidates that
 * survive the solver's deductions costs a microsecond, and reaches 81 exactly when they solve the puzzle. */
#include <limits.h>

#include "sudoku/candidates.h"
#include "sudoku/check.h"
#include "sudoku/random.h"
#include "sudoku/solver.h"
#include "sudoku/symmetry.h"

#define IDEAL_CLUES 24 /* Fewer clues leave few valid puzzles, and more leave few minimal ones. */
#define ORBIT_DRAWS 3
#define EFFORT 12000
#define EFFORT_OF_MINIMALITY 30
#define UNSOLVED 100

/* Each group of motions as a bit set: the half turn, the diagonals, the mirrors, and what they generate. */
static const uint8_t GROUPS[] = {0x01, 0x09, 0x09, 0x11, 0x81, 0x05, 0x03, 0x99, 0x69, 0x0f, 0xff};

static int add_orbit(char pattern[CELL_COUNT], int cell, unsigned group)
{
    int added = 0;
    for (; group; group &= group - 1) {
        int image = moved_cell(cell, __builtin_ctz(group));
        added += !is_clue(pattern[image]);
        pattern[image] = '1';
    }
    return added;
}

/* Evenly spread clues allow the widest range of ratings, so of a few random orbits the least crowded is taken. */
static bool draw_pattern(uint64_t *random, unsigned group, int clues, char pattern[CELL_COUNT])
{
    memset(pattern, '.', CELL_COUNT);
    for (int rounds = 0; clues > 0 && rounds < CELL_COUNT; rounds++) {
        int chosen = -1, least_crowd = INT_MAX;
        for (int draw = 0; draw < ORBIT_DRAWS; draw++) {
            char trial[CELL_COUNT];
            memcpy(trial, pattern, CELL_COUNT);
            int cell = random_below(random, CELL_COUNT), added = add_orbit(trial, cell, group), crowd = 0;
            for (int other = 0; other < CELL_COUNT; other++)
                crowd += is_clue(trial[other]) && share_a_house(cell, other);
            if (added && added <= clues && crowd < least_crowd)
                chosen = cell, least_crowd = crowd;
        }
        if (chosen >= 0)
            clues -= add_orbit(pattern, chosen, group);
    }
    return clues == 0;
}

/* Gives the pattern the digits of a random solution grid. */
static void fill_pattern(uint64_t *random, char draft[CELL_COUNT])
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
    int surplus = -CELL_COUNT;
    for (int digit = 0; digit < 9; digit++)
        surplus += count_cells(grid.places[digit]);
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

static bool improve_digits(uint64_t *random, char draft[CELL_COUNT])
{
    uint8_t cells[CELL_COUNT];
    int clues = list_clues(draft, cells), effort = EFFORT, current = distance(draft, INT_MAX, &effort);
    while (current && effort > 0) {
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
    return current == 0;
}

static int draw_clue_count(uint64_t *random, struct sudoku_deal_ranges ranges)
{
    int span = ranges.max_clues - ranges.min_clues + 1, chosen = ranges.min_clues + random_below(random, span);
    for (int draw = 0; draw < span / 4; draw++) {
        int other = ranges.min_clues + random_below(random, span);
        if (__builtin_abs(other - IDEAL_CLUES) < __builtin_abs(chosen - IDEAL_CLUES))
            chosen = other;
    }
    return chosen;
}

bool sudoku_try_deal(uint64_t seed, struct sudoku_deal_ranges ranges, char *deal)
{
    unsigned group = GROUPS[random_below(&seed, sizeof GROUPS)];
    int order = __builtin_popcount(group), clues = draw_clue_count(&seed, ranges);
    if (order < ranges.min_symmetry || order > ranges.max_symmetry || clues < 1)
        return false;
    if (!draw_pattern(&seed, group, clues, deal) || best_symmetry_order(deal) != order)
        return false;
    fill_pattern(&seed, deal);
    return improve_digits(&seed, deal);
}
