/* The minlex form of a pattern. Once the order of the rows is chosen, sorting gives the best order of the columns.
 * Rows are chosen a band at a time, and a choice that reads worse than the best so far is dropped. */
#include "sudoku/pattern.h"

/* A column, top row first, in every third bit. Three of them interleave to a stack in reading order. */
struct columns {
    uint32_t keys[9];
};

static void sort_three(uint32_t values[3])
{
    static const int PAIRS[] = {0, 1, 0};
    for (int step = 0; step < 3; step++) {
        uint32_t *pair = values + PAIRS[step], left = pair[0], right = pair[1];
        pair[0] = left < right ? left : right;
        pair[1] = left < right ? right : left;
    }
}

/* The last three rows under the best order of the columns, with their first cell in bit 26. */
static uint32_t last_band(struct columns columns)
{
    uint32_t stacks[3], band = 0;
    for (int stack = 0; stack < 3; stack++) {
        uint32_t *keys = columns.keys + 3 * stack;
        sort_three(keys);
        stacks[stack] = keys[0] << 2 | keys[1] << 1 | keys[2];
    }
    sort_three(stacks);
    for (int row = 2; row >= 0; row--)
        for (int stack = 0; stack < 3; stack++)
            band = band << 3 | (stacks[stack] >> 3 * row & 07);
    return band;
}

static void add_band(const line_cells rows[9], const struct columns *above, unsigned bands_left, uint32_t best[])
{
    int later_bands = __builtin_popcount(bands_left) - 1;
    for (unsigned rest = bands_left; rest; rest &= rest - 1) {
        int source = __builtin_ctz(rest);
        for (int choice = 0; choice < 6; choice++) {
            struct columns columns = *above;
            for (int offset = 0; offset < 3; offset++) {
                line_cells row = rows[3 * source + ORDERS_OF_THREE[choice][offset]];
                for (int column = 0; column < 9; column++)
                    columns.keys[column] = columns.keys[column] << 3 | (row >> column & 1);
            }
            uint32_t band = last_band(columns);
            if (band > *best)
                continue;
            if (band < *best)
                memset(best + 1, 0xff, later_bands * sizeof *best);
            *best = band;
            add_band(rows, &columns, bands_left & ~(1u << source), best + 1);
        }
    }
}

void sudoku_minlex_pattern(const char *puzzle, char *minlex)
{
    struct pattern pattern = pattern_of(puzzle);
    uint32_t best[3] = {UINT32_MAX, UINT32_MAX, UINT32_MAX};
    for (int side = ROWS; side <= COLUMNS; side++)
        add_band(pattern.lines[side], &(struct columns){0}, 07, best);
    for (int cell = 0; cell < CELL_COUNT; cell++)
        minlex[cell] = best[cell / 27] >> (26 - cell % 27) & 1 ? '1' : '.';
}
