#ifdef __x86_64__
#define TARGET __attribute__((target("avx512f,avx512vl,avx2,bmi,bmi2,popcnt")))
#define VECTOR_DIGITS 4
#define KERNEL sudoku_avx512_kernel
#include "sudoku/backtrack.h"
#endif
