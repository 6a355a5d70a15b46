/* The minlex form of a puzzle, built a row at a time from the views of the puzzle that read best so far.
 *
 * A view decides as little as it can. A column gets its place only when its first clue is met, and that place is the
 * last one left in its stack, since empty cells sort first. A digit gets its label when it is first read.
 *
 * Tied views advance together, so that no work is spent below a row that another view then beats. When too many are
 * tied, as for a full grid, those gathered so far go ahead alone, which bounds the memory. */
#include "sudoku/pattern.h"

#define MAX_TIED_VIEWS 32

/* Sixteen numbers of four bits. A row has its last cell in nibble 0, so that rows compare as integers. */
typedef uint64_t nibbles;

struct view {
    nibbles places;      /* For each column in `placed`, its nibble in a row. */
    nibbles labels;      /* For each digit, its label, or 0. */
    uint16_t next_place; /* For each stack, a nibble with the place that its next column takes. */
    line_cells placed;
    line_cells rows_left;
    uint8_t side, label_count;
};

struct level {
    nibbles best_row;
    int view_count;
    struct view views[MAX_TIED_VIEWS];
};

struct minlex {
    struct pattern pattern;
    nibbles digits[2][9]; /* For each line of the pattern, the digit in each of its cells. */
    bool repeats_a_digit; /* In some row or column. */
    struct level levels[9];
};

static void advance_views(struct minlex *search, int depth);

static inline unsigned nibble(nibbles values, int index)
{
    return values >> 4 * index & 0xf;
}

static inline nibbles read_row(const struct minlex *search, const struct view *view, int row)
{
    nibbles digits = 0, given = search->digits[view->side][row];
    for (unsigned rest = search->pattern.lines[view->side][row]; rest; rest &= rest - 1) {
        int column = __builtin_ctz(rest);
        digits |= (nibbles)nibble(given, column) << 4 * nibble(view->places, column);
    }
    return digits;
}

/* The row with 1 for every clue: no labels could make it less. */
static inline nibbles least_labels(nibbles digits)
{
    return (digits | digits >> 1 | digits >> 2 | digits >> 3) & 0x111111111;
}

static inline nibbles label_row(struct view *view, nibbles digits)
{
    nibbles labels = 0;
    while (digits) {
        int shift = (63 - __builtin_clzll(digits)) & ~3, digit = digits >> shift;
        bool is_new = !nibble(view->labels, digit);
        view->label_count += is_new;
        view->labels |= (nibbles)(view->label_count * is_new) << 4 * digit;
        labels |= (nibbles)nibble(view->labels, digit) << shift;
        digits ^= (nibbles)digit << shift;
    }
    return labels;
}

static inline void place_column(struct view *view, int column)
{
    view->places |= (nibbles)nibble(view->next_place, column / 3) << 4 * column;
    view->next_place += 1 << 4 * (column / 3);
    view->placed |= 1 << column;
}

/* Makes `row` the view's row number `depth`, in every order of the columns whose first clue it holds. */
static void add_row(struct minlex *search, int depth, const struct view *above, int row)
{
    struct view view = *above;
    for (unsigned loose = search->pattern.lines[view.side][row] & ~view.placed; loose;) {
        int column = __builtin_ctz(loose);
        loose &= loose - 1;
        for (unsigned rivals = loose & 07 << column / 3 * 3; rivals; rivals &= rivals - 1) {
            struct view other = view;
            place_column(&other, __builtin_ctz(rivals));
            add_row(search, depth, &other, row);
        }
        place_column(&view, column);
    }
    struct level *level = &search->levels[depth];
    nibbles digits = read_row(search, &view, row);
    if (least_labels(digits) > level->best_row)
        return;
    nibbles labels = label_row(&view, digits);
    if (labels > level->best_row)
        return;
    if (labels < level->best_row) {
        level->best_row = labels;
        level->view_count = 0;
        for (struct level *below = level + 1; below < search->levels + 9 && below->best_row != UINT64_MAX; below++)
            below->best_row = UINT64_MAX;
    }
    if (depth == 8)
        return;
    view.rows_left &= ~(1 << row);
    level->views[level->view_count++] = view;
    if (level->view_count == MAX_TIED_VIEWS)
        advance_views(search, depth);
}

/* The rest of the band in progress or, between bands, any row that is left. */
static inline unsigned next_rows(unsigned rows_left)
{
    unsigned whole_bands = (rows_left & rows_left >> 1 & rows_left >> 2 & 0111) * 07;
    return rows_left == whole_bands ? rows_left : rows_left & ~whole_bands;
}

static void advance_views(struct minlex *search, int depth)
{
    for (struct level *level = &search->levels[depth]; level->view_count; level++, depth++) {
        for (const struct view *view = level->views; view < level->views + level->view_count; view++)
            for (unsigned rows = next_rows(view->rows_left); rows; rows &= rows - 1)
                add_row(search, depth + 1, view, __builtin_ctz(rows));
        level->view_count = 0;
    }
}

static inline unsigned clues_in_stack(line_cells row, int stack)
{
    return nibble(0x32212110, row >> 3 * stack & 07);
}

/* The clue counts of a row's three stacks, first stack highest. */
static inline unsigned weight(line_cells row, const uint8_t stacks[3])
{
    return clues_in_stack(row, stacks[0]) << 4 | clues_in_stack(row, stacks[1]) << 2 | clues_in_stack(row, stacks[2]);
}

static inline unsigned least_weight(line_cells row)
{
    /* How many stacks hold at least one, two and three clues: the counts in sorted order follow from that. */
    unsigned a = row & 0111, b = row >> 1 & 0111, c = row >> 2 & 0111;
    unsigned at_least[] = {a | b | c, (a & b) | (c & (a | b)), a & b & c}, total = 0;
    for (int clues = 0; clues < 3; clues++)
        total += 0x15050100 >> 8 * (at_least[clues] * 0111 >> 6 & 03) & 0xff;
    return total;
}

static void read_puzzle(struct minlex *search, const char *puzzle)
{
    uint16_t column_digits[9] = {0};
    unsigned repeats = 0;
    memset(&search->pattern, 0, sizeof search->pattern);
    memset(search->digits, 0, sizeof search->digits);
    for (int row = 0; row < 9; row++) {
        unsigned row_digits = 0;
        for (unsigned rest = search->pattern.lines[ROWS][row] = clues_in_row(puzzle, row); rest; rest &= rest - 1) {
            int column = __builtin_ctz(rest), digit = puzzle[9 * row + column] - '0';
            search->pattern.lines[COLUMNS][column] |= 1 << row;
            search->digits[ROWS][row] |= (nibbles)digit << 4 * column;
            search->digits[COLUMNS][column] |= (nibbles)digit << 4 * row;
            repeats |= 1 << digit & (row_digits | column_digits[column]);
            row_digits |= 1 << digit;
            column_digits[column] |= 1 << digit;
        }
    }
    search->repeats_a_digit = repeats;
}

/* A first row is labelled 1, 2, 3, ... so only the lightest rows can win, unless some line repeats a digit. */
static void add_first_rows(struct minlex *search)
{
    unsigned weights[2][9], limit = UINT32_MAX;
    for (int side = ROWS; side <= COLUMNS; side++) {
        for (int row = 0; row < 9; row++) {
            weights[side][row] = least_weight(search->pattern.lines[side][row]);
            limit = weights[side][row] < limit ? weights[side][row] : limit;
        }
    }
    if (search->repeats_a_digit)
        limit = UINT32_MAX;
    for (int side = ROWS; side <= COLUMNS; side++) {
        for (int row = 0; row < 9; row++) {
            for (int choice = 0; choice < 6 && weights[side][row] <= limit; choice++) {
                const uint8_t *stacks = ORDERS_OF_THREE[choice];
                if (weight(search->pattern.lines[side][row], stacks) > limit)
                    continue;
                struct view view = {
                    .next_place = 6 << 4 * stacks[0] | 3 << 4 * stacks[1], .rows_left = 0777, .side = side};
                add_row(search, 0, &view, row);
            }
        }
    }
}

void sudoku_minlex(const char *puzzle, char *minlex)
{
    struct minlex search; /* Clearing the views would take a good part of the whole time. */
    read_puzzle(&search, puzzle);
    for (int depth = 0; depth < 9; depth++) {
        search.levels[depth].best_row = UINT64_MAX;
        search.levels[depth].view_count = 0;
    }
    add_first_rows(&search);
    advance_views(&search, 0);
    for (int row = 0; row < 9; row++)
        for (int column = 0; column < 9; column++)
            minlex[9 * row + column] = ".123456789"[nibble(search.levels[row].best_row, 8 - column)];
}
