/* What Python may call of the sudoku core. A puzzle is 81 bytes in reading order: '1' to '9', or '.' for empty. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

#define CELL_COUNT 81
