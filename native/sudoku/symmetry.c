/* Finds the best symmetry of any isomorph. Few of the 1296 x 1296 orders of rows and columns need a look:
 *
 * - A flip cares only which lines face each other, and there are 54 ways to pair them. Facing lines hold equally
 *   many clues.
 * - Reordering rows and columns alike keeps a transposition, so it is enough to reorder the columns. The nth column
 *   must then hold as many clues as the nth row. */
#include "sudoku/symmetry.h"

#include "sudoku/pattern.h"

#define PAIRING_COUNT 54

struct order {
    uint8_t lines[9];
};

struct isomorphs {
    struct pattern pattern;
    uint8_t clue_counts[2][9];
    struct order rows, columns;
    int best;
};

static const struct order AS_GIVEN = {{0, 1, 2, 3, 4, 5, 6, 7, 8}};

static bool keeps_pattern(const struct isomorphs *search, int motion)
{
    const line_cells *rows = search->pattern.lines[ROWS];
    const line_cells *images = search->pattern.lines[motion & TRANSPOSE ? COLUMNS : ROWS];
    const struct order *row_targets = motion & TRANSPOSE ? &search->columns : &search->rows;
    const struct order *column_targets = motion & TRANSPOSE ? &search->rows : &search->columns;
    uint8_t column_images[9];
    for (int column = 0; column < 9; column++)
        column_images[search->columns.lines[column]] =
            column_targets->lines[motion & FLIP_COLUMNS ? 8 - column : column];
    for (int row = 0; row < 9; row++) {
        line_cells image = images[row_targets->lines[motion & FLIP_ROWS ? 8 - row : row]];
        for (unsigned rest = rows[search->rows.lines[row]]; rest; rest &= rest - 1)
            if (!(image >> column_images[__builtin_ctz(rest)] & 1))
                return false;
    }
    return true;
}

/* The motions that keep a pattern are a group. Those that do not transpose are all of it or half of it. */
static int order_of_isomorph(const struct isomorphs *search)
{
    int flips = 1;
    for (int motion = 1; motion < TRANSPOSE; motion++)
        flips += keeps_pattern(search, motion);
    if (2 * flips <= search->best)
        return flips;
    for (int motion = TRANSPOSE; motion < MOTION_COUNT; motion++)
        if (keeps_pattern(search, motion))
            return 2 * flips;
    return flips;
}

static void consider(struct isomorphs *search)
{
    int order = order_of_isomorph(search);
    if (order > search->best)
        search->best = order;
}

/* The order as given, then one order for each pairing of lines that a flip could keep. */
static int list_pairings(const uint8_t clue_counts[9], struct order orders[1 + PAIRING_COUNT])
{
    int count = 0;
    orders[count++] = AS_GIVEN;
    for (int axis = 0; axis < 9; axis++) {
        int middle = axis / 3 * 3, first = (middle + 3) % 9, last = (middle + 6) % 9;
        int before = middle + (axis + 1) % 3, after = middle + (axis + 2) % 3;
        if (clue_counts[before] != clue_counts[after])
            continue;
        for (int choice = 0; choice < 6; choice++) {
            const uint8_t *facing = ORDERS_OF_THREE[choice];
            struct order order = {{first, first + 1, first + 2, before, axis, after,
                                   last + facing[0], last + facing[1], last + facing[2]}};
            bool balanced = true;
            for (int line = 0; line < 3; line++)
                balanced &= clue_counts[order.lines[line]] == clue_counts[order.lines[8 - line]];
            if (balanced)
                orders[count++] = order;
        }
    }
    return count;
}

static void match_columns_to_rows(struct isomorphs *search, int stack, unsigned stacks_left)
{
    if (stack == 3) {
        consider(search);
        return;
    }
    for (unsigned rest = stacks_left; rest && search->best < MOTION_COUNT; rest &= rest - 1) {
        int source = __builtin_ctz(rest);
        for (int choice = 0; choice < 6; choice++) {
            bool matched = true;
            for (int offset = 0; offset < 3; offset++) {
                int place = 3 * stack + offset, column = 3 * source + ORDERS_OF_THREE[choice][offset];
                search->columns.lines[place] = column;
                matched &= search->clue_counts[COLUMNS][column] == search->clue_counts[ROWS][search->rows.lines[place]];
            }
            if (matched)
                match_columns_to_rows(search, stack + 1, stacks_left & ~(1u << source));
        }
    }
}

int symmetry_order(const char puzzle[CELL_COUNT])
{
    return order_of_isomorph(&(struct isomorphs){.pattern = pattern_of(puzzle), .rows = AS_GIVEN, .columns = AS_GIVEN});
}

int best_symmetry_order(const char puzzle[CELL_COUNT])
{
    struct isomorphs search = {.pattern = pattern_of(puzzle)};
    struct order pairings[2][1 + PAIRING_COUNT];
    int pairing_counts[2];
    for (int side = ROWS; side <= COLUMNS; side++) {
        for (int line = 0; line < 9; line++)
            search.clue_counts[side][line] = __builtin_popcount(search.pattern.lines[side][line]);
        pairing_counts[side] = list_pairings(search.clue_counts[side], pairings[side]);
    }
    for (int rows = 0; rows < pairing_counts[ROWS] && search.best < MOTION_COUNT; rows++) {
        search.rows = pairings[ROWS][rows];
        for (int columns = 0; columns < pairing_counts[COLUMNS]; columns++) {
            search.columns = pairings[COLUMNS][columns];
            consider(&search);
        }
        match_columns_to_rows(&search, 0, 07);
    }
    return search.best;
}
