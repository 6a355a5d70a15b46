/* Sets of up to 64 symbols or places in one word, and sets of cells in several. */
#pragma once
#include "groups/api.h"

typedef uint64_t small_set;

#define MAX_CELL_WORDS (GROUPS_MAX_CELLS / 64)

#define FOR_EACH_IN(member, set) \
    for (small_set rest_of_##member = (set), member; \
         rest_of_##member && (member = first_of(rest_of_##member), true); rest_of_##member &= rest_of_##member - 1)

static inline small_set only(int member) { return (small_set)1 << member; }
static inline small_set all_below(int count) { return ~(small_set)0 >> (64 - count); }
static inline int first_of(small_set set) { return __builtin_ctzll(set); }
static inline int size_of(small_set set) { return __builtin_popcountll(set); }
static inline bool has_several(small_set set) { return set & (set - 1); }

static inline bool has_cell(const small_set *cells, int cell) { return cells[cell / 64] & only(cell % 64); }
static inline void add_cell(small_set *cells, int cell) { cells[cell / 64] |= only(cell % 64); }
static inline void drop_cell(small_set *cells, int cell) { cells[cell / 64] &= ~only(cell % 64); }
