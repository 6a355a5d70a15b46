#include "sudoku/bands.h"

#include "sudoku/pattern.h"

bands sudoku_houses[96];

__attribute__((constructor)) static void fill_houses(void)
{
    for (int cell = 0; cell < CELL_COUNT; cell++)
        for (int other = 0; other < CELL_COUNT; other++)
            if (share_a_house(cell, other))
                sudoku_houses[spot_of(cell)] |= only_cell(other);
}
