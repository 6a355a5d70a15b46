/* Estimates how hard a puzzle with one solution is, by trial and error: assume a candidate, and strike it out if
 * singles, pointing and claiming then fail. */
#pragma once
#include "sudoku/api.h"

/* How many wrong candidates outlast trial and error, summed over a few passes. It follows ER loosely from 9 upward, and
 * costs a hundredth of such a rating. */
int resistance_of(const char puzzle[CELL_COUNT], const char solution[CELL_COUNT]);
