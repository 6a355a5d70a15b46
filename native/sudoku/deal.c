/* Drawing a symmetric pattern for a deal. */
#include <limits.h>

#include "sudoku/pattern.h"
#include "sudoku/random.h"
#include "sudoku/symmetry.h"

#define IDEAL_CLUES 24 /* Fewer clues leave few valid puzzles, and more leave few minimal ones. */
#define DENSE_CLUES 27
#define ORBIT_DRAWS 3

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

/* Evenly spread clues allow the widest range of ratings, so of a few random orbits the least crowded is taken. But
 * many even clues are almost never all needed, so a dense pattern takes its orbits as they come. */
static bool draw_orbits(uint64_t *random, unsigned group, int clues, char pattern[CELL_COUNT])
{
    int draws = clues < DENSE_CLUES ? ORBIT_DRAWS : 1;
    memset(pattern, '.', CELL_COUNT);
    for (int rounds = 0; clues > 0 && rounds < CELL_COUNT; rounds++) {
        int chosen = -1, least_crowd = INT_MAX;
        for (int draw = 0; draw < draws; draw++) {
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

bool sudoku_draw_pattern(uint64_t seed, struct sudoku_deal_ranges ranges, char *pattern)
{
    unsigned group = GROUPS[random_below(&seed, sizeof GROUPS)];
    int order = __builtin_popcount(group), clues = draw_clue_count(&seed, ranges);
    if (order < ranges.min_symmetry || order > ranges.max_symmetry || clues < 1)
        return false;
    return draw_orbits(&seed, group, clues, pattern) && best_symmetry_order(pattern) == order;
}
