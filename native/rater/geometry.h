/* Cells, units and digits, and small sets of them. Inside the rater, digits count from 0. */
#pragma once
#include <assert.h>
#include <stdbool.h>
#include <stdint.h>

enum { CELLS = 81, UNITS = 27, PEERS = 20, NONE = -1 };

/* Units are numbered boxes, columns, rows: the order in which singles and sets are looked for. */
enum { FIRST_BOX = 0, FIRST_COLUMN = 9, FIRST_ROW = 18 };

/* A cell lists its own units as box, row, column: the order of peers, loops and chains. */
enum unit_kind { BOX, ROW, COLUMN };

typedef unsigned __int128 cell_set;
typedef unsigned nine_set; /* Of digits, or of positions in a unit. */
#define ALL_CELLS (((cell_set)1 << CELLS) - 1)
enum { ALL_NINE = 0x1ff };

/* Filled once, before the first rater is made. */
extern __attribute__((visibility("hidden"))) struct tables {
    cell_set only_cell[CELLS];
    cell_set unit_cells[UNITS];
    cell_set peers[CELLS];
    uint8_t peer_list[CELLS][PEERS]; /* The box, then the rest of the row, then the rest of the column. */
    uint8_t cell_at[UNITS][9];
    uint8_t unit_of[CELLS][3];
    uint8_t position_of[CELLS][3];
} rater_geometry;
#define geometry rater_geometry

void rater_prepare_geometry(void);

static inline unsigned bit(int index) { return 1u << index; }
static inline int bit_count(uint64_t bits) { return __builtin_popcountll(bits); }

static inline int first_bit(uint64_t bits)
{
    assert(bits);
    return __builtin_ctzll(bits);
}

static inline int last_bit(uint64_t bits)
{
    assert(bits);
    return 63 - __builtin_clzll(bits);
}

static inline bool several_bits(uint64_t bits) { return bits & (bits - 1); }
static inline bool one_bit(uint64_t bits) { return bits && !several_bits(bits); }

#define FOR_EACH_BIT(index, bits)                                                                                      \
    for (uint64_t index##_rest = (bits), index; index##_rest && (index = first_bit(index##_rest), true);               \
         index##_rest &= index##_rest - 1)

/* The next larger mask with as many bits. The reference tries subsets in this order, not in dictionary order. */
static inline unsigned next_subset(unsigned subset)
{
    if (!subset)
        return ~0u;
    unsigned carried = subset + (subset & -subset);
    return carried | ((subset ^ carried) >> (first_bit(subset) + 2));
}

#define FOR_EACH_SUBSET(subset, size, total)                                                                           \
    for (unsigned subset = bit(size) - 1; subset < bit(total); subset = next_subset(subset))

static inline cell_set only_cell(int cell)
{
    assert(cell >= 0 && cell < CELLS);
    return geometry.only_cell[cell];
}

static inline bool has_cell(cell_set cells, int cell) { return cells & only_cell(cell); }
static inline int cell_count(cell_set cells) { return bit_count(cells) + bit_count(cells >> 64); }
static inline int last_cell(cell_set cells) { return cells >> 64 ? 64 + last_bit(cells >> 64) : last_bit(cells); }

static inline int first_cell(cell_set cells)
{
    return (uint64_t)cells ? first_bit(cells) : 64 + first_bit(cells >> 64);
}

#define FOR_EACH_CELL(cell, cells)                                                                                     \
    for (struct { cell_set rest; } cell##_of = {cells}; cell##_of.rest; cell##_of.rest = 0)                            \
        for (int cell; cell##_of.rest && (cell = first_cell(cell##_of.rest), true);                                    \
             cell##_of.rest &= cell##_of.rest - 1)

static inline cell_set cells_at(int unit, nine_set positions)
{
    cell_set cells = 0;
    FOR_EACH_BIT(position, positions)
        cells |= only_cell(geometry.cell_at[unit][position]);
    return cells;
}

static inline cell_set common_peers(cell_set cells)
{
    cell_set common = ALL_CELLS;
    FOR_EACH_CELL(cell, cells)
        common &= geometry.peers[cell];
    return common;
}

/* The unit of that kind which holds all the cells, or NONE. */
static inline int shared_unit(cell_set cells, enum unit_kind kind)
{
    int unit = geometry.unit_of[first_cell(cells)][kind];
    return cells & ~geometry.unit_cells[unit] ? NONE : unit;
}
