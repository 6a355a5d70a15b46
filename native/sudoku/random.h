/* SplitMix64: the same numbers from the same seed on every machine. */
#pragma once
#include <stdint.h>

static inline int random_below(uint64_t *state, int bound)
{
    uint64_t mixed = *state += 0x9e3779b97f4a7c15;
    mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111eb;
    return (int)(((mixed ^ mixed >> 31) >> 32) * (uint64_t)bound >> 32);
}
