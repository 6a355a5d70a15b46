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

/* ---- Searching a pattern ---- */

/* The isomorphism classes met so far. A new one takes the slot of an older one, so the memory never grows. */
struct sudoku_memory {
    uint32_t *slots; /* Zeros at first. */
    uint32_t slot_count;
};

/* Some ways of changing the digits of a puzzle's clues. */
struct sudoku_move {
    const char *puzzle;
    const uint8_t *choices; /* `choice_count` lists of `changes` cells. In each, every cell gets another digit. */
    int changes, choice_count;
    int spare_limit;              /* How many clues of a neighbour may be removable; 0 asks for minimal puzzles. */
    bool measures_resistance;
    struct sudoku_memory ignored; /* It is only read, and may have no slots. */
};

struct sudoku_neighbour {
    uint64_t fingerprint; /* A hash of the minlex form. */
    uint16_t resistance;  /* If measured, a quick guess at how hard it is: 0 below about ER 9. */
    uint8_t spare_clues;
    char cells[CELL_COUNT];
};

/* Finds the valid puzzles that a move leads to. Returns how many there are, and writes the first `capacity`. */
int sudoku_relabel(const struct sudoku_move *move, struct sudoku_neighbour *found, int capacity);

/* Remembers the neighbours, moves those that were new to the front, and returns how many they are. */
int sudoku_keep_new(struct sudoku_memory memory, struct sudoku_neighbour *found, int count);

/* One try, of a few milliseconds, at giving a pattern's clues digits that make it valid. It aims at a minimal,
 * singles-only puzzle, but may end with less, even an invalid one. */
void sudoku_fill_pattern(uint64_t seed, char *pattern);

struct sudoku_deal_ranges {
    int min_clues, max_clues, min_symmetry, max_symmetry;
};

/* One try at a random pattern of maximal symmetry, with '1' for every clue. */
bool sudoku_draw_pattern(uint64_t seed, struct sudoku_deal_ranges ranges, char *pattern);
