/* The engine for x86-64 processors with AVX2. */
#ifdef __x86_64__
#include <immintrin.h>

#ifdef __clang__
#pragma clang attribute push(__attribute__((target("avx2,bmi,bmi2,popcnt"))), apply_to = function)
#else
#pragma GCC target("avx2,bmi,bmi2,popcnt")
#endif

#define VECTOR_BYTES 32
#define ENGINE rater_avx2_engine
#include "path.h"

#ifdef __clang__
#pragma clang attribute pop
#endif
#endif
