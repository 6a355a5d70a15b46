/* Aligned Pair and Aligned Triplet Exclusion. The base cells need not see each other. */
#pragma once
#include "step.h"

struct alignment {
    int size;
    int cells[3];
    int excluder_count;
    nine_set excluders[PEERS]; /* The digits of each small cell that sees all the base cells. */
    nine_set possible[3];      /* The digits of each base cell that occur in an assignment that is not excluded. */
};

/* The digits left to one base cell, when those before it take the digits in `taken`. */
static inline nine_set digits_left(const struct board *board, const struct alignment *base, int index, const nine_set *taken)
{
    nine_set used = 0, left = board->digits[base->cells[index]];
    for (int i = 0; i < index; i++) {
        used |= taken[i];
        if (has_cell(geometry.peers[base->cells[index]], base->cells[i]))
            left &= ~taken[i];
    }
    for (int i = 0; i < base->excluder_count; i++) {
        nine_set unused = base->excluders[i] & ~used;
        left &= several_bits(unused) ? ALL_NINE : ~unused;
    }
    return left;
}

static void mark_possible(const struct board *board, struct alignment *base)
{
    nine_set taken[2] = {0};
    FOR_EACH_BIT(first, digits_left(board, base, 0, taken)) {
        taken[0] = bit(first);
        FOR_EACH_BIT(second, digits_left(board, base, 1, taken)) {
            taken[1] = bit(second);
            nine_set thirds = base->size == 3 ? digits_left(board, base, 2, taken) : ALL_NINE;
            base->possible[0] |= thirds ? taken[0] : 0;
            base->possible[1] |= thirds ? taken[1] : 0;
            base->possible[2] |= thirds;
        }
    }
}

static bool try_alignment(const struct board *board, struct alignment base, cell_set excluders, struct step *step)
{
    FOR_EACH_CELL(cell, excluders)
        base.excluders[base.excluder_count++] = board->digits[cell];
    mark_possible(board, &base);
    nine_set excluded = 0;
    for (int i = 0; i < base.size; i++)
        excluded |= board->digits[base.cells[i]] ^ base.possible[i];
    if (!excluded)
        return false;
    *step = new_step(RATER_ALIGNED_EXCLUSION, base.size == 2 ? 6.2 : 7.5, 0, excluded);
    step->size = base.size;
    for (int i = 0; i < base.size; i++) {
        step->cells |= only_cell(base.cells[i]);
        add_eliminations(step, board, only_cell(base.cells[i]), ~base.possible[i]);
    }
    return true;
}

/* The third cell is itself an excluder, seen by the earlier cell or else by the later. */
static bool try_third_cells(const struct board *board, int earlier, int later, cell_set excluders, struct step *step)
{
    cell_set common = excluders & geometry.peers[earlier] & geometry.peers[later];
    cell_set untried = excluders & ~only_cell(earlier) & ~only_cell(later);
    for (int i = 0; i < 2 * PEERS; i++) {
        int third = geometry.peer_list[i < PEERS ? earlier : later][i % PEERS];
        if (!has_cell(untried, third) || cell_count(common & geometry.peers[third]) < 2)
            continue;
        untried ^= only_cell(third);
        struct alignment base = {.size = 3, .cells = {earlier, later, third}};
        if (try_alignment(board, base, common & geometry.peers[third], step))
            return true;
    }
    return false;
}

static bool find_aligned_exclusion(const struct board *board, int size, struct step *step)
{
    cell_set excluders = cells_with_at_most(board, size);
    FOR_EACH_CELL(later, board->empty) {
        cell_set seen = excluders & geometry.peers[later];
        FOR_EACH_CELL(earlier, board->empty & (only_cell(later) - 1)) {
            cell_set common = seen & geometry.peers[earlier];
            if (cell_count(common) < 2)
                continue;
            if (size == 3 ? try_third_cells(board, earlier, later, excluders, step)
                          : try_alignment(board, (struct alignment){.size = 2, .cells = {earlier, later}}, common, step))
                return true;
        }
    }
    return false;
}
