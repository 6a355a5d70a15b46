/* The complete search: what deduction leaves open becomes an exact cover problem.
 * Clause learning cannot count, so the counting arguments that it would take ages over are made for it: within a group
 * by deduction, across groups by cliques, and between symbols that no given tells apart by putting them in order. */
#include <stdlib.h>

#include "groups/cliques.h"
#include "groups/cover.h"
#include "groups/deduce.h"
#include "groups/matching.h"

#define CONFLICTS_BEFORE_CLIQUES (10 * RESTART_UNIT)

struct search {
    struct group_board board;
    struct cover cover;
    struct groups_limit limit;
    small_set unused_symbols;
    bool knows_cliques;
    int first_variable[GROUPS_MAX_CELLS]; /* An open cell has a variable for each of its candidates, in order. */
};

static int variable_for(const struct search *search, int cell, int symbol)
{
    return search->first_variable[cell] + size_of(search->board.candidates[cell] & (only(symbol) - 1));
}

/* Lists the variables that put the symbol in one of the cells, and counts them. */
static int variables_among(const struct search *search, const uint16_t *cells, int count, int symbol, int *variables)
{
    int found = 0;
    for (const uint16_t *cell = cells; cell < cells + count; cell++)
        if (!search->board.values[*cell] && search->board.candidates[*cell] & only(symbol))
            variables[found++] = variable_for(search, *cell, symbol);
    return found;
}

static void encode(struct search *search)
{
    const struct group_board *board = &search->board;
    int variables[GROUPS_MAX_SYMBOLS], total = 0, symbols = board->puzzle.symbols;
    for (int cell = 0; cell < board->puzzle.cell_count; cell++) {
        search->first_variable[cell] = total;
        total += board->values[cell] ? 0 : size_of(board->candidates[cell]);
    }
    cover_start(&search->cover, total);
    for (int cell = 0; cell < board->puzzle.cell_count; cell++) {
        int count = 0;
        FOR_EACH_IN(symbol, board->values[cell] ? 0 : board->candidates[cell])
            variables[count++] = variable_for(search, cell, symbol);
        if (count)
            cover_add_choice(&search->cover, variables, count);
    }
    for (int group = 0; group < board->puzzle.group_count; group++) {
        for (int symbol = 0; symbol < symbols; symbol++) {
            int count = variables_among(search, cells_of(board, group), symbols, symbol, variables);
            if (count)
                cover_add_choice(&search->cover, variables, count);
        }
    }
}

/* Requires the first group to have the symbols that are never given in order, since they can swap places in any
 * solution. Deduction treats them alike, so they all have the same places. */
static void order_unused_symbols(struct search *search)
{
    int earlier[GROUPS_MAX_SYMBOLS], later[GROUPS_MAX_SYMBOLS], clause[GROUPS_MAX_SYMBOLS];
    int size = search->board.puzzle.symbols;
    const uint16_t *cells = cells_of(&search->board, 0);
    for (small_set rest = search->unused_symbols; has_several(rest); rest &= rest - 1) {
        int count = variables_among(search, cells, size, first_of(rest), earlier);
        variables_among(search, cells, size, first_of(rest & (rest - 1)), later);
        for (int place = 0; place < count; place++) {
            clause[place] = is_false(later[place]);
            cover_add_clause(&search->cover, clause, place + 1);
            clause[place] = is_true(earlier[place]);
        }
    }
}

/* Adds what a clique implies. Its cells need different symbols, and if they have just enough between them, each of
 * those is used. */
static void count_clique(void *context, const uint16_t *cells, int count)
{
    struct search *search = context;
    struct matching matching = {.taken = 0};
    small_set symbols = 0;
    for (int index = 0; index < count; index++) {
        symbols |= matching.options[index] = search->board.candidates[cells[index]];
        if (!augment(&matching, index, &(small_set){0})) {
            search->cover.is_refuted = true;
            return;
        }
    }
    FOR_EACH_IN(symbol, size_of(symbols) == count ? symbols : 0) {
        int clause[GROUPS_MAX_SYMBOLS], size = variables_among(search, cells, count, symbol, clause);
        for (int index = 0; index < size; index++)
            clause[index] = is_true(clause[index]);
        cover_add_clause(&search->cover, clause, size);
    }
}

static enum cover_outcome find_solution(struct search *search)
{
    if (!search->knows_cliques) {
        enum cover_outcome outcome = cover_solve(&search->cover, search->limit, CONFLICTS_BEFORE_CLIQUES);
        if (outcome != COVER_UNDECIDED)
            return outcome;
        groups_visit_cliques(&search->board, search->limit, count_clique, search);
        search->knows_cliques = true;
    }
    return cover_solve(&search->cover, search->limit, INT64_MAX);
}

static void write_solution(const struct search *search, uint8_t *solution)
{
    for (int cell = 0; cell < search->board.puzzle.cell_count; cell++) {
        solution[cell] = search->board.values[cell];
        FOR_EACH_IN(symbol, solution[cell] ? 0 : search->board.candidates[cell])
            if (search->cover.truth[is_true(variable_for(search, cell, symbol))] > 0)
                solution[cell] = symbol + 1;
    }
}

static void write_swapped(const struct search *search, const uint8_t *solution, uint8_t *swapped)
{
    small_set unused = search->unused_symbols;
    int one = first_of(unused) + 1, other = first_of(unused & (unused - 1)) + 1;
    for (int cell = 0; cell < search->board.puzzle.cell_count; cell++)
        swapped[cell] = solution[cell] == one ? other : solution[cell] == other ? one : solution[cell];
}

/* Deduces, and then searches for two solutions; for one only, if `solutions` is NULL. */
static enum groups_outcome explore(struct search *search, uint8_t *solutions)
{
    enum groups_outcome deduced = groups_advance(&search->board, search->limit, GROUPS_LOCKED_CANDIDATES, false);
    if (deduced == GROUPS_SOLVED && solutions)
        write_solution(search, solutions);
    if (deduced != GROUPS_STALLED)
        return deduced;

    bool can_swap = has_several(search->unused_symbols) && search->board.puzzle.group_count;
    encode(search);
    if (can_swap)
        order_unused_symbols(search);
    enum cover_outcome first = find_solution(search);
    if (first != COVER_FOUND)
        return first == COVER_NONE ? GROUPS_BROKEN : GROUPS_CUT_SHORT;
    if (!solutions)
        return GROUPS_SOLVED;

    uint8_t *other_solution = solutions + search->board.puzzle.cell_count;
    write_solution(search, solutions);
    if (can_swap) {
        write_swapped(search, solutions, other_solution);
        return GROUPS_AMBIGUOUS;
    }
    cover_exclude_solution(&search->cover);
    enum cover_outcome second = find_solution(search);
    if (second != COVER_FOUND)
        return second == COVER_NONE ? GROUPS_SOLVED : GROUPS_CUT_SHORT;
    write_solution(search, other_solution);
    return GROUPS_AMBIGUOUS;
}

static enum groups_outcome explore_or_run_out_of_memory(struct search *search, uint8_t *solutions)
{
    if (setjmp(search->cover.out_of_memory))
        return GROUPS_NO_MEMORY;
    return explore(search, solutions);
}

static enum groups_outcome run_search(const struct groups_puzzle *puzzle, struct groups_limit limit, int changed_cell,
                                      uint8_t *solutions)
{
    enum groups_outcome outcome = GROUPS_NO_MEMORY;
    struct search *search = calloc(1, sizeof *search);
    if (search && groups_open_board(&search->board, puzzle, NULL)) {
        search->limit = limit;
        search->unused_symbols = all_below(puzzle->symbols);
        for (int cell = 0; cell < puzzle->cell_count; cell++)
            if (puzzle->givens[cell])
                search->unused_symbols &= ~only(puzzle->givens[cell] - 1);
        if (changed_cell >= 0)
            search->board.candidates[changed_cell] ^= only(puzzle->givens[changed_cell] - 1);
        groups_place_givens(&search->board, changed_cell);
        outcome = explore_or_run_out_of_memory(search, solutions);
        cover_free(&search->cover);
        groups_close_board(&search->board);
    }
    free(search);
    return outcome;
}

enum groups_outcome groups_search(const struct groups_puzzle *puzzle, struct groups_limit limit, uint8_t *solutions)
{
    return run_search(puzzle, limit, -1, solutions);
}

enum groups_outcome groups_search_other(const struct groups_puzzle *puzzle, struct groups_limit limit, int cell)
{
    return run_search(puzzle, limit, cell, NULL);
}
