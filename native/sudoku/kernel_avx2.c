#ifdef __x86_64__
#define TARGET __attribute__((target("avx2,bmi,bmi2,popcnt")))
#define VECTOR_DIGITS 2
#define KERNEL sudoku_avx2_kernel
#include "sudoku/backtrack.h"
#endif
