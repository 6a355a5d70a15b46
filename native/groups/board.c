#include "groups/board.h"

#include <stdlib.h>
#include <string.h>

static void link_groups(struct group_board *board)
{
    int symbols = board->puzzle.symbols, link_count = board->puzzle.group_count * symbols;
    for (int link = 0; link < link_count; link++)
        board->first_link[board->puzzle.members[link]]++;
    for (int cell = 0; cell < board->puzzle.cell_count; cell++)
        board->first_link[cell + 1] += board->first_link[cell];
    for (int link = link_count - 1; link >= 0; link--) {
        int cell = board->puzzle.members[link], group = link / symbols;
        board->links[--board->first_link[cell]] = group;
        for (int place = 0; place < symbols; place++)
            add_cell(peers_of(board, cell), cells_of(board, group)[place]);
        drop_cell(peers_of(board, cell), cell);
    }
}

bool groups_open_board(struct group_board *board, const struct groups_puzzle *puzzle, struct groups_trace *trace)
{
    size_t cells = puzzle->cell_count, groups = puzzle->group_count, words = (cells + 63) / 64;
    *board = (struct group_board){
        .puzzle = *puzzle,
        .first_link = calloc(cells + 1, sizeof(int)),
        .links = calloc(groups * puzzle->symbols + 1, sizeof(int)),
        .cell_words = (int)words,
        .peers = calloc(cells * words, sizeof(small_set)),
        .candidates = calloc(cells, sizeof(small_set)),
        .values = calloc(cells, 1),
        .open_count = puzzle->cell_count,
        .exhausted = calloc(groups + 1, 1),
        .trace = trace,
    };
    if (!(board->first_link && board->links && board->peers && board->candidates && board->values &&
          board->exhausted)) {
        groups_close_board(board);
        return false;
    }
    link_groups(board);
    for (size_t cell = 0; cell < cells; cell++)
        board->candidates[cell] = all_below(puzzle->symbols);
    if (trace) {
        trace->step_count = 0;
        memset(trace->removed_by, -1, cells * puzzle->symbols * sizeof(int));
    }
    return true;
}

void groups_close_board(struct group_board *board)
{
    free(board->first_link);
    free(board->links);
    free(board->peers);
    free(board->candidates);
    free(board->values);
    free(board->exhausted);
}

small_set groups_places(const struct group_board *board, int group, small_set symbols)
{
    small_set places = 0;
    for (int place = 0; place < board->puzzle.symbols; place++)
        if (board->candidates[cells_of(board, group)[place]] & symbols)
            places |= only(place);
    return places;
}

bool groups_seeing_all(const struct group_board *board, int group, small_set places, int symbol, small_set *cells)
{
    bool found = false;
    for (int word = 0; word < board->cell_words; word++) {
        cells[word] = ~(small_set)0;
        FOR_EACH_IN(place, places)
            if (!(cells[word] &= peers_of(board, cells_of(board, group)[place])[word]))
                break;
        FOR_EACH_IN(bit, cells[word])
            if (!(board->candidates[word * 64 + bit] & only(symbol)))
                cells[word] ^= only(bit);
        found |= cells[word] != 0;
    }
    return found;
}

/* Removes candidates from a cell. The trace names the step that was recorded last as the cause. */
static void rule_out(struct group_board *board, int cell, small_set symbols)
{
    if (!(symbols &= board->candidates[cell]))
        return;
    board->candidates[cell] ^= symbols;
    for (int link = board->first_link[cell]; link < board->first_link[cell + 1]; link++)
        board->exhausted[board->links[link]] = 0;
    if (board->trace)
        FOR_EACH_IN(symbol, symbols)
            board->trace->removed_by[cell * board->puzzle.symbols + symbol] = board->trace->step_count - 1;
}

static void rule_out_of_all(struct group_board *board, const small_set *cells, small_set symbols)
{
    for (int word = 0; word < board->cell_words; word++)
        FOR_EACH_IN(bit, cells[word])
            rule_out(board, word * 64 + bit, symbols);
}

void groups_record(struct group_board *board, struct groups_step step)
{
    if (board->trace)
        board->trace->steps[board->trace->step_count++] = step;
}

void groups_apply(struct group_board *board, struct groups_step step)
{
    groups_record(board, step);
    if (step.kind == GROUPS_HIDDEN_SUBSET) {
        FOR_EACH_IN(place, step.places)
            rule_out(board, cells_of(board, step.group)[place], ~step.symbols);
    } else if (step.kind == GROUPS_LOCKED_CANDIDATES) {
        small_set cells[MAX_CELL_WORDS];
        groups_seeing_all(board, step.group, step.places, first_of(step.symbols), cells);
        rule_out_of_all(board, cells, step.symbols);
    } else {
        board->values[step.cell] = first_of(step.symbols) + 1;
        board->open_count--;
        rule_out(board, step.cell, ~step.symbols);
        rule_out_of_all(board, peers_of(board, step.cell), step.symbols);
    }
}

void groups_place_givens(struct group_board *board, int spared_cell)
{
    for (int cell = 0; cell < board->puzzle.cell_count; cell++) {
        int value = board->puzzle.givens[cell];
        if (value && cell != spared_cell)
            groups_apply(board, (struct groups_step){GROUPS_GIVEN, cell, -1, only(value - 1), 0});
    }
}
