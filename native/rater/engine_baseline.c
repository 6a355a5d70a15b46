/* The engine for any processor: SSE2 on x86-64, NEON on ARM. */
#ifdef __SSE2__
#include <emmintrin.h>
#endif

#define VECTOR_BYTES 16
#define ENGINE rater_baseline_engine
#include "path.h"
