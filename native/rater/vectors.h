/* The vector types of one instruction level. The file that includes the engine sets VECTOR_BYTES. */
#pragma once
#include <stdint.h>

/* may_alias lets an aligned array of plain integers be read a vector at a time. */
typedef uint8_t byte_vector __attribute__((vector_size(VECTOR_BYTES), may_alias));
typedef uint16_t short_vector __attribute__((vector_size(VECTOR_BYTES), may_alias));
typedef uint64_t word_vector __attribute__((vector_size(VECTOR_BYTES), may_alias));

enum { SHORT_LANES = VECTOR_BYTES / 2, WORD_LANES = VECTOR_BYTES / 8 };

#define VECTOR_ALIGNED _Alignas(64)

/* One bit for each lane that is not zero. Vector extensions cannot say this, so it alone is spelt out by level. */
static inline uint32_t nonzero_lanes(short_vector lanes)
{
#if VECTOR_BYTES == 64
    return _mm512_test_epi16_mask((__m512i)lanes, (__m512i)lanes);
#elif VECTOR_BYTES == 32
    return _pext_u32(~_mm256_movemask_epi8((__m256i)(lanes == 0)), 0x55555555);
#elif defined(__SSE2__)
    return _mm_movemask_epi8(_mm_packs_epi16((__m128i)(lanes == 0), (__m128i){0})) ^ 0xff;
#else
    word_vector flags = (word_vector)((short_vector)(lanes != 0) & (short_vector){1, 2, 4, 8, 16, 32, 64, 128});
    return (flags[0] | flags[1]) * 0x0001000100010001 >> 48;
#endif
}

static inline short_vector is_zero(short_vector lanes) { return (short_vector)(lanes == 0); }
static inline short_vector without_lowest_bit(short_vector lanes) { return lanes & (lanes - 1); }
