/* The solver for any processor: SSE2 on x86-64, NEON on ARM. */
#define TARGET
#define VECTOR_DIGITS 1
#define KERNEL sudoku_baseline_kernel
#include "sudoku/backtrack.h"
