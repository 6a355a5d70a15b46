/* Sets of candidates, by the numbers that the web gives them. */
#pragma once
#include "geometry.h"
#include "vectors.h"

/* A puzzle with one solution has 17 clues or more, of 8 digits or more, which leaves fewer candidates than this. */
enum { MAX_CANDIDATES = 512, SET_WORDS = MAX_CANDIDATES / 64, SET_PARTS = SET_WORDS / WORD_LANES };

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

static inline void insert(candidate_set *set, unsigned candidate) { set->words[candidate / 64] |= 1ull << candidate % 64; }

static inline void erase(candidate_set *set, unsigned candidate) { set->words[candidate / 64] &= ~(1ull << candidate % 64); }

struct set_cursor {
    candidate_set set;
    uint64_t rest;
    int word;
    bool finished;
};

static inline bool next_candidate(struct set_cursor *cursor, int *candidate)
{
    while (!cursor->rest) {
        if (++cursor->word == SET_WORDS)
            return false;
        cursor->rest = cursor->set.words[cursor->word];
    }
    *candidate = cursor->word * 64 + first_bit(cursor->rest);
    cursor->rest &= cursor->rest - 1;
    return true;
}

#define FOR_EACH_CANDIDATE(candidate, candidates)                                                                      \
    for (struct set_cursor candidate##_of = {candidates, 0, -1, false}; !candidate##_of.finished;                      \
         candidate##_of.finished = true)                                                                               \
        for (int candidate; next_candidate(&candidate##_of, &candidate);)
