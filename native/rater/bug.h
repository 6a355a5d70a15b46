/* The bivalue universal grave: without a few extra candidates, the grid would have two solutions or none. */
#pragma once
#include "step.h"

struct grave {
    cell_set cells; /* Those with extras. */
    int first;      /* The one found first, whose peer order ranks the sets of type 3. */
    nine_set all_extras;
    uint16_t extras[CELLS];
    cell_set extra_places[9];
};

static bool find_extras_in_unit(const struct board *board, int unit, cell_set polyvalue, struct grave *grave)
{
    for (int digit = 0; digit < 9; digit++) {
        int count = bit_count(positions_of(&board->views, unit, digit));
        if (count == 0 || count == 2)
            continue;
        cell_set possible_extras = board->places[digit] & geometry.unit_cells[unit] & polyvalue;
        if (!possible_extras)
            return false;
        if (cell_count(possible_extras) > 1)
            continue;
        int cell = first_cell(possible_extras);
        if (!grave->cells)
            grave->first = cell;
        grave->cells |= possible_extras;
        grave->all_extras |= bit(digit);
        grave->extras[cell] |= bit(digit);
        grave->extra_places[digit] |= possible_extras;
    }
    return true;
}

static bool is_grave_without_extras(const struct board *board, const struct grave *grave)
{
    FOR_EACH_CELL(cell, board->empty)
        if (bit_count(board->digits[cell] ^ grave->extras[cell]) != 2)
            return false;
    for (int digit = 0; digit < 9; digit++) {
        for (int unit = 0; unit < UNITS; unit++) {
            int count = cell_count((board->places[digit] ^ grave->extra_places[digit]) & geometry.unit_cells[unit]);
            if (count != 0 && count != 2)
                return false;
        }
    }
    return true;
}

static bool find_grave(const struct board *board, struct grave *grave)
{
    static const int first_units[] = {FIRST_BOX, FIRST_ROW, FIRST_COLUMN};
    cell_set polyvalue = board->empty & ~bivalue_cells(board);
    *grave = (struct grave){0};
    for (int kind = BOX; kind <= COLUMN; kind++)
        for (int unit = first_units[kind]; unit < first_units[kind] + 9; unit++)
            if (!find_extras_in_unit(board, unit, polyvalue, grave))
                return false;
    return grave->cells && is_grave_without_extras(board, grave);
}

static void describe_bug(struct step *step, const struct grave *grave, int type, double rating)
{
    *step = new_step(RATER_BUG, rating, grave->cells, grave->all_extras);
    step->type = type;
}

static bool try_bug_type_4(const struct board *board, const struct grave *grave, struct step *step)
{
    int first = first_cell(grave->cells), second = last_cell(grave->cells);
    nine_set common = board->digits[first] & board->digits[second] & ~grave->all_extras;
    if (cell_count(grave->cells) != 2 || !has_cell(geometry.peers[first], second) || !one_bit(common))
        return false;
    describe_bug(step, grave, 4, 5.7);
    FOR_EACH_CELL(cell, grave->cells)
        add_eliminations(step, board, only_cell(cell), ~(common | grave->extras[cell]));
    return true;
}

static bool try_bug_type_3(const struct board *board, const struct grave *grave, int unit, struct step *step)
{
    cell_set others = geometry.unit_cells[unit] & board->empty & ~grave->cells;
    int cells[9], count = 0;
    for (int i = 0; i < PEERS; i++)
        if (has_cell(others, geometry.peer_list[grave->first][i]))
            cells[count++] = geometry.peer_list[grave->first][i];
    for (int size = 2; size <= 6; size++) {
        FOR_EACH_SUBSET(subset, size - 1, count) {
            nine_set digits = 0;
            cell_set victims = others;
            FOR_EACH_BIT(i, subset) {
                digits |= board->digits[cells[i]];
                victims ^= only_cell(cells[i]);
            }
            if (bit_count(digits) != size || grave->all_extras & ~digits)
                continue;
            describe_bug(step, grave, 3, 5.7 + (size - 1) * 0.1);
            step->unit = unit;
            if (add_eliminations(step, board, victims, digits))
                return true;
        }
    }
    return false;
}

static bool find_bug(const struct board *board, struct step *step)
{
    struct grave grave;
    if (!find_grave(board, &grave))
        return false;
    if (cell_count(grave.cells) == 1) {
        describe_bug(step, &grave, 1, 5.6);
        return add_eliminations(step, board, grave.cells, ~grave.all_extras);
    }
    if (one_bit(grave.all_extras)) {
        describe_bug(step, &grave, 2, 5.7);
        return add_eliminations(step, board, common_peers(grave.cells), grave.all_extras) ||
               try_bug_type_4(board, &grave, step);
    }
    if (try_bug_type_4(board, &grave, step))
        return true;
    for (int kind = BOX; kind <= COLUMN; kind++) {
        int unit = shared_unit(grave.cells, kind);
        if (unit != NONE && try_bug_type_3(board, &grave, unit, step))
            return true;
    }
    return false;
}
