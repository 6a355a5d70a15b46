/* One step of the solving path. */
#pragma once
#include "api.h"
#include "board.h"

struct step {
    enum rater_technique technique;
    double rating; /* Not tenths: the reference's rounding noise decides some ties. */
    bool places;
    uint8_t cell, digit; /* The placement. */
    cell_set removed[9]; /* By digit. */

    /* The rest only describes the step. */
    int size, type, unit;
    bool hidden;
    cell_set cells;
    nine_set digits;
};

static inline int tenths(double rating) { return (int)((rating + 0.05) * 10); }

static inline struct step new_step(enum rater_technique technique, double rating, cell_set cells, nine_set digits)
{
    return (struct step){.technique = technique, .rating = rating, .unit = NONE, .cells = cells, .digits = digits};
}

static inline void set_placement(struct step *step, int cell, int digit)
{
    step->places = true;
    step->cell = cell;
    step->digit = digit;
}

/* Adds those of the candidates that are on the board, and says whether there were any. */
static bool add_eliminations(struct step *step, const struct board *board, cell_set cells, nine_set digits)
{
    cell_set any = 0;
    FOR_EACH_BIT(digit, digits & ALL_NINE) {
        step->removed[digit] |= cells & board->places[digit];
        any |= cells & board->places[digit];
    }
    return any;
}

static void apply_step(struct board *board, const struct step *step)
{
    if (step->places) {
        place(board, step->cell, step->digit);
        return;
    }
    for (int digit = 0; digit < 9; digit++)
        eliminate(board, step->removed[digit], digit);
}
