/* Hidden and naked singles. */
#pragma once
#include "step.h"

enum { BOX_LANES = ALL_NINE << FIRST_BOX, ROW_LANES = ALL_NINE << FIRST_ROW, UNIT_LANES = (1 << UNITS) - 1 };

#define NAKED_SINGLE_RATING 2.3

static inline uint32_t lanes_with_one_bit(const uint16_t *line)
{
    uint32_t lanes = 0;
    for (int lane = 0; lane < LANES; lane += SHORT_LANES) {
        short_vector bits = *(const short_vector *)&line[lane];
        lanes |= (nonzero_lanes(bits) & ~nonzero_lanes(without_lowest_bit(bits))) << lane;
    }
    return lanes;
}

static inline uint32_t lanes_with_a_single(const struct matrices *view)
{
    uint32_t lanes = 0;
    for (int line = 0; line < 9; line++)
        lanes |= lanes_with_one_bit(view->lines[line]);
    return lanes;
}

static inline int first_single_line(const struct matrices *view, int lane)
{
    int line = 0;
    while (!one_bit(view->lines[line][lane]))
        line++;
    return line;
}

static void make_single(struct step *step, enum rater_technique technique, double rating, int cell, int digit)
{
    *step = new_step(technique, rating, only_cell(cell), bit(digit));
    set_placement(step, cell, digit);
}

static bool find_hidden_single(const struct board *board, struct step *step)
{
    const struct matrices *view = &board->views.of[HIDDEN_VIEW];
    uint32_t units = lanes_with_a_single(view);
    if (!units)
        return false;
    uint32_t nearly_full = units & lanes_with_one_bit(board->empty_positions);
    int unit = first_bit(nearly_full ? nearly_full : units);
    int digit = first_single_line(view, unit);
    int cell = geometry.cell_at[unit][first_bit(view->lines[digit][unit])];
    make_single(step, RATER_HIDDEN_SINGLE, nearly_full ? 1.0 : unit < FIRST_COLUMN ? 1.2 : 1.5, cell, digit);
    step->unit = unit;
    return true;
}

static bool find_naked_single(const struct board *board, struct step *step)
{
    const struct matrices *view = &board->views.of[NAKED_VIEW];
    uint32_t rows = lanes_with_a_single(view) & ROW_LANES;
    if (!rows)
        return false;
    int row = first_bit(rows);
    int cell = geometry.cell_at[row][first_single_line(view, row)];
    make_single(step, RATER_NAKED_SINGLE, NAKED_SINGLE_RATING, cell, first_bit(board->digits[cell]));
    return true;
}

static bool place_singles_of(struct board *board, enum view view, uint32_t units)
{
    cell_set empty = board->empty;
    for (int line = 0; line < 9; line++) {
        const uint16_t *bits = board->views.of[view].lines[line];
        FOR_EACH_BIT(unit, lanes_with_one_bit(bits) & units) {
            if (!bits[unit])
                continue;
            int other = first_bit(bits[unit]);
            bool hidden = view == HIDDEN_VIEW;
            place(board, geometry.cell_at[unit][hidden ? other : line], hidden ? line : other);
        }
    }
    return board->empty != empty;
}

/* Places, in no particular order, every single that rates no higher than `rating`, which is 1.2 or more. */
static void place_all_singles(struct board *board, double rating)
{
    assert(rating >= 1.2);
    while (place_singles_of(board, HIDDEN_VIEW, rating < 1.5 ? BOX_LANES : UNIT_LANES) ||
           (rating >= NAKED_SINGLE_RATING && place_singles_of(board, NAKED_VIEW, ROW_LANES)))
        continue;
}
