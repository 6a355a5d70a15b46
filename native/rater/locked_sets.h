/* Naked sets, hidden sets and fish: n lines of a matrix that cover n bits, which the other lines then lose. */
#pragma once
#include "pattern.h"

enum { MAX_SUBSETS = 126, LOW_LINES = 5, HIGH_LINES = 4 };

struct locked_sets {
    int count;
    uint32_t any_lanes;
    struct {
        nine_set lines;
        uint32_t lanes;
    } found[MAX_SUBSETS + 1];
};

/* unions[subset] is the union of those lines. A line with under two bits gets too many to be part of any set. */
static inline void tabulate_unions(const struct matrices *view, int first_line, int count, int lane, short_vector *unions)
{
    unions[0] = (short_vector){0};
    for (int i = 0; i < count; i++) {
        short_vector line = line_vector(view, first_line + i, lane);
        line |= (short_vector)(without_lowest_bit(line) == 0) & (uint16_t)~ALL_NINE;
        for (unsigned subset = 0; subset < bit(i); subset++)
            unions[bit(i) + subset] = unions[subset] | line;
    }
}

static inline void collect_locked_sets(const struct matrices *view, int size, struct locked_sets *sets)
{
    enum { PARTS = LANES / SHORT_LANES };
    short_vector low[PARTS][1 << LOW_LINES], high[PARTS][1 << HIGH_LINES];
    for (int part = 0; part < PARTS; part++) {
        tabulate_unions(view, 0, LOW_LINES, part * SHORT_LANES, low[part]);
        tabulate_unions(view, LOW_LINES, HIGH_LINES, part * SHORT_LANES, high[part]);
    }
    int count = 0;
    uint32_t any_lanes = 0;
    FOR_EACH_SUBSET(lines, size, 9) {
        nine_set others = ALL_NINE ^ lines;
        uint32_t lanes = 0;
        for (int part = 0; part < PARTS; part++) {
            short_vector covered = low[part][lines % bit(LOW_LINES)] | high[part][lines >> LOW_LINES];
            short_vector victims = covered & (low[part][others % bit(LOW_LINES)] | high[part][others >> LOW_LINES]);
            for (int i = 0; i < size; i++)
                covered = without_lowest_bit(covered);
            lanes |= (nonzero_lanes(victims) & ~nonzero_lanes(covered)) << part * SHORT_LANES;
        }
        sets->found[count].lines = lines;
        sets->found[count].lanes = lanes;
        count += lanes != 0;
        any_lanes |= lanes;
    }
    sets->count = count;
    sets->any_lanes = any_lanes;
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

static inline struct set_scan ordinary_scan(const struct board *board, const struct views *views, enum view view, int size)
{
    return (struct set_scan){board, views, view, size, 2 * size + (view == HIDDEN_VIEW)};
}

static bool visit_locked_set(const struct set_scan *scan, int lane, nine_set lines, pattern_visitor *visit, void *context)
{
    bool fish = scan->view == FISH_VIEW;
    if ((fish ? 9 - scan->board->placed[lane % 9] : empty_count(scan->board, lane)) < scan->least_unplaced)
        return false;
    nine_set covered = 0;
    FOR_EACH_BIT(line, lines)
        covered |= scan->views->of[scan->view].lines[line][lane];
    if (bit_count(covered) != scan->size)
        return false;
    struct pattern pattern = fish ? fish_pattern(lane, lines, covered) : set_pattern(scan->view, lane, lines, covered);
    return visit(context, &pattern);
}

/* Sets go by unit and then by subset. Fish go by direction, then by subset, and only then by digit. */
static bool scan_locked_sets(struct set_scan scan, pattern_visitor *visit, void *context)
{
    const struct matrices *view = &scan.views->of[scan.view];
    struct locked_sets sets;
    if (scan.size == 2) /* Spelt out so that the commonest size gets a loop of its own. */
        collect_locked_sets(view, 2, &sets);
    else
        collect_locked_sets(view, scan.size, &sets);
    for (uint32_t left = sets.any_lanes, group; left; left &= ~group) {
        group = scan.view == FISH_VIEW ? (uint32_t)ALL_NINE << first_bit(left) / 9 * 9 : left & -left;
        for (int i = 0; i < sets.count; i++)
            FOR_EACH_BIT(lane, sets.found[i].lanes & group)
                if (visit_locked_set(&scan, lane, sets.found[i].lines, visit, context))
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
