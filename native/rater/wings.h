/* XY-Wing and XYZ-Wing. */
#pragma once
#include "step.h"

static bool try_wing(const struct board *board, int pivot, int first, int second, struct step *step)
{
    nine_set pivot_digits = board->digits[pivot], z = board->digits[first] & board->digits[second];
    bool xyz = bit_count(pivot_digits) == 3;
    nine_set all = board->digits[first] | board->digits[second];
    if (!one_bit(z) || (xyz ? all : all ^ z) != pivot_digits)
        return false;
    cell_set victims = geometry.peers[first] & geometry.peers[second] & board->places[first_bit(z)];
    if (xyz)
        victims &= geometry.peers[pivot];
    if (!victims)
        return false;
    cell_set cells = only_cell(pivot) | only_cell(first) | only_cell(second);
    *step = new_step(xyz ? RATER_XYZ_WING : RATER_XY_WING, xyz ? 4.4 : 4.2, cells, all);
    return add_eliminations(step, board, victims, z);
}

/* Finds an XY-Wing or, with a pivot of three candidates, an XYZ-Wing. A wing shares one digit with a pivot of two, and
 * both of its digits with a pivot of three. */
static bool find_wing(const struct board *board, int pivot_size, struct step *step)
{
    assert(pivot_size == 2 || pivot_size == 3);
    cell_set bivalue = bivalue_cells(board);
    FOR_EACH_CELL(pivot, pivot_size == 2 ? bivalue : bivalue_and_trivalue_cells(board) & ~bivalue) {
        if (cell_count(geometry.peers[pivot] & bivalue) < 2)
            continue;
        int wings[PEERS + 1], count = 0;
        for (int i = 0; i < PEERS; i++) {
            nine_set digits = board->digits[wings[count] = geometry.peer_list[pivot][i]];
            count += (bit_count(digits) == 2) && (bit_count(digits & board->digits[pivot]) == pivot_size - 1);
        }
        for (int first = 0; first < count; first++)
            for (int second = first + 1; second < count; second++)
                if (try_wing(board, pivot, wings[first], wings[second], step))
                    return true;
    }
    return false;
}
