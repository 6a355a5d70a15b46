/* The candidates of a puzzle as chains see them: numbered densely, by cell and then digit, and linked by constraints.
 *
 * A constraint is a cell, or a digit in a unit: exactly one of its members is true. Members in ascending order are in
 * the order of their digits or positions. Two candidates are rivals if they share a constraint, which is a weak link.
 * A grid is a set of candidates. */
#pragma once
#include "board.h"
#include "candidate_set.h"

enum { CONSTRAINTS = CELLS + UNITS * 9, MAX_RIVALS = 8 + PEERS };

/* Which of a candidate's constraints. */
enum link { CELL_LINK, BOX_LINK, ROW_LINK, COLUMN_LINK, LINKS };

struct candidate {
    uint16_t constraints[LINKS];
    uint8_t cell, digit;
};

/* For each candidate, the others of its cell by digit, and then its digit among its peers, in peer order. */
struct rival_lists {
    struct rival_span {
        uint16_t first_cellmate, first_peer, end;
    } spans[MAX_CANDIDATES];
    uint16_t rivals[MAX_CANDIDATES * MAX_RIVALS + 1];
};

struct candidate_graph {
    int count;
    candidate_set grid;     /* What is still on the board. */
    candidate_set solution; /* The true candidates. */
    candidate_set only[MAX_CANDIDATES];
    candidate_set members[CONSTRAINTS];
    candidate_set rivals[MAX_CANDIDATES]; /* Those that share a constraint with it. */
    struct candidate candidates[MAX_CANDIDATES];
    uint16_t number[CELLS][9];

    /* The lists may still name candidates that have left the grid. */
    candidate_set listed;
    struct rival_lists rival_lists;
    uint16_t member_list[CONSTRAINTS][9];
    uint8_t member_count[CONSTRAINTS];
};

static inline int constraint_of(const struct candidate_graph *graph, int candidate, enum link link)
{
    assert(candidate >= 0 && candidate < graph->count && link < LINKS);
    return graph->candidates[candidate].constraints[link];
}

static inline candidate_set cell_members(const struct candidate_graph *graph, int candidate)
{
    return graph->members[graph->candidates[candidate].cell];
}

static inline candidate_set cellmates(const struct candidate_graph *graph, int candidate)
{
    return without(cell_members(graph, candidate), graph->only[candidate]);
}

static inline int constraint_unit(int constraint) { return constraint < CELLS ? NONE : (constraint - CELLS) / 9; }

static inline enum link constraint_link(int constraint)
{
    int unit = constraint_unit(constraint);
    return unit == NONE ? CELL_LINK : unit < FIRST_COLUMN ? BOX_LINK : unit < FIRST_ROW ? COLUMN_LINK : ROW_LINK;
}

/* The first constraint that two rivals share. */
static inline int shared_constraint(const struct candidate_graph *graph, int a, int b)
{
    enum link link = CELL_LINK;
    while (constraint_of(graph, a, link) != constraint_of(graph, b, link))
        link++;
    return constraint_of(graph, a, link);
}

#define FOR_EACH_LISTED(item, list, first, end)                                                                        \
    for (int item##_index = (first), item##_end = (end), item;                                                         \
         item##_index < item##_end && (item = (list)[item##_index], true); item##_index++)

#define FOR_EACH_MEMBER(member, graph, constraint)                                                                     \
    FOR_EACH_LISTED(member, (graph)->member_list[constraint], 0, (graph)->member_count[constraint])

#define FOR_EACH_RIVAL(rival, lists, candidate, with_cellmates)                                                        \
    FOR_EACH_LISTED(rival, (lists)->rivals,                                                                            \
                    (with_cellmates) ? (lists)->spans[candidate].first_cellmate                                        \
                                     : (lists)->spans[candidate].first_peer,                                           \
                    (lists)->spans[candidate].end)

/* Appends the candidate's rivals to the lists, which hold `count` so far. Returns the new count. */
static int list_rivals(struct candidate_graph *graph, const struct board *board, int candidate, int count)
{
    int cell = graph->candidates[candidate].cell, digit = graph->candidates[candidate].digit;
    struct rival_lists *lists = &graph->rival_lists;
    lists->spans[candidate].first_cellmate = count;
    FOR_EACH_BIT(other, board->digits[cell] ^ bit(digit))
        lists->rivals[count++] = graph->number[cell][other];
    lists->spans[candidate].first_peer = count;
    for (int i = 0; i < PEERS; i++) {
        int peer = geometry.peer_list[cell][i];
        lists->rivals[count] = graph->number[peer][digit];
        count += board->digits[peer] >> digit & 1;
    }
    return lists->spans[candidate].end = count;
}

static void rebuild_lists(struct candidate_graph *graph, const struct board *board)
{
    int rival_count = 0;
    memset(graph->member_count, 0, sizeof graph->member_count);
    FOR_EACH_CANDIDATE(candidate, graph->grid) {
        rival_count = list_rivals(graph, board, candidate, rival_count);
        for (enum link link = CELL_LINK; link < LINKS; link++) {
            int constraint = constraint_of(graph, candidate, link);
            graph->member_list[constraint][graph->member_count[constraint]++] = candidate;
        }
    }
    graph->listed = graph->grid;
}

static void add_candidate(struct candidate_graph *graph, int cell, int digit)
{
    assert(graph->count < MAX_CANDIDATES);
    int number = graph->number[cell][digit] = graph->count++;
    struct candidate *candidate = &graph->candidates[number];
    *candidate = (struct candidate){.constraints = {cell}, .cell = cell, .digit = digit};
    for (int kind = BOX; kind <= COLUMN; kind++)
        candidate->constraints[BOX_LINK + kind] = CELLS + geometry.unit_of[cell][kind] * 9 + digit;
    graph->only[number] = (candidate_set){0};
    insert(&graph->only[number], number);
    insert(&graph->grid, number);
    for (enum link link = CELL_LINK; link < LINKS; link++)
        insert(&graph->members[candidate->constraints[link]], number);
}

static void build_graph(struct candidate_graph *graph, const struct board *board, const char *solution)
{
    graph->count = 0;
    graph->grid = graph->solution = (candidate_set){0};
    memset(graph->members, 0, sizeof graph->members);
    memset(graph->number, 0, sizeof graph->number);
    FOR_EACH_CELL(cell, board->empty) {
        FOR_EACH_BIT(digit, board->digits[cell])
            add_candidate(graph, cell, digit);
        assert(board->digits[cell] & bit(solution[cell] - '1'));
        insert(&graph->solution, graph->number[cell][solution[cell] - '1']);
    }
    for (int candidate = 0; candidate < graph->count; candidate++) {
        candidate_set sharing = {0};
        for (enum link link = CELL_LINK; link < LINKS; link++)
            sharing = either(sharing, graph->members[constraint_of(graph, candidate, link)]);
        graph->rivals[candidate] = without(sharing, graph->only[candidate]);
    }
    rebuild_lists(graph, board);
}

/* Those of `among` that are on the board. */
static candidate_set grid_of(const struct candidate_graph *graph, const struct board *board, candidate_set among)
{
    candidate_set grid = {0};
    FOR_EACH_CANDIDATE(number, among) {
        const struct candidate *candidate = &graph->candidates[number];
        grid.words[number / 64] |= (uint64_t)(board->digits[candidate->cell] >> candidate->digit & 1) << number % 64;
    }
    return grid;
}

/* Drops the candidates that have left the board. The rest keep their numbers, so that what was learnt at one step can
 * be used at the next. */
static void update_graph(struct candidate_graph *graph, const struct board *board)
{
    graph->grid = grid_of(graph, board, graph->grid);
    if (set_size(&graph->grid) < set_size(&graph->listed) * 7 / 8)
        rebuild_lists(graph, board);
}

/* How many members a constraint has in some grid (the low bits), and the sum of their numbers (the rest). When only one
 * is left, the sum names it. The sum of many may wrap round, but it is read only for one or two. */
typedef uint16_t tally;
enum { TALLY_SUM_SHIFT = 4, TALLY_COUNT_MASK = (1 << TALLY_SUM_SHIFT) - 1 };
_Static_assert(2 * MAX_CANDIDATES << TALLY_SUM_SHIFT <= UINT16_MAX, "the sum of two members fits in a tally");

struct tallies {
    VECTOR_ALIGNED tally of[(CONSTRAINTS + 63) / 64 * 64];
};

static inline tally tally_of(int candidate) { return candidate << TALLY_SUM_SHIFT | 1; }
static inline int tally_count(tally members) { return members & TALLY_COUNT_MASK; }
static inline int tally_sum(tally members) { return members >> TALLY_SUM_SHIFT; }

/* One bit for each of the 64 constraints from `first` on that has just two members. */
static inline uint64_t constraints_with_two(const struct tallies *tallies, int first)
{
    uint64_t others = 0;
    for (int lane = 0; lane < 64; lane += SHORT_LANES) {
        short_vector counts = *(const short_vector *)&tallies->of[first + lane] & TALLY_COUNT_MASK;
        others |= (uint64_t)nonzero_lanes(counts ^ 2) << lane;
    }
    return ~others;
}

#define FOR_EACH_STRONG_LINK(constraint, tallies)                                                                      \
    for (int constraint##_first = 0, constraint; constraint##_first < CONSTRAINTS; constraint##_first += 64)           \
        FOR_EACH_BIT(constraint##_offset, constraints_with_two(tallies, constraint##_first))                           \
            if (constraint = constraint##_first + constraint##_offset, true)

static void count_members(const struct candidate_graph *graph, const candidate_set *grid, struct tallies *tallies)
{
    memset(tallies, 0, sizeof *tallies);
    FOR_EACH_CANDIDATE(candidate, *grid)
        for (enum link link = CELL_LINK; link < LINKS; link++)
            tallies->of[constraint_of(graph, candidate, link)] += tally_of(candidate);
}
