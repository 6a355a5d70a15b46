/* A puzzle part of the way to its solution. Symbols count from 0 here. */
#pragma once
#include <stddef.h>

#include "groups/sets.h"

struct group_board {
    struct groups_puzzle puzzle;
    int *first_link, *links; /* A cell's groups are links[first_link[cell]] up to the next cell's first. */
    int cell_words;
    small_set *peers;        /* For each cell, the set of other cells that share a group with it. */

    small_set *candidates;   /* A filled cell keeps its symbol as its one candidate. */
    uint8_t *values;
    int open_count;
    uint8_t *exhausted;         /* For each group, a bit for each kind of step that it has been searched for in vain. */
    struct groups_trace *trace;
};

/* A board with nothing on it yet. False if memory is short. */
bool groups_open_board(struct group_board *board, const struct groups_puzzle *puzzle, struct groups_trace *trace);
void groups_close_board(struct group_board *board);

/* Places the givens, but for the one in `spared_cell` if that is not -1. */
void groups_place_givens(struct group_board *board, int spared_cell);
void groups_record(struct group_board *board, struct groups_step step);
void groups_apply(struct group_board *board, struct groups_step step);

static inline const uint16_t *cells_of(const struct group_board *board, int group)
{
    return board->puzzle.members + group * board->puzzle.symbols;
}

static inline small_set *peers_of(const struct group_board *board, int cell)
{
    return board->peers + (size_t)cell * board->cell_words;
}

/* Where in a group any of the symbols can go. */
small_set groups_places(const struct group_board *board, int group, small_set symbols);

/* Writes the cells that still have the symbol as a candidate and see all of those places. False if there are none. */
bool groups_seeing_all(const struct group_board *board, int group, small_set places, int symbol, small_set *cells);
