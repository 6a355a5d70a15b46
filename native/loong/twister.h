/* The standard mt19937_64, from which the engine draws every countdown. */
#pragma once
#include <stdint.h>

#define TWISTER_WORDS 312
#define TWISTER_SHIFT 156

struct twister {
    uint64_t state[TWISTER_WORDS];
    int next;
};

static inline void seed_twister(struct twister *twister, uint64_t seed)
{
    for (int word = 0; word < TWISTER_WORDS; word++) {
        twister->state[word] = seed;
        seed = 6364136223846793005ull * (seed ^ seed >> 62) + word + 1;
    }
    twister->next = 0;
}

/* Each word is twisted when its turn comes, which gives the same numbers as twisting all at once. */
static inline uint64_t next_draw(struct twister *twister)
{
    uint64_t *state = twister->state;
    int here = twister->next, after = here + 1 < TWISTER_WORDS ? here + 1 : 0;
    int far = here < TWISTER_WORDS - TWISTER_SHIFT ? here + TWISTER_SHIFT : here + TWISTER_SHIFT - TWISTER_WORDS;
    uint64_t joined = (state[here] & ~0x7fffffffull) | (state[after] & 0x7fffffffull);
    uint64_t draw = state[here] = state[far] ^ joined >> 1 ^ (-(joined & 1) & 0xb5026f5aa96619e9ull);
    twister->next = after;
    draw ^= draw >> 29 & 0x5555555555555555ull;
    draw ^= draw << 17 & 0x71d67fffeda60000ull;
    draw ^= draw << 37 & 0xfff7eee000000000ull;
    return draw ^ draw >> 43;
}
