/* What Python may call of the sudoku core. Every function is thread-safe and allocates nothing.
 * A puzzle is 81 bytes in reading order: '1' to '9' are clues, and any other byte is an empty cell. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

#define CELL_COUNT 81

struct sudoku_facts {
    char solution[CELL_COUNT]; /* All '.' unless there is exactly one. */
    uint8_t solutions;         /* 0, 1, or 2 for several. */
    bool minimal;
    int8_t removable;          /* The first clue that a valid puzzle can do without, or -1. */
    bool singles_only;
    uint8_t clues, symmetry, best_symmetry;
};

void sudoku_check(const char *puzzle, struct sudoku_facts *facts);

/* The isomorph that comes first in dictionary order, with '.' for empty. */
void sudoku_minlex(const char *puzzle, char *minlex);

/* The same for the pattern, with '1' for every clue. */
void sudoku_minlex_pattern(const char *puzzle, char *minlex);

/* Finds the valid, minimal puzzles in which the clues in `cells` (ascending), and one clue in a later cell, all have
 * other digits. Returns how many there are, and writes the first `capacity` of them to `found`. */
int sudoku_relabel(const char *puzzle, const uint8_t *cells, int cell_count, char *found, int capacity);

struct sudoku_deal_ranges {
    int min_clues, max_clues, min_symmetry, max_symmetry;
};

/* One try, of a few milliseconds, at a valid, minimal, singles-only puzzle on a new pattern of maximal symmetry. */
bool sudoku_try_deal(uint64_t seed, struct sudoku_deal_ranges ranges, char *deal);
