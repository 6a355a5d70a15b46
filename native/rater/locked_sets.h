/* Naked sets, hidden sets and fish: n lines of a matrix that cover n bits, which the other lines then lose. */
#pragma once
#include "pattern.h"

enum { MAX_SUBSETS = 126, LOW_LINES = 5, HIGH_LINES = 4 };

/* Two equal lines of two bits, one of which a third line has too. */
static inline short_vector find_locked_pairs(const struct matrices *view, int first_lane)
{
    short_vector lines[9], once = {0}, twice = {0}, thrice = {0}, found = {0};
    for (int i = 0; i < 9; i++) {
        lines[i] = line_vector(view, i, first_lane);
        thrice |= twice & lines[i];
        twice |= once & lines[i];
        once |= lines[i];
    }
    for (int i = 1; i < 9; i++) {
        short_vector twin = {0};
        for (int j = 0; j < i; j++)
            twin |= (short_vector)(lines[i] == lines[j]);
        found |= twin & is_zero(without_lowest_bit(without_lowest_bit(lines[i]))) & lines[i] & thrice;
    }
    return found;
}

/* unions[subset] is the union of those lines. A line with under two bits gets too many to be part of any set. */
static inline void tabulate_unions(const struct matrices *view, int first_line, int count, int first_lane,
                                   short_vector *unions)
{
    unions[0] = (short_vector){0};
    for (int i = 0; i < count; i++) {
        short_vector line = line_vector(view, first_line + i, first_lane);
        line |= is_zero(without_lowest_bit(line)) & (uint16_t)~ALL_NINE;
        for (unsigned subset = 0; subset < bit(i); subset++)
            unions[bit(i) + subset] = unions[subset] | line;
    }
}

static inline short_vector find_larger_locked_sets(const struct matrices *view, int first_lane, int size)
{
    short_vector low[1 << LOW_LINES], high[1 << HIGH_LINES], found = {0};
    tabulate_unions(view, 0, LOW_LINES, first_lane, low);
    tabulate_unions(view, LOW_LINES, HIGH_LINES, first_lane, high);
    FOR_EACH_SUBSET(lines, size, 9) {
        nine_set others = ALL_NINE ^ lines;
        short_vector covered = low[lines % bit(LOW_LINES)] | high[lines >> LOW_LINES];
        short_vector victims = covered & (low[others % bit(LOW_LINES)] | high[others >> LOW_LINES]);
        for (int i = 0; i < size; i++)
            covered = without_lowest_bit(covered);
        found |= victims & is_zero(covered);
    }
    return found;
}

static uint32_t lanes_with_locked_set(const struct matrices *view, int lane_count, int size)
{
    assert(size >= 2 && size <= 4);
    uint32_t lanes = 0;
    for (int lane = 0; lane < lane_count; lane += SHORT_LANES)
        lanes |= nonzero_lanes(size == 2   ? find_locked_pairs(view, lane)
                               : size == 3 ? find_larger_locked_sets(view, lane, 3)
                                           : find_larger_locked_sets(view, lane, 4))
                 << lane;
    return lanes;
}

/* Whether any matrix has a locked set, of any size, with a victim. In the solution each line has a bit of its own, and
 * a line that holds another's bit depends on that line. There is such a set just if some dependence is one-way. */
static bool has_locked_set(const struct matrices *view, const struct matrices *solved, int lane_count)
{
    short_vector found = {0};
    for (int lane = 0; lane < lane_count; lane += SHORT_LANES) {
        short_vector reach[9];
        for (int i = 0; i < 9; i++)
            reach[i] = line_vector(view, i, lane);
        for (int via = 0; via < 9; via++)
            for (int i = 0; i < 9; i++)
                reach[i] |= reach[via] & (short_vector)((reach[i] & line_vector(solved, via, lane)) != 0);
        for (int i = 1; i < 9; i++)
            for (int j = 0; j < i; j++)
                found |= reach[i] & reach[j] & (short_vector)(reach[i] != reach[j]);
    }
    return nonzero_lanes(found);
}

static struct pattern set_pattern(enum view view, int unit, nine_set lines, nine_set covered)
{
    bool hidden = view == HIDDEN_VIEW;
    nine_set digits = hidden ? lines : covered;
    cell_set cells = cells_at(unit, hidden ? covered : lines);
    struct block_of_candidates other_digits = {cells, ALL_NINE ^ digits, false};
    struct block_of_candidates other_cells = {geometry.unit_cells[unit] ^ cells, digits, false};
    return (struct pattern){
        .technique = hidden ? RATER_HIDDEN_SET : RATER_NAKED_SET,
        .size = bit_count(lines),
        .unit = unit,
        .body = {cells, digits, false},
        .victims = hidden ? other_digits : other_cells,
        .premises = hidden ? other_cells : other_digits,
    };
}

static cell_set cells_of_lines(int first_unit, nine_set lines)
{
    cell_set cells = 0;
    FOR_EACH_BIT(line, lines)
        cells |= geometry.unit_cells[first_unit + line];
    return cells;
}

static struct pattern fish_pattern(int lane, nine_set lines, nine_set covered)
{
    bool by_row = lane >= ROW_FISH;
    nine_set digit = bit(lane % 9);
    cell_set base = cells_of_lines(by_row ? FIRST_ROW : FIRST_COLUMN, lines);
    cell_set cross = cells_of_lines(by_row ? FIRST_COLUMN : FIRST_ROW, covered);
    return (struct pattern){
        .technique = RATER_FISH,
        .size = bit_count(lines),
        .unit = NONE,
        .body = {base & cross, digit, false},
        .victims = {cross & ~base, digit, by_row},
        .premises = {base & ~cross, digit, !by_row},
    };
}

struct set_scan {
    const struct board *board; /* Only for its placements: inside a run, the candidates are those of `views`. */
    const struct views *views;
    enum view view;
    int size;
    int least_unplaced; /* The reference passes over units, or a fish's digits, with fewer cells left to fill. */
};

static inline struct set_scan ordinary_scan(const struct board *board, const struct views *views, enum view view,
                                            int size)
{
    return (struct set_scan){board, views, view, size, 2 * size + (view == HIDDEN_VIEW)};
}

/* Adds one lane's sets to `found`, in the reference's order. Sets go by unit and then by subset. Fish go by direction,
 * then by subset, and only then by digit. */
static int collect_locked_sets(const struct set_scan *scan, int lane, scan_key *found, int count)
{
    const struct matrices *view = &scan->views->of[scan->view];
    bool fish = scan->view == FISH_VIEW;
    if ((fish ? 9 - scan->board->placed[lane % 9] : empty_count(scan->board, lane)) < scan->least_unplaced)
        return count;
    int short_lines[9], short_count = 0;
    for (int line = 0; line < 9; line++) {
        short_lines[short_count] = line;
        short_count += several_bits(view->lines[line][lane]) && bit_count(view->lines[line][lane]) <= scan->size;
    }
    FOR_EACH_SUBSET(subset, scan->size, short_count) {
        nine_set lines;
        if (bit_count(union_of_chosen(view, lane, short_lines, subset, &lines)) == scan->size)
            insert_in_order(found, count++, (fish ? lane / 9 : lane) << 24 | lines << 8 | lane);
    }
    return count;
}

/* Visits the sets of one view and size, some that have no victim among them. True if the visitor ended the scan. */
static bool scan_locked_sets(struct set_scan scan, pattern_visitor *visit, void *context)
{
    const struct matrices *view = &scan.views->of[scan.view];
    scan_key found[UNITS * MAX_SUBSETS];
    int count = 0;
    FOR_EACH_BIT(lane, lanes_with_locked_set(view, lane_count(scan.view), scan.size))
        count = collect_locked_sets(&scan, lane, found, count);
    for (int i = 0; i < count; i++) {
        int lane = found[i] & 0xff;
        nine_set lines = found[i] >> 8 & ALL_NINE, covered = 0;
        FOR_EACH_BIT(line, lines)
            covered |= view->lines[line][lane];
        struct pattern pattern =
            scan.view == FISH_VIEW ? fish_pattern(lane, lines, covered) : set_pattern(scan.view, lane, lines, covered);
        if (visit(context, &pattern))
            return true;
    }
    return false;
}

static bool find_locked_set(const struct board *board, enum view view, int size, struct step *step)
{
    return scan_locked_sets(ordinary_scan(board, &board->views, view, size), take_pattern,
                            &(struct step_search){board, step});
}

static bool take_direct_hidden_set(void *context, const struct pattern *pattern)
{
    struct step_search *search = context;
    FOR_EACH_BIT(digit, pattern->victims.digits) {
        cell_set places = search->board->places[digit] & geometry.unit_cells[pattern->unit];
        cell_set left = places & ~pattern->body.cells;
        if (left == places || cell_count(left) != 1)
            continue;
        describe_pattern(search->step, search->board, pattern);
        make_direct(search->step, RATER_DIRECT_HIDDEN_SET, pattern->size == 2 ? 2.0 : 2.5, first_cell(left), digit);
        return true;
    }
    return false;
}

static bool find_direct_hidden_set(const struct board *board, int size, struct step *step)
{
    struct set_scan scan = {board, &board->views, HIDDEN_VIEW, size, size + 1};
    return scan_locked_sets(scan, take_direct_hidden_set, &(struct step_search){board, step});
}
