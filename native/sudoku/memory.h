/* Telling whether an isomorphism class has been met. */
#pragma once
#include "sudoku/api.h"

uint64_t fingerprint_of(const char puzzle[CELL_COUNT]);

/* Wrongly true about once in 2^31 calls, and wrongly false if the class has lost its slot. */
bool is_remembered(struct sudoku_memory memory, uint64_t fingerprint);
