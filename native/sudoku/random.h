/* SplitMix64: the same numbers from the same seed on every machine. */
#pragma once
#include <stdint.h>

static inline uint64_t scrambled(uint64_t bits)
{
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

static inline int random_below(uint64_t *state, int bound)
{
    return (int)((scrambled(*state += 0x9e3779b97f4a7c15) >> 32) * (uint64_t)bound >> 32);
}
