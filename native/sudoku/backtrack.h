/* The search, and with it the whole kernel for one width of vector. The file that includes this one names it KERNEL. */
#pragma once
#include "sudoku/deduce.h"
#include "sudoku/kernel.h"

#define DEAD_ENDS_BEFORE_WEIGHTING 500

WIDE_INLINE bands places_of(const struct wide_grid *grid, int digit)
{
    return ((const bands *)grid->vectors)[digit];
}

WIDE_INLINE unsigned digits_at(const struct wide_grid *grid, int band, int bit)
{
    unsigned digits = 0;
    for (int digit = 0; digit < 9; digit++)
        digits |= (places_of(grid, digit)[band] >> bit & 1) << digit;
    return digits;
}

/* A spot is kept below a score, so that one maximum finds both. */
#define SPOT_BITS 7

/* The cell that sees the most other cells of `choices`: a guess there sets off the longest chain of singles. */
WIDE_INLINE int best_connected(bands choices)
{
    int best = 0;
    for (int half = 0; half < 2; half++) {
        for (uint64_t rest = ((band_halves)choices)[half]; rest; rest &= rest - 1) {
            int spot = 64 * half + __builtin_ctzll(rest);
            int score = count_cells(sudoku_houses[spot] & choices) << SPOT_BITS | spot;
            best = score > best ? score : best;
        }
    }
    return best % (1 << SPOT_BITS);
}

/* The cell where guesses have failed most often, for its number of candidates. A sparse grid can hide a small
 * contradiction below millions of harmless guesses, and guessing there first brings it to the top. */
TARGET static int most_failing(const struct wide_grid *grid, bands undecided, const struct solution_search *search)
{
    uint64_t best = 0;
    for (int band = 0; band < 3; band++) {
        for (uint32_t rest = undecided[band]; rest; rest &= rest - 1) {
            int bit = __builtin_ctz(rest), choices = __builtin_popcount(digits_at(grid, band, bit));
            uint64_t failures = search->failures[cell_at(band, bit)] + 1;
            uint64_t score = failures * 1024 / (choices * choices) << SPOT_BITS | (32 * band + bit);
            best = score > best ? score : best;
        }
    }
    return best % (1 << SPOT_BITS);
}

WIDE_INLINE int spot_to_guess(const struct wide_grid *grid, const struct solution_search *search)
{
    struct candidate_counts counts = count_candidates(grid);
    bands undecided = first_digit(counts.twice), pairs = undecided & ~first_digit(counts.thrice);
    if (search->dead_ends > DEAD_ENDS_BEFORE_WEIGHTING)
        return most_failing(grid, undecided, search);
    return best_connected(any_cell(pairs) ? pairs : undecided);
}

TARGET static void write_solution(const struct wide_grid *grid, char solution[CELL_COUNT])
{
    for (int digit = 0; digit < 9; digit++) {
        for (int band = 0; band < 3; band++) {
            uint32_t rest = places_of(grid, digit)[band];
            for (int row = 0; row < 3; row++, rest &= rest - 1)
                solution[cell_at(band, __builtin_ctz(rest))] = (char)('1' + digit);
        }
    }
}

TARGET static void solve(const struct candidates *start, struct solution_search *search)
{
    /* A guess decides a cell, so no more than 81 can be open. Each entry is the grid without one guess. */
    struct wide_grid untried[CELL_COUNT + 1], grid;
    uint8_t guessed[CELL_COUNT];
    memcpy(&grid, start, sizeof grid);
    for (int open = 0, last_guess = 0;;) {
        enum progress progress = deduce(&grid);
        if (progress == STALLED) {
            struct wide_grid *other = &untried[open];
            *other = grid;
            int spot = spot_to_guess(&grid, search), band = spot / 32, bit = spot % 32;
            guessed[open++] = last_guess = cell_at(band, bit);
            unsigned digits = digits_at(other, band, bit);
            unsigned guided = search->guide ? digits & 1 << (search->guide[last_guess] - '1') : 0;
            uint32_t guess = __builtin_ctz(guided ? guided : digits);
            bands one = only_spot(spot);
            wide cell = SHUFFLED(one, FIRST_DIGIT);
            for (int vector = 0; vector < VECTOR_COUNT; vector++) {
                wide is_guess = (wide)(digit_numbers(vector) == guess);
                other->vectors[vector] = grid.vectors[vector] & ~(cell & is_guess);
                grid.vectors[vector] &= ~cell | is_guess;
            }
            continue;
        }
        if (progress == CONTRADICTION) {
            search->dead_ends++;
            search->failures[last_guess]++;
        } else if (search->found++ == 0 && search->solution) {
            untried[open] = grid;
            write_solution(&untried[open], search->solution);
        }
        if (!open || search->found >= search->limit)
            return;
        grid = untried[--open];
        last_guess = guessed[open];
    }
}

TARGET static bool narrow(struct candidates *candidates)
{
    struct wide_grid grid;
    memcpy(&grid, candidates, sizeof grid);
    enum progress progress = deduce(&grid);
    memcpy(candidates, &grid, sizeof grid);
    return progress != CONTRADICTION;
}

const struct kernel KERNEL = {.narrow = narrow, .solve = solve};
