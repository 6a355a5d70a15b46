/* Singles, pointing and claiming, for all digits at once, with no branch and no table.
 *
 * A vector holds the bands of 1, 2 or 4 digits side by side. The file that includes this one sets VECTOR_DIGITS, and
 * sets TARGET to the instructions that it may use. */
#pragma once
#include "sudoku/candidates.h"

typedef uint32_t wide __attribute__((vector_size(16 * VECTOR_DIGITS), may_alias));

#define VECTOR_COUNT ((9 + VECTOR_DIGITS - 1) / VECTOR_DIGITS)
#define WIDE_INLINE TARGET ALWAYS_INLINE

#if VECTOR_DIGITS == 1
#define FOR_EACH_DIGIT(lanes) lanes(0)
#elif VECTOR_DIGITS == 2
#define FOR_EACH_DIGIT(lanes) lanes(0), lanes(1)
#else
#define FOR_EACH_DIGIT(lanes) lanes(0), lanes(1), lanes(2), lanes(3)
#endif

#define LANES_OF(digit) 4 * (digit), 4 * (digit) + 1, 4 * (digit) + 2, 4 * (digit) + 3
#define NEXT_BAND(digit) 4 * digit + 1, 4 * digit + 2, 4 * digit, 4 * digit + 3
#define NEIGHBOUR(digit) LANES_OF((digit ^ 1) % VECTOR_DIGITS)
#define OTHER_HALF(digit) LANES_OF((digit ^ 2) % VECTOR_DIGITS)
#define FIRST_DIGIT(digit) LANES_OF(0)
#define OWN_DIGIT(digit) digit, digit, digit, digit
#define SHUFFLED(cells, lanes) __builtin_shufflevector(cells, cells, FOR_EACH_DIGIT(lanes))

struct wide_grid {
    wide vectors[VECTOR_COUNT];
};

WIDE_INLINE bands first_digit(wide cells)
{
    return __builtin_shufflevector(cells, cells, 0, 1, 2, 3);
}

WIDE_INLINE wide digit_numbers(int vector)
{
    return (wide){FOR_EACH_DIGIT(OWN_DIGIT)} + (uint32_t)(vector * VECTOR_DIGITS);
}

/* Gives every digit of the vector the union of all. */
WIDE_INLINE wide united(wide cells)
{
    if (VECTOR_DIGITS > 1)
        cells |= SHUFFLED(cells, NEIGHBOUR);
    if (VECTOR_DIGITS > 2)
        cells |= SHUFFLED(cells, OTHER_HALF);
    return cells;
}

/* The cells with at least one, two and three candidates. */
struct candidate_counts {
    wide once, twice, thrice;
};

WIDE_INLINE struct candidate_counts combined(struct candidate_counts a, struct candidate_counts b)
{
    return (struct candidate_counts){
        .once = a.once | b.once,
        .twice = a.twice | b.twice | (a.once & b.once),
        .thrice = a.thrice | b.thrice | (a.once & b.twice) | (a.twice & b.once),
    };
}

#define SHUFFLED_COUNTS(counts, lanes) \
    (struct candidate_counts){SHUFFLED(counts.once, lanes), SHUFFLED(counts.twice, lanes), \
                              SHUFFLED(counts.thrice, lanes)}

WIDE_INLINE struct candidate_counts count_candidates(const struct wide_grid *grid)
{
    struct candidate_counts counts = {0};
    for (int vector = 0; vector < VECTOR_COUNT; vector++)
        counts = combined(counts, (struct candidate_counts){.once = grid->vectors[vector]});
    if (VECTOR_DIGITS > 1)
        counts = combined(counts, SHUFFLED_COUNTS(counts, NEIGHBOUR));
    if (VECTOR_DIGITS > 2)
        counts = combined(counts, SHUFFLED_COUNTS(counts, OTHER_HALF));
    return counts;
}

WIDE_INLINE wide next_row(wide band)
{
    return band >> ROW_STRIDE | band << 2 * ROW_STRIDE;
}

/* Pointing and claiming along rows. The three minirows that a digit takes in a band are in different rows and
 * different boxes, so a minirow stays only if two others complete it to such a diagonal. */
WIDE_INLINE wide fit_rows_to_boxes(wide places)
{
    wide minirows = (places | places >> 1 | places >> 2) & IN_EACH_ROW(0111);
    wide right = (minirows >> 3 | minirows << 6) & IN_EACH_ROW(0111);
    wide left = (minirows >> 6 | minirows << 3) & IN_EACH_ROW(0111);
    wide fitting = next_row((right & next_row(left)) | (left & next_row(right))) & minirows;
    return places & ((fitting << 3) - fitting);
}

/* The same for the minicolumns of a stack. */
WIDE_INLINE wide fit_columns_to_boxes(wide places)
{
    wide columns = places | places >> ROW_STRIDE | places >> 2 * ROW_STRIDE;
    wide right = (columns >> 1 & 0333) | (columns << 2 & 0444);
    wide left = (columns >> 2 & 0111) | (columns << 1 & 0666);
    wide fitting = (right & SHUFFLED(left, NEXT_BAND)) | (left & SHUFFLED(right, NEXT_BAND));
    fitting = SHUFFLED(fitting, NEXT_BAND);
    return places & (fitting | fitting << ROW_STRIDE | fitting << 2 * ROW_STRIDE);
}

/* Clears the rest of a naked single's row. Of two in one row the first stays, which leaves the other cell empty. */
WIDE_INLINE wide claim_rows(wide places, wide undecided)
{
    wide claimed = places & ~undecided;
    wide borrowed = claimed + WHOLE_BAND;
    return places & (~GUARDED_ROWS(borrowed) | (claimed & ~borrowed));
}

/* Once the boxes have been fitted, a hidden single in a box or a column is alone in its row too. */
WIDE_INLINE wide alone_in_row(wide places)
{
    return places & ~GUARDED_ROWS((places & (places - ROW_STARTS)) + WHOLE_BAND);
}

enum progress { CONTRADICTION, STALLED, SOLVED };

/* Deduces until a round decides no further cell. Going on until no candidate falls was slower in all. */
WIDE_INLINE enum progress deduce(struct wide_grid *grid)
{
    for (wide undecided = count_candidates(grid).twice;;) {
        wide taken = {0}, singles[VECTOR_COUNT];
        for (int vector = 0; vector < VECTOR_COUNT; vector++) {
            wide *places = &grid->vectors[vector];
            *places = fit_columns_to_boxes(fit_rows_to_boxes(claim_rows(*places, undecided)));
            singles[vector] = alone_in_row(*places);
            taken |= singles[vector];
        }
        taken = united(taken);
        for (int vector = 0; vector < VECTOR_COUNT; vector++)
            grid->vectors[vector] = (grid->vectors[vector] & ~taken) | singles[vector];

        struct candidate_counts counts = count_candidates(grid);
        if (any_cell(first_digit(~counts.once | (counts.twice & taken)) & WHOLE_GRID))
            return CONTRADICTION;
        /* Each digit is then once in every row, and has just been fitted to every column and box. */
        if (!any_cell(first_digit(taken) ^ WHOLE_GRID))
            return SOLVED;
        if (!any_cell(first_digit(counts.twice ^ undecided)))
            return STALLED;
        undecided = counts.twice;
    }
}
