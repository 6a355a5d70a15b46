/* Pointing and claiming: a digit of a source unit lies wholly in a cover unit that crosses it. */
#pragma once
#include "pattern.h"
#include "singles.h"

enum { MAX_INTERSECTIONS = 2 * 9 * 9 * 3 };

/* The key that sorts intersections as the reference scans them. It crosses boxes with columns, boxes with rows, columns
 * with boxes and rows with boxes; within each it goes by source, cover and digit. */
static inline scan_key intersection_key(bool claiming, int lane, int line, int third)
{
    bool by_row = lane >= ROW_FISH;
    int line_unit = (by_row ? FIRST_ROW : FIRST_COLUMN) + line;
    int box = by_row ? line / 3 * 3 + third : third * 3 + line / 3;
    int source = claiming ? line_unit : box, cover = claiming ? box : line_unit;
    return (2 * claiming + by_row) << 24 | source << 16 | cover << 8 | (lane - by_row * ROW_FISH);
}

/* Bits 0, 3 and 6 tell which thirds of the line hold the digit. */
static inline short_vector occupied_thirds(short_vector positions)
{
    return (positions | positions >> 1 | positions >> 2) & 0111;
}

/* Lists the intersections that have a victim. A third that is alone in its box but not in its line points, and one
 * alone in its line but not in its box claims. This relies on there being no hidden single. */
static int collect_intersections(const struct views *views, scan_key *found)
{
    int count = 0;
    for (int first_lane = 0; first_lane < lane_count(FISH_VIEW); first_lane += SHORT_LANES) {
        for (int band = 0; band < 9; band += 3) {
            short_vector thirds[3];
            for (int i = 0; i < 3; i++)
                thirds[i] = occupied_thirds(line_vector(&views->of[FISH_VIEW], band + i, first_lane));
            short_vector shared = (thirds[0] & thirds[1]) | (thirds[2] & (thirds[0] | thirds[1]));
            for (int i = 0; i < 3; i++) {
                short_vector alone_in_line = thirds[i] & is_zero(without_lowest_bit(thirds[i]));
                short_vector productive = alone_in_line ^ (thirds[i] & ~shared);
                FOR_EACH_BIT(lane, nonzero_lanes(productive))
                    FOR_EACH_BIT(position, productive[lane])
                        insert_in_order(
                            found, count++,
                            intersection_key(alone_in_line[lane], first_lane + lane, band + i, position / 3));
            }
        }
    }
    return count;
}

static bool scan_intersections(const struct views *views, pattern_visitor *visit, void *context)
{
    scan_key found[MAX_INTERSECTIONS];
    int count = collect_intersections(views, found);
    for (int i = 0; i < count; i++) {
        int source = found[i] >> 16 & 0xff, cover = found[i] >> 8 & 0xff;
        nine_set digit = bit(found[i] & 0xff);
        cell_set source_cells = geometry.unit_cells[source], cover_cells = geometry.unit_cells[cover];
        struct pattern pattern = {
            .technique = source < FIRST_COLUMN ? RATER_POINTING : RATER_CLAIMING,
            .unit = source,
            .body = {source_cells & cover_cells, digit, false},
            .victims = {cover_cells & ~source_cells, digit, false},
            .premises = {source_cells & ~cover_cells, digit, false},
        };
        if (visit(context, &pattern))
            return true;
    }
    return false;
}

static bool find_intersection(const struct board *board, struct step *step)
{
    assert(!lanes_with_a_single(&board->views.of[HIDDEN_VIEW]));
    return scan_intersections(&board->views, take_pattern, &(struct step_search){board, step});
}

static bool take_direct_intersection(void *context, const struct pattern *pattern)
{
    struct step_search *search = context;
    int digit = first_bit(pattern->body.digits), first_of_kind = pattern->unit / 9 * 9;
    cell_set places = search->board->places[digit];
    for (int unit = first_of_kind; unit < first_of_kind + 9; unit++) {
        cell_set in_unit = places & geometry.unit_cells[unit], left = in_unit & ~pattern->victims.cells;
        if (left == in_unit || cell_count(left) != 1)
            continue;
        bool pointing = pattern->technique == RATER_POINTING;
        describe_pattern(search->step, search->board, pattern);
        make_direct(search->step, pointing ? RATER_DIRECT_POINTING : RATER_DIRECT_CLAIMING, pointing ? 1.7 : 1.9,
                    first_cell(left), digit);
        return true;
    }
    return false;
}

static bool find_direct_intersection(const struct board *board, struct step *step)
{
    assert(!lanes_with_a_single(&board->views.of[HIDDEN_VIEW]));
    return scan_intersections(&board->views, take_direct_intersection, &(struct step_search){board, step});
}
