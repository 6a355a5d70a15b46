/* The engine for x86-64 processors with AVX-512. */
#ifdef __x86_64__
#include <immintrin.h>

#ifdef __clang__
#pragma clang attribute push(__attribute__((target("avx512f,avx512bw,avx512vl,avx512dq,avx2,bmi,bmi2,popcnt"))),       \
                             apply_to = function)
#else
#pragma GCC target("avx512f,avx512bw,avx512vl,avx512dq,avx2,bmi,bmi2,popcnt")
#endif

#define VECTOR_BYTES 64
#define ENGINE rater_avx512_engine
#include "path.h"

#ifdef __clang__
#pragma clang attribute pop
#endif
#endif
