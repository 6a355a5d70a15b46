#include "groups/deduce.h"

#include "groups/limit.h"
#include "groups/matching.h"

typedef bool group_technique(const struct group_board *board, int group, struct groups_step *step);

static bool find_empty_cell(const struct group_board *board, struct groups_step *step)
{
    for (int cell = 0; cell < board->puzzle.cell_count; cell++) {
        if (!board->candidates[cell]) {
            *step = (struct groups_step){GROUPS_EMPTY_CELL, cell, -1, 0, 0};
            return true;
        }
    }
    return false;
}

static bool find_symbol_without_place(const struct group_board *board, int group, struct groups_step *step)
{
    small_set missing = all_below(board->puzzle.symbols);
    for (int place = 0; place < board->puzzle.symbols; place++)
        missing &= ~board->candidates[cells_of(board, group)[place]];
    if (missing)
        *step = (struct groups_step){GROUPS_TOO_FEW_PLACES, -1, group, only(first_of(missing)), 0};
    return missing;
}

static bool find_naked_single(const struct group_board *board, int first_cell, struct groups_step *step)
{
    for (int cell = first_cell; cell < board->puzzle.cell_count; cell++) {
        if (!board->values[cell] && !has_several(board->candidates[cell])) {
            *step = (struct groups_step){GROUPS_NAKED_SINGLE, cell, -1, board->candidates[cell], 0};
            return true;
        }
    }
    return false;
}

/* The symbols that a group still lacks and has one place for. */
static small_set hidden_singles_of(const struct group_board *board, int group)
{
    small_set once = 0, twice = 0;
    for (int place = 0; place < board->puzzle.symbols; place++) {
        int cell = cells_of(board, group)[place];
        small_set candidates = board->values[cell] ? 0 : board->candidates[cell];
        twice |= once & candidates;
        once |= candidates;
    }
    return once & ~twice;
}

static struct groups_step hidden_single(const struct group_board *board, int group, int symbol)
{
    small_set places = groups_places(board, group, only(symbol));
    int cell = cells_of(board, group)[first_of(places)];
    return (struct groups_step){GROUPS_HIDDEN_SINGLE, cell, group, only(symbol), places};
}

static bool find_hidden_single(const struct group_board *board, int group, struct groups_step *step)
{
    small_set lone = hidden_singles_of(board, group);
    if (lone)
        *step = hidden_single(board, group, first_of(lone));
    return lone;
}

/* The group's smallest hidden subset that removes a candidate, of any size, without trying the subsets one by one.
 * Match each symbol to a place of its own. A hidden subset is then a set of places whose symbols fit nowhere else, and
 * the smallest that includes some place is all that can be reached from there. */
static bool find_hidden_subset(const struct group_board *board, int group, struct groups_step *step)
{
    int size = board->puzzle.symbols;
    struct matching matching = {.taken = 0};
    for (int place = 0; place < size; place++)
        FOR_EACH_IN(symbol, board->candidates[cells_of(board, group)[place]])
            matching.options[symbol] |= only(place);
    for (int symbol = 0; symbol < size; symbol++) {
        small_set tried = 0;
        if (!augment(&matching, symbol, &tried)) {
            small_set too_many = holders_of(&matching, tried) | only(symbol);
            *step = (struct groups_step){GROUPS_TOO_FEW_PLACES, -1, group, too_many, tried};
            return true;
        }
    }

    int smallest = size;
    for (int start = 0; start < size; start++) {
        small_set places = only(start), symbols = 0;
        for (small_set visited = 0; places != visited;) {
            int place = first_of(places & ~visited);
            visited |= only(place);
            symbols |= only(matching.holder[place]);
            places |= matching.options[matching.holder[place]];
        }
        if (size_of(places) < smallest && board->candidates[cells_of(board, group)[start]] & ~symbols) {
            smallest = size_of(places);
            *step = (struct groups_step){GROUPS_HIDDEN_SUBSET, -1, group, symbols, places};
        }
    }
    return smallest < size;
}

/* Pointing and claiming, and their like in any layout: the cells that are seen need not be in one group. */
static bool find_locked_candidates(const struct group_board *board, int group, struct groups_step *step)
{
    small_set seeing[MAX_CELL_WORDS];
    for (int symbol = 0; symbol < board->puzzle.symbols; symbol++) {
        small_set places = groups_places(board, group, only(symbol));
        if (has_several(places) && groups_seeing_all(board, group, places, symbol, seeing)) {
            *step = (struct groups_step){GROUPS_LOCKED_CANDIDATES, -1, group, only(symbol), places};
            return true;
        }
    }
    return false;
}

/* The step with the fewest symbols in any group. A group that has none is left alone until it loses a candidate. */
static bool find_in_groups(struct group_board *board, enum groups_step_kind kind, group_technique *find,
                           struct groups_step *step)
{
    int fewest = GROUPS_MAX_SYMBOLS + 1, least_possible = kind == GROUPS_HIDDEN_SUBSET ? 2 : 1;
    for (int group = 0; group < board->puzzle.group_count && fewest > least_possible; group++) {
        struct groups_step found;
        if (board->exhausted[group] & only(kind))
            continue;
        if (!find(board, group, &found)) {
            board->exhausted[group] |= only(kind);
        } else if (size_of(found.symbols) < fewest) {
            fewest = size_of(found.symbols);
            *step = found;
        }
    }
    return fewest <= GROUPS_MAX_SYMBOLS;
}

static bool find_step(struct group_board *board, enum groups_step_kind hardest, struct groups_step *step)
{
    static group_technique *const techniques[] = {
        [GROUPS_HIDDEN_SINGLE] = find_hidden_single,
        [GROUPS_HIDDEN_SUBSET] = find_hidden_subset,
        [GROUPS_LOCKED_CANDIDATES] = find_locked_candidates,
    };
    if (find_empty_cell(board, step) || find_in_groups(board, GROUPS_TOO_FEW_PLACES, find_symbol_without_place, step) ||
        find_naked_single(board, 0, step))
        return true;
    for (enum groups_step_kind kind = GROUPS_HIDDEN_SINGLE; kind <= hardest && board->open_count; kind++)
        if (find_in_groups(board, kind, techniques[kind], step))
            return true;
    return false;
}

static void record_singles(struct group_board *board, enum groups_step_kind hardest)
{
    for (struct groups_step step = {.cell = -1}; find_naked_single(board, step.cell + 1, &step);)
        groups_record(board, step);
    for (int group = 0; hardest >= GROUPS_HIDDEN_SINGLE && group < board->puzzle.group_count; group++)
        FOR_EACH_IN(symbol, hidden_singles_of(board, group))
            groups_record(board, hidden_single(board, group, symbol));
}

enum groups_outcome groups_advance(struct group_board *board, struct groups_limit limit, enum groups_step_kind hardest,
                                   bool next_only)
{
    for (struct groups_step step; find_step(board, hardest, &step); groups_apply(board, step)) {
        if (step.kind >= GROUPS_EMPTY_CELL) {
            groups_record(board, step);
            return GROUPS_BROKEN;
        }
        if (next_only && step.kind <= GROUPS_HIDDEN_SINGLE) {
            record_singles(board, hardest);
            break;
        }
        if (is_reached(limit))
            return GROUPS_CUT_SHORT;
    }
    return board->open_count ? GROUPS_STALLED : GROUPS_SOLVED;
}

/* A step fills a cell, removes a candidate, is one of a group's singles, or is the contradiction at the end. */
int groups_trace_capacity(const struct groups_puzzle *puzzle)
{
    return puzzle->cell_count + (puzzle->cell_count + puzzle->group_count) * puzzle->symbols + 1;
}

enum groups_outcome groups_deduce(const struct groups_puzzle *puzzle, struct groups_limit limit,
                                  enum groups_step_kind hardest, bool next_only, struct groups_trace *trace)
{
    struct group_board board;
    if (!groups_open_board(&board, puzzle, trace))
        return GROUPS_NO_MEMORY;
    groups_place_givens(&board, -1);
    enum groups_outcome outcome = groups_advance(&board, limit, hardest, next_only);
    groups_close_board(&board);
    return outcome;
}
