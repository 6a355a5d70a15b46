/* A set of cells as one 128-bit vector: a lane for each band, and a fourth lane that stays empty.
 *
 *     bit   29  28 ... 20  19  18 ... 10   9   8 ... 0
 *            g   row 2      g   row 1      g   row 0
 *
 * The guard bits g are clear. They catch the carry of a sum, so that one addition tests all nine rows. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

typedef uint32_t bands __attribute__((vector_size(16), may_alias));
typedef uint64_t band_halves __attribute__((vector_size(16)));

#define ROW_STRIDE 10
#define IN_EACH_ROW(bits) ((bits) * 0x100401u)
#define ROW_GUARDS IN_EACH_ROW(01000)
#define ROW_STARTS IN_EACH_ROW(1)
#define WHOLE_BAND IN_EACH_ROW(0777)
#define WHOLE_GRID ((bands){WHOLE_BAND, WHOLE_BAND, WHOLE_BAND, 0})

/* Every cell of the rows whose guard bit is set. A macro, so as to serve vectors of any width. */
#define GUARDED_ROWS(sums) (((sums) & ROW_GUARDS) - (((sums) & ROW_GUARDS) >> 9))

/* For each spot, its row, column and box. Filled when the library is loaded. */
extern bands sudoku_houses[96];

#define ALWAYS_INLINE static inline __attribute__((always_inline))

ALWAYS_INLINE bool any_cell(bands cells)
{
    band_halves halves = (band_halves)cells;
    return halves[0] | halves[1];
}

ALWAYS_INLINE int cell_at(int band, int bit)
{
    return 27 * band + bit - bit / ROW_STRIDE;
}

/* A spot is a cell's bit in the whole vector: 32 * band + bit. */
ALWAYS_INLINE int spot_of(int cell)
{
    return 32 * (cell / 27) + cell % 27 + cell % 27 / 9;
}

ALWAYS_INLINE int first_spot(bands cells)
{
    band_halves halves = (band_halves)cells;
    return halves[0] ? __builtin_ctzll(halves[0]) : 64 + __builtin_ctzll(halves[1]);
}

ALWAYS_INLINE bands only_spot(unsigned spot)
{
    return (bands)((bands){0, 1, 2, 3} == spot / 32) & 1u << spot % 32;
}

ALWAYS_INLINE bands only_cell(int cell)
{
    return only_spot(spot_of(cell));
}

ALWAYS_INLINE int count_cells(bands cells)
{
    band_halves halves = (band_halves)cells;
    return __builtin_popcountll(halves[0]) + __builtin_popcountll(halves[1]);
}
