/* Unique rectangles and loops: cells that could swap two digits, were it not for the extras in their roof cells. */
#pragma once
#include "step.h"

struct loop_search {
    const struct board *board;
    bool plain;
    struct step *best;
    bool found;

    int start;
    cell_set earlier_starts;
    nine_set pair;
    cell_set holders;   /* The cells with both digits. */
    cell_set enterable; /* Those of them that could be part of a loop. */
};

/* The state of the walk at one cell. */
struct loop_path {
    cell_set cells, roofs;
    int length;
    uint32_t units[2]; /* Those met by the cells of each colour. */
    bool valid;        /* No unit has two cells of one colour. */
};

static double loop_rating(int length)
{
    return length <= 4 ? 4.5 : length == 6 ? 4.5 + 0.1 : length == 8 ? 4.5 + 0.2 : (4.5 + 0.3) + 0.2;
}

static bool beats_best_loop(const struct loop_search *search, double rating, int type)
{
    const struct step *best = search->best;
    return !search->found || rating < best->rating || (rating == best->rating && type < best->type);
}

struct loop_hint {
    int type;
    cell_set victims;
    nine_set digits;
    int unit, added_tenths;
    bool hidden;
};

static void offer_loop(struct loop_search *search, const struct loop_path *loop, struct loop_hint hint)
{
    double rating = loop_rating(loop->length) + hint.added_tenths * 0.1;
    if (!beats_best_loop(search, rating, hint.type))
        return;
    struct step step = new_step(RATER_UNIQUE_LOOP, rating, loop->cells, search->pair);
    if (!add_eliminations(&step, search->board, hint.victims, hint.digits))
        return;
    step.size = loop->length;
    step.type = hint.type;
    step.hidden = hint.hidden;
    step.unit = hint.type >= 3 ? hint.unit : NONE;
    *search->best = step;
    search->found = true;
}

/* The roof of a loop, as seen from a unit that holds both its cells. */
struct roof {
    int unit;
    nine_set positions, extras, common_extras;
};

static void offer_naked_type_3(struct loop_search *search, const struct loop_path *loop, struct roof roof, int size)
{
    const struct matrices *view = &search->board->views.of[NAKED_VIEW];
    int positions[9], count = 0;
    FOR_EACH_BIT(position, ALL_NINE ^ roof.positions) {
        nine_set digits = view->lines[position][roof.unit];
        if (several_bits(digits) && bit_count(digits | roof.extras) <= size)
            positions[count++] = position;
    }
    FOR_EACH_SUBSET(subset, size - 1, count) {
        nine_set chosen, digits = union_of_chosen(view, roof.unit, positions, subset, &chosen);
        if (bit_count(digits | roof.extras) != size || bit_count(digits | roof.common_extras) != size)
            continue;
        cell_set victims = cells_at(roof.unit, ALL_NINE ^ roof.positions ^ chosen);
        offer_loop(search, loop, (struct loop_hint){3, victims, digits | roof.extras, roof.unit, size - 1, false});
    }
}

static void offer_hidden_type_3(struct loop_search *search, const struct loop_path *loop, struct roof roof, int size)
{
    const struct views *views = &search->board->views;
    nine_set of_pair = 0;
    FOR_EACH_BIT(digit, search->pair)
        of_pair |= positions_of(views, roof.unit, digit) & ~roof.positions;
    if (bit_count(of_pair) >= size)
        return;
    int digits[9], count = 0;
    FOR_EACH_BIT(digit, ALL_NINE ^ search->pair ^ roof.extras)
        if (positions_of(views, roof.unit, digit))
            digits[count++] = digit;
    FOR_EACH_SUBSET(subset, size - 2, count) {
        nine_set chosen,
            positions = of_pair | union_of_chosen(&views->of[HIDDEN_VIEW], roof.unit, digits, subset, &chosen);
        if (bit_count(positions) != size - 1)
            continue;
        nine_set others = ALL_NINE ^ search->pair ^ chosen;
        offer_loop(search, loop,
                   (struct loop_hint){3, cells_at(roof.unit, positions), others, roof.unit, size - 2, true});
    }
}

/* Offers the loop's naked and hidden sets. Sizes start at the number of extras, so the reference misses smaller hidden
 * sets. */
static void offer_type_3(struct loop_search *search, const struct loop_path *loop, nine_set extras)
{
    assert(cell_count(loop->roofs) == 2 && several_bits(extras));
    const struct board *board = search->board;
    int first = first_cell(loop->roofs), second = last_cell(loop->roofs);
    for (int size = bit_count(extras); size <= 4; size++) {
        for (int kind = BOX; kind <= COLUMN; kind++) {
            int unit = shared_unit(loop->roofs, kind);
            if (unit == NONE)
                continue;
            nine_set positions = bit(geometry.position_of[first][kind]) | bit(geometry.position_of[second][kind]);
            struct roof roof = {unit, positions, extras, extras & board->digits[first] & board->digits[second]};
            if (empty_count(board, unit) >= 2 * size)
                offer_naked_type_3(search, loop, roof, size);
            if (empty_count(board, unit) > 2 * size)
                offer_hidden_type_3(search, loop, roof, size);
        }
    }
}

static void offer_type_4(struct loop_search *search, const struct loop_path *loop)
{
    FOR_EACH_BIT(digit, search->pair) {
        for (int kind = BOX; kind <= COLUMN; kind++) {
            int unit = shared_unit(loop->roofs, kind);
            if (unit != NONE && bit_count(positions_of(&search->board->views, unit, digit)) == 2) {
                offer_loop(search, loop, (struct loop_hint){4, loop->roofs, search->pair ^ bit(digit), unit, 0, false});
                return;
            }
        }
    }
}

static void offer_hints_of_loop(struct loop_search *search, const struct loop_path *loop)
{
    assert(loop->length % 2 == 0);
    assert(loop->roofs);
    int roof_count = cell_count(loop->roofs);
    nine_set extras = 0;
    FOR_EACH_CELL(cell, loop->roofs)
        extras |= search->board->digits[cell] ^ search->pair;
    if (roof_count == 1)
        offer_loop(search, loop, (struct loop_hint){.type = 1, .victims = loop->roofs, .digits = search->pair});
    else if (one_bit(extras))
        offer_loop(search, loop, (struct loop_hint){.type = 2, .victims = common_peers(loop->roofs), .digits = extras});
    else if (roof_count == 2)
        offer_type_3(search, loop, extras);
    if (roof_count == 2)
        offer_type_4(search, loop);
}

static inline struct loop_path extend_path(struct loop_path path, int cell, bool is_roof)
{
    const uint8_t *units = geometry.unit_of[cell];
    uint32_t met = bit(units[BOX]) | bit(units[ROW]) | bit(units[COLUMN]);
    path.cells |= only_cell(cell);
    path.roofs |= is_roof ? only_cell(cell) : 0;
    path.valid &= !(path.units[path.length % 2] & met);
    path.units[path.length++ % 2] |= met;
    return path;
}

/* Whether the path could become a new and better loop. Only a loop with three roof cells or more depends on where the
 * walk starts, so no other is new from a later start. */
static inline bool is_promising(const struct loop_search *search, const struct loop_path *path, nine_set extras)
{
    bool is_repeat = path->cells & search->earlier_starts && several_bits(extras) && cell_count(path->roofs) < 3;
    return path->valid && !is_repeat && beats_best_loop(search, loop_rating(path->length + path->length % 2), 1);
}

/* Extends the path in every way, and offers the loops that close. `extras` also keeps those of neighbours that were
 * only considered. That hides some loops from the reference, and so must hide them here. */
static void walk_loops(struct loop_search *search, const struct loop_path *path, int cell, int arrival, nine_set extras)
{
    for (int kind = BOX; kind <= COLUMN; kind++) {
        if (kind == arrival)
            continue;
        cell_set neighbours = geometry.unit_cells[geometry.unit_of[cell][kind]] & search->holders;
        FOR_EACH_CELL(next, neighbours & (~path->cells | only_cell(search->start))) {
            if (next == search->start) {
                if (path->length >= 4 && path->valid && path->units[0] == path->units[1])
                    offer_hints_of_loop(search, path);
                continue;
            }
            nine_set own_extras = search->board->digits[next] ^ search->pair;
            extras |= own_extras;
            if (!has_cell(search->enterable, next) || (own_extras && cell_count(path->roofs) >= 2 && !one_bit(extras)))
                continue;
            struct loop_path longer = extend_path(*path, next, own_extras);
            if (search->plain || is_promising(search, &longer, extras))
                walk_loops(search, &longer, next, kind, extras);
        }
    }
}

/* Those of the cells that have another in each of their three units, as every cell of a loop does. */
static cell_set possible_loop_cells(cell_set cells, int start)
{
    for (cell_set before = 0; cells != before && has_cell(cells, start);) {
        before = cells;
        FOR_EACH_CELL(cell, before) {
            const uint8_t *units = geometry.unit_of[cell];
            cell_set others = cells ^ only_cell(cell);
            bool has_neighbours = !!(others & geometry.unit_cells[units[BOX]]) &
                                  !!(others & geometry.unit_cells[units[ROW]]) &
                                  !!(others & geometry.unit_cells[units[COLUMN]]);
            cells = has_neighbours ? cells : others;
        }
    }
    return cells;
}

static bool find_unique_loop(const struct board *board, bool plain, struct step *step)
{
    struct loop_search search = {.board = board, .plain = plain, .best = step};
    cell_set bivalue = bivalue_cells(board), small = bivalue_and_trivalue_cells(board);
    FOR_EACH_CELL(start, bivalue) {
        search.start = start;
        search.earlier_starts = bivalue & (only_cell(start) - 1);
        search.pair = board->digits[start];
        search.holders =
            board->places[first_bit(search.pair)] & board->places[first_bit(search.pair & (search.pair - 1))];
        /* With one cell of two candidates, a loop has three roof cells or more, and so only one extra. */
        bool is_lone = (search.holders & bivalue) == only_cell(start);
        search.enterable =
            plain ? search.holders : possible_loop_cells(search.holders & (is_lone ? small : board->empty), start);
        if (!has_cell(search.enterable, start))
            continue;
        struct loop_path path = extend_path((struct loop_path){.valid = true}, start, false);
        walk_loops(&search, &path, start, NONE, 0);
    }
    return search.found;
}
