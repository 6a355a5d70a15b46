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

/* The digits of each cell when the technique last failed. An alignment fails again until one of its cells changes. */
struct aligned_memory {
    uint16_t digits[CELLS];
};

struct aligned_search {
    const struct board *board;
    cell_set excluders, changed;
    cell_set near_changes; /* The changed excluders and their peers. */
    bool prunes;
};

/* The third cells with which the excluder could exclude something: the three must be able to take all its digits. */
static inline cell_set completing_cells(const struct board *board, int earlier, int later, int excluder)
{
    nine_set digits = board->digits[excluder], missing = digits & ~board->digits[earlier] & ~board->digits[later];
    bool spread = (bit_count(digits) == 2) | (!!(digits & board->digits[earlier]) & !!(digits & board->digits[later]));
    cell_set holders = board->places[first_bit(missing | bit(8))] | -(cell_set)!missing;
    return holders & -(cell_set)(spread & !several_bits(missing));
}

/* The third cell is itself an excluder, is seen by one of the pair, and sees two of their common excluders. Both of
 * those must be able to exclude something, since what one does alone is a naked set or a wing. */
static cell_set third_cells(const struct aligned_search *search, int earlier, int later, cell_set common)
{
    cell_set pair = only_cell(earlier) | only_cell(later), once = 0, twice = 0;
    if (!((pair & search->changed) | (common & search->near_changes)))
        return 0;
    cell_set worth_trying = pair & search->changed ? ~(cell_set)0 : search->changed;
    FOR_EACH_CELL(excluder, common) {
        cell_set cells = geometry.peers[excluder];
        if (search->prunes)
            cells &= completing_cells(search->board, earlier, later, excluder);
        twice |= once & cells;
        once |= cells;
        worth_trying |= cells & -(cell_set)has_cell(search->changed, excluder);
    }
    return twice & worth_trying & search->excluders & (geometry.peers[earlier] | geometry.peers[later]) & ~pair;
}

/* The third cells below `cell` whose triplet was already tried, with `cell` as the third. */
static inline cell_set repeated_thirds(const struct aligned_search *search, int cell, int other)
{
    if (!search->prunes || !has_cell(search->excluders, cell))
        return 0;
    return (only_cell(cell) - 1) & (has_cell(geometry.peers[cell], other) ? ~(cell_set)0 : geometry.peers[cell]);
}

/* Third cells go in the peer order of the earlier cell, and then of the later. */
static bool try_triplets(const struct aligned_search *search, int earlier, int later, cell_set common, struct step *step)
{
    cell_set thirds = third_cells(search, earlier, later, common), winners = 0;
    FOR_EACH_CELL(third, thirds & ~repeated_thirds(search, earlier, later) & ~repeated_thirds(search, later, earlier))
        if (try_alignment(search->board, (struct alignment){.size = 3, .cells = {earlier, later, third}}, common & geometry.peers[third], step))
            winners |= only_cell(third);
    for (int i = 0; winners && i < 2 * PEERS; i++) {
        int third = geometry.peer_list[i < PEERS ? earlier : later][i % PEERS];
        if (has_cell(winners, third))
            return try_alignment(search->board, (struct alignment){.size = 3, .cells = {earlier, later, third}}, common & geometry.peers[third], step);
    }
    return false;
}

static bool try_pair(const struct aligned_search *search, int earlier, int later, cell_set common, struct step *step)
{
    int able = 0;
    FOR_EACH_CELL(excluder, common)
        able += !(search->board->digits[excluder] & ~search->board->digits[earlier] & ~search->board->digits[later]);
    return (able >= 2 || !search->prunes) && (common | only_cell(earlier) | only_cell(later)) & search->changed &&
           try_alignment(search->board, (struct alignment){.size = 2, .cells = {earlier, later}}, common, step);
}

/* With no `memory`, every alignment is tried. */
static bool find_aligned_exclusion(const struct board *board, int size, struct aligned_memory *memory, struct step *step)
{
    struct aligned_search search = {board, cells_with_at_most(board, size), 0, 0, memory};
    FOR_EACH_CELL(cell, board->empty)
        search.changed |= !memory || memory->digits[cell] != board->digits[cell] ? only_cell(cell) : 0;
    FOR_EACH_CELL(cell, search.changed & search.excluders)
        search.near_changes |= only_cell(cell) | geometry.peers[cell];
    FOR_EACH_CELL(later, board->empty) {
        cell_set seen = search.excluders & geometry.peers[later], once = 0, twice = 0;
        FOR_EACH_CELL(excluder, seen) {
            twice |= once & geometry.peers[excluder];
            once |= geometry.peers[excluder];
        }
        FOR_EACH_CELL(earlier, twice & board->empty & (only_cell(later) - 1))
            if ((size == 3 ? try_triplets : try_pair)(&search, earlier, later, seen & geometry.peers[earlier], step))
                return true;
    }
    if (memory)
        memcpy(memory->digits, board->digits, sizeof memory->digits);
    return false;
}
