/* Sets of rounds, the mirror of a cell, and the flag that cancels a call. */
#pragma once
#include "loong/api.h"

#define NEVER LOONG_ROUNDS

static inline bool has_round(const struct loong_rounds *set, int round)
{
    return set->words[round >> 6] >> (round & 63) & 1;
}

static inline void flip_round(struct loong_rounds *set, int round)
{
    set->words[round >> 6] ^= 1ull << (round & 63);
}

/* The set's first round from `from` on, or NEVER. */
static inline int next_round(const struct loong_rounds *set, int from)
{
    uint64_t wanted = ~0ull << (from & 63);
    for (int word = from >> 6; word < LOONG_ROUND_WORDS; word++, wanted = ~0ull)
        if (set->words[word] & wanted)
            return word * 64 + __builtin_ctzll(set->words[word] & wanted);
    return NEVER;
}

/* The bits of a word that stand for rounds before `end`. */
static inline uint64_t rounds_before(int end, int word)
{
    int bits = end - word * 64;
    return bits <= 0 ? 0 : bits >= 64 ? ~0ull : (1ull << bits) - 1;
}

/* How many of the rounds from `from` up to, but without, `end` are in the set. */
static inline int count_rounds(const struct loong_rounds *set, int from, int end)
{
    int count = 0;
    for (int word = from >> 6; word < LOONG_ROUND_WORDS && word * 64 < end; word++)
        count += __builtin_popcountll(set->words[word] & rounds_before(end, word) & ~rounds_before(from, word));
    return count;
}

static inline int mirror_of(struct loong_board board, int cell)
{
    int x = cell % board.width, y = cell / board.width;
    return (board.flips_y ? board.height - 1 - y : y) * board.width + (board.flips_x ? board.width - 1 - x : x);
}

static inline bool is_cancelled(const int *cancel)
{
    return cancel && __atomic_load_n(cancel, __ATOMIC_RELAXED);
}
