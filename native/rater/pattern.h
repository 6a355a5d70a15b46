/* What pointing, claiming, locked sets and fish have in common: they are also looked for inside a chain's run. */
#pragma once
#include "step.h"

/* Some digits in some cells. */
struct block_of_candidates {
    cell_set cells;
    nine_set digits;
    bool by_column; /* Listed column by column, rather than in reading order. */
};

struct pattern {
    enum rater_technique technique;
    int size, unit;
    struct block_of_candidates body;
    struct block_of_candidates victims;
    struct block_of_candidates premises; /* What must be absent for the pattern to hold. */
};

/* Names a pattern, and sorts as the reference scans. */
typedef uint32_t scan_key;

static inline void insert_in_order(scan_key *found, int count, scan_key fresh)
{
    for (; count > 0 && found[count - 1] > fresh; count--)
        found[count] = found[count - 1];
    found[count] = fresh;
}

/* A callback that gets the patterns in the reference's order, and returns true to end the scan. */
typedef bool pattern_visitor(void *context, const struct pattern *pattern);

static double pattern_rating(const struct pattern *pattern)
{
    assert(pattern->technique == RATER_POINTING || pattern->technique == RATER_CLAIMING ||
           (pattern->size >= 2 && pattern->size <= 4));
    static const double naked[] = {3.0, 3.6, 5.0}, fish[] = {3.2, 3.8, 5.2}, hidden[] = {3.4, 4.0, 5.4};
    switch (pattern->technique) {
    case RATER_POINTING:
        return 2.6;
    case RATER_CLAIMING:
        return 2.8;
    case RATER_NAKED_SET:
        return naked[pattern->size - 2];
    case RATER_FISH:
        return fish[pattern->size - 2];
    default:
        return hidden[pattern->size - 2];
    }
}

static void describe_pattern(struct step *step, const struct board *board, const struct pattern *pattern)
{
    cell_set occupied = 0;
    FOR_EACH_BIT(digit, pattern->body.digits)
        occupied |= board->places[digit];
    *step = new_step(pattern->technique, pattern_rating(pattern), pattern->body.cells & occupied, pattern->body.digits);
    step->size = pattern->size;
    step->unit = pattern->unit;
}

/* The context of the visitors that make a step. */
struct step_search {
    const struct board *board;
    struct step *step;
};

static bool take_pattern(void *context, const struct pattern *pattern)
{
    struct step_search *search = context;
    describe_pattern(search->step, search->board, pattern);
    return add_eliminations(search->step, search->board, pattern->victims.cells, pattern->victims.digits);
}

/* Turns a step into a direct one, which makes only the placement that its pattern leads to, and no elimination. */
static void make_direct(struct step *step, enum rater_technique technique, double rating, int cell, int digit)
{
    step->technique = technique;
    step->rating = rating;
    set_placement(step, cell, digit);
}
