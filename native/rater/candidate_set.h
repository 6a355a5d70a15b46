/* Sets of candidates, by the numbers that the candidate graph gives them. */
#pragma once
#include "geometry.h"
#include "vectors.h"

/* A puzzle with one solution has 17 clues or more, of 8 digits or more, which leaves fewer candidates than this. */
enum { MAX_CANDIDATES = 512, SET_WORDS = MAX_CANDIDATES / 64, SET_PARTS = SET_WORDS / WORD_LANES };

_Static_assert(MAX_CANDIDATES / 16 <= 32, "occupied_pieces has a bit for each 16 candidates");

typedef union {
    word_vector parts[SET_PARTS];
    uint64_t words[SET_WORDS];
} candidate_set;

static inline candidate_set either(candidate_set a, candidate_set b)
{
    for (int i = 0; i < SET_PARTS; i++)
        a.parts[i] |= b.parts[i];
    return a;
}

static inline candidate_set both(candidate_set a, candidate_set b)
{
    for (int i = 0; i < SET_PARTS; i++)
        a.parts[i] &= b.parts[i];
    return a;
}

static inline candidate_set without(candidate_set a, candidate_set b)
{
    for (int i = 0; i < SET_PARTS; i++)
        a.parts[i] &= ~b.parts[i];
    return a;
}

static inline bool is_empty(candidate_set set)
{
    word_vector any = set.parts[0];
    for (int i = 1; i < SET_PARTS; i++)
        any |= set.parts[i];
    return !nonzero_lanes((short_vector)any);
}

static inline bool same_set(candidate_set a, candidate_set b) { return is_empty(either(without(a, b), without(b, a))); }

static inline int set_size(const candidate_set *set)
{
    int size = 0;
    for (int i = 0; i < SET_WORDS; i++)
        size += bit_count(set->words[i]);
    return size;
}

static inline bool contains(const candidate_set *set, unsigned candidate)
{
    return set->words[candidate / 64] >> candidate % 64 & 1;
}

static inline void insert(candidate_set *set, unsigned candidate)
{
    assert(candidate < MAX_CANDIDATES);
    set->words[candidate / 64] |= 1ull << candidate % 64;
}

static inline void erase(candidate_set *set, unsigned candidate)
{
    assert(candidate < MAX_CANDIDATES);
    set->words[candidate / 64] &= ~(1ull << candidate % 64);
}

/* One bit for each 16 candidates of which the set holds any. */
static inline uint32_t occupied_pieces(candidate_set set)
{
    uint32_t pieces = 0;
    for (int i = 0; i < SET_PARTS; i++)
        pieces |= nonzero_lanes((short_vector)set.parts[i]) << i * SHORT_LANES;
    return pieces;
}

static inline int first_candidate(candidate_set set)
{
    int word = first_bit(occupied_pieces(set)) / 4;
    return word * 64 + first_bit(set.words[word]);
}

struct set_cursor {
    candidate_set set;
    uint64_t rest;
    uint32_t pieces;
    int word;
    bool finished;
};

static inline struct set_cursor new_cursor(candidate_set set)
{
    return (struct set_cursor){.set = set, .pieces = occupied_pieces(set)};
}

static inline bool next_candidate(struct set_cursor *cursor, int *candidate)
{
    if (!cursor->rest) {
        if (!cursor->pieces)
            return false;
        cursor->word = first_bit(cursor->pieces) / 4;
        cursor->pieces &= ~(15u << 4 * cursor->word);
        cursor->rest = cursor->set.words[cursor->word];
    }
    *candidate = cursor->word * 64 + first_bit(cursor->rest);
    cursor->rest &= cursor->rest - 1;
    return true;
}

#define FOR_EACH_CANDIDATE(candidate, candidates)                                                                      \
    for (struct set_cursor candidate##_of = new_cursor(candidates); !candidate##_of.finished;                          \
         candidate##_of.finished = true)                                                                               \
        for (int candidate; next_candidate(&candidate##_of, &candidate);)
