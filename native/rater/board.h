/* The candidates of a grid, kept in several shapes at once so that each technique reads the one that suits it. */
#pragma once
#include <string.h>

#include "geometry.h"
#include "vectors.h"

/* Up to 32 matrices of 9 by 9 bits, side by side: lines[line][lane] is one line of the matrix in that lane. A single
 * is a line with one bit, and a locked set is n lines that cover n bits, so one vector scan searches every lane.
 *
 *   view     lane                                 line        bits
 *   hidden   unit                                 digit       positions
 *   naked    unit                                 position    digits
 *   fish     digit, for columns; 9 + digit, rows  column/row  positions */
enum view { HIDDEN_VIEW, NAKED_VIEW, FISH_VIEW };
enum { LANES = 32, ROW_FISH = 9 };

_Static_assert((int)UNITS <= LANES && LANES % SHORT_LANES == 0,
               "every unit has a lane, and the lanes fill whole vectors");

struct matrices {
    VECTOR_ALIGNED uint16_t lines[9][LANES];
};

struct views {
    struct matrices of[3];
};

struct board {
    struct views views;
    VECTOR_ALIGNED uint16_t empty_positions[LANES]; /* By unit. */
    cell_set places[9];
    cell_set empty;
    uint16_t digits[CELLS];
    uint8_t placed[9];
};

static inline short_vector line_vector(const struct matrices *view, int line, int first_lane)
{
    return *(const short_vector *)&view->lines[line][first_lane];
}

static inline int lane_count(enum view view) { return view == FISH_VIEW ? 2 * ROW_FISH : UNITS; }

/* The union of some lines of one matrix, chosen by their index in `lines`. `named` receives the lines themselves. */
static inline nine_set union_of_chosen(const struct matrices *view, int lane, const int *lines, unsigned chosen,
                                       nine_set *named)
{
    nine_set covered = *named = 0;
    FOR_EACH_BIT(i, chosen) {
        covered |= view->lines[lines[i]][lane];
        *named |= bit(lines[i]);
    }
    return covered;
}

static inline nine_set positions_of(const struct views *views, int unit, int digit)
{
    return views->of[HIDDEN_VIEW].lines[digit][unit];
}

static inline int empty_count(const struct board *board, int unit) { return bit_count(board->empty_positions[unit]); }

static inline void toggle_in_views(struct views *views, int cell, int digit)
{
    const uint8_t *units = geometry.unit_of[cell], *positions = geometry.position_of[cell];
    int column = positions[ROW], row = positions[COLUMN];
    for (int kind = BOX; kind <= COLUMN; kind++) {
        views->of[HIDDEN_VIEW].lines[digit][units[kind]] ^= bit(positions[kind]);
        views->of[NAKED_VIEW].lines[positions[kind]][units[kind]] ^= bit(digit);
    }
    views->of[FISH_VIEW].lines[column][digit] ^= bit(row);
    views->of[FISH_VIEW].lines[row][ROW_FISH + digit] ^= bit(column);
}

static inline void toggle_candidate(struct board *board, int cell, int digit)
{
    toggle_in_views(&board->views, cell, digit);
    board->digits[cell] ^= bit(digit);
    board->places[digit] ^= only_cell(cell);
}

static void eliminate(struct board *board, cell_set cells, int digit)
{
    FOR_EACH_CELL(cell, cells & board->places[digit])
        toggle_candidate(board, cell, digit);
}

static inline void toggle_empty(struct board *board, int cell)
{
    board->empty ^= only_cell(cell);
    for (int kind = BOX; kind <= COLUMN; kind++)
        board->empty_positions[geometry.unit_of[cell][kind]] ^= bit(geometry.position_of[cell][kind]);
}

static void place(struct board *board, int cell, int digit)
{
    assert(has_cell(board->empty, cell) && board->digits[cell] & bit(digit));
    FOR_EACH_BIT(candidate, board->digits[cell])
        toggle_candidate(board, cell, candidate);
    eliminate(board, geometry.peers[cell], digit);
    toggle_empty(board, cell);
    board->placed[digit]++;
}

/* Sets up the board from a puzzle. False if two clues clash. */
static bool load_board(struct board *board, const char *puzzle)
{
    cell_set seen[9] = {0};
    memset(board, 0, sizeof *board);
    for (int cell = 0; cell < CELLS; cell++) {
        unsigned digit = puzzle[cell] - '1';
        if (digit >= 9) {
            toggle_empty(board, cell);
            continue;
        }
        if (has_cell(seen[digit], cell))
            return false;
        seen[digit] |= geometry.peers[cell];
        board->placed[digit]++;
    }
    for (int digit = 0; digit < 9; digit++)
        FOR_EACH_CELL(cell, board->empty & ~seen[digit])
            toggle_candidate(board, cell, digit);
    return true;
}

/* The cells with from two up to so many candidates. */
static cell_set cells_with_at_most(const struct board *board, int candidates)
{
    assert(candidates == 2 || candidates == 3);
    cell_set more_than[4] = {0};
    for (int digit = 0; digit < 9; digit++) {
        for (int count = 3; count > 0; count--)
            more_than[count] |= more_than[count - 1] & board->places[digit];
        more_than[0] |= board->places[digit];
    }
    return more_than[1] & ~more_than[candidates];
}

static inline cell_set bivalue_cells(const struct board *board) { return cells_with_at_most(board, 2); }
static inline cell_set bivalue_and_trivalue_cells(const struct board *board) { return cells_with_at_most(board, 3); }
