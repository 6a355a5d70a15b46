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
static inline nine_set digits_left(const struct board *board, const struct alignment *base, int index,
                                   const nine_set *taken)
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
    assert(cell_count(excluders) <= PEERS);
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

/* An excluder is able if the base cells could take all its digits. A step needs two able ones, since what one does
 * alone is a naked set or a wing. */
struct aligned_search {
    const struct board *board;
    int size;
    cell_set excluders, changed;
    cell_set near_changes; /* The peers of changed cells that could be a third. */
    bool prunes;
};

struct coverage {
    cell_set once, twice;
};

static inline void cover(struct coverage *coverage, cell_set cells)
{
    coverage->twice |= coverage->once & cells;
    coverage->once |= cells;
}

static inline cell_set only_if(bool condition, cell_set cells) { return cells & -(cell_set)condition; }

/* The peers of the excluder that would leave it able as the next base cell. Those before hold the digits `held`, and
 * `spare` more come after. */
static inline cell_set enabling_cells(const struct aligned_search *search, int excluder, nine_set held, int spare)
{
    nine_set missing = search->board->digits[excluder] & ~held;
    int needed = search->prunes ? bit_count(missing) - spare : 0;
    cell_set lowest = search->board->places[first_bit(missing | bit(8))];
    cell_set highest = search->board->places[last_bit(missing | bit(0))];
    return geometry.peers[excluder] & (only_if(needed <= 0, ALL_CELLS) | only_if(needed == 1, lowest | highest));
}

static cell_set earlier_cells(const struct aligned_search *search, int later)
{
    struct coverage able = {0}, near_changes = {0};
    cell_set fresh = search->changed | only_if(has_cell(search->changed, later), ALL_CELLS);
    FOR_EACH_CELL(excluder, search->excluders & geometry.peers[later]) {
        cell_set cells = enabling_cells(search, excluder, search->board->digits[later], search->size - 2);
        cover(&able, cells);
        cover(&near_changes, only_if(has_cell(search->near_changes, excluder), cells));
        fresh |= only_if(has_cell(search->changed, excluder), cells);
    }
    return able.twice & (fresh | near_changes.twice) & search->board->empty & (only_cell(later) - 1);
}

/* The cells that could complete a triplet. Each is itself an excluder, is seen by one of the pair, and sees two of
 * their common excluders. */
static cell_set third_cells(const struct aligned_search *search, int earlier, int later, cell_set common)
{
    struct coverage able = {0};
    cell_set pair = only_cell(earlier) | only_cell(later);
    cell_set fresh = search->changed | only_if(pair & search->changed, ALL_CELLS);
    FOR_EACH_CELL(excluder, common) {
        cell_set cells =
            enabling_cells(search, excluder, search->board->digits[earlier] | search->board->digits[later], 0);
        cover(&able, cells);
        fresh |= only_if(has_cell(search->changed, excluder), cells);
    }
    return able.twice & fresh & search->excluders & (geometry.peers[earlier] | geometry.peers[later]) & ~pair;
}

/* The third cells below `cell` whose triplet was already tried, with `cell` as the third. */
static inline cell_set repeated_thirds(const struct aligned_search *search, int cell, int other)
{
    cell_set seen = geometry.peers[cell] | only_if(has_cell(geometry.peers[cell], other), ALL_CELLS);
    return only_if(has_cell(search->excluders, cell), seen & (only_cell(cell) - 1));
}

static inline bool try_triplet(const struct board *board, int earlier, int later, int third, cell_set common,
                               struct step *step)
{
    return try_alignment(board, (struct alignment){.size = 3, .cells = {earlier, later, third}},
                         common & geometry.peers[third], step);
}

/* Tries each third cell with a pair, in the peer order of the earlier cell, and then of the later. */
static bool try_triplets(const struct aligned_search *search, int earlier, int later, cell_set common,
                         struct step *step)
{
    cell_set thirds = third_cells(search, earlier, later, common), productive = 0;
    if (thirds && search->prunes)
        thirds &= ~repeated_thirds(search, earlier, later) & ~repeated_thirds(search, later, earlier);
    FOR_EACH_CELL(third, thirds)
        productive |= only_if(try_triplet(search->board, earlier, later, third, common, step), only_cell(third));
    for (int i = 0; productive && i < 2 * PEERS; i++) {
        int third = geometry.peer_list[i < PEERS ? earlier : later][i % PEERS];
        if (has_cell(productive, third))
            return try_triplet(search->board, earlier, later, third, common, step);
    }
    return false;
}

/* Finds the first exclusion with `size` base cells. With no `memory`, every alignment is tried. */
static bool find_aligned_exclusion(const struct board *board, int size, struct aligned_memory *memory,
                                   struct step *step)
{
    struct aligned_search search = {board, size, cells_with_at_most(board, size), .prunes = memory};
    FOR_EACH_CELL(cell, board->empty)
        search.changed |= only_if(!memory || memory->digits[cell] != board->digits[cell], only_cell(cell));
    FOR_EACH_CELL(cell, only_if(size == 3, search.changed & search.excluders))
        search.near_changes |= geometry.peers[cell];
    FOR_EACH_CELL(later, board->empty) {
        FOR_EACH_CELL(earlier, earlier_cells(&search, later)) {
            cell_set common = search.excluders & geometry.peers[earlier] & geometry.peers[later];
            if (size == 3
                    ? try_triplets(&search, earlier, later, common, step)
                    : try_alignment(board, (struct alignment){.size = 2, .cells = {earlier, later}}, common, step))
                return true;
        }
    }
    if (memory)
        memcpy(memory->digits, board->digits, sizeof memory->digits);
    return false;
}
