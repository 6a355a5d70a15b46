/* The cells that hold clues, and the ways of reordering rows and columns. */
#pragma once
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "sudoku/api.h"

/* Bit n is the nth cell of a row or a column. */
typedef uint16_t line_cells;

/* The columns are kept as the rows of the transposed pattern, so that one piece of code serves both. */
enum side { ROWS, COLUMNS };

struct pattern {
    line_cells lines[2][9];
};

static const uint8_t ORDERS_OF_THREE[6][3] = {{0, 1, 2}, {0, 2, 1}, {1, 0, 2}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0}};

static inline bool is_clue(char cell)
{
    return cell >= '1' && cell <= '9';
}

static inline bool share_a_house(int cell, int other)
{
    return cell / 9 == other / 9 || cell % 9 == other % 9 || (cell / 27 == other / 27 && cell % 9 / 3 == other % 9 / 3);
}

static inline line_cells clues_in_row(const char puzzle[CELL_COUNT], int row)
{
    typedef uint8_t eight_cells __attribute__((vector_size(8)));
    eight_cells cells;
    memcpy(&cells, puzzle + 9 * row, sizeof cells);
    /* Each byte keeps a bit of its own, and the product adds them all up in the top byte. */
    eight_cells bits = (eight_cells)(cells - '1' < 9) & (eight_cells){1, 2, 4, 8, 16, 32, 64, 128};
    return (uint64_t)bits * 0x0101010101010101 >> 56 | is_clue(puzzle[9 * row + 8]) << 8;
}

static inline struct pattern pattern_of(const char puzzle[CELL_COUNT])
{
    struct pattern pattern = {0};
    for (int row = 0; row < 9; row++) {
        pattern.lines[ROWS][row] = clues_in_row(puzzle, row);
        for (unsigned rest = pattern.lines[ROWS][row]; rest; rest &= rest - 1)
            pattern.lines[COLUMNS][__builtin_ctz(rest)] |= 1 << row;
    }
    return pattern;
}

/* Lists the cells that hold clues, in reading order, and returns how many there are. */
static inline int list_clues(const char puzzle[CELL_COUNT], uint8_t cells[CELL_COUNT])
{
    int count = 0;
    for (int cell = 0; cell < CELL_COUNT; cell++) {
        cells[count] = cell;
        count += is_clue(puzzle[cell]);
    }
    return count;
}
