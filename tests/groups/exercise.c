/* Runs all of native/groups on the puzzles of standard input, for the sanitizers to watch. Each puzzle is its three
 * sizes, its groups' cells, and its givens. Prints each search's outcome. */
#undef NDEBUG
#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "groups/api.h"

static int read_number(void)
{
    int number;
    assert(scanf("%d", &number) == 1);
    return number;
}

static void exercise(const struct groups_puzzle *puzzle)
{
    struct groups_limit endless = {INFINITY, NULL}, cancelled = {INFINITY, &(int){1}};
    uint8_t *solutions = malloc(2 * (size_t)puzzle->cell_count);
    struct groups_trace trace = {
        .steps = malloc(groups_trace_capacity(puzzle) * sizeof *trace.steps),
        .removed_by = malloc(puzzle->cell_count * puzzle->symbols * sizeof *trace.removed_by),
    };
    enum groups_outcome outcome = groups_search(puzzle, endless, solutions);
    enum groups_outcome hurried = groups_search(puzzle, cancelled, solutions);
    assert(hurried == outcome || hurried == GROUPS_CUT_SHORT);
    for (int next_only = 0; next_only <= 1; next_only++) {
        enum groups_outcome deduced = groups_deduce(puzzle, endless, GROUPS_LOCKED_CANDIDATES, next_only, &trace);
        assert(deduced == outcome || deduced == GROUPS_STALLED);
    }
    if (outcome == GROUPS_SOLVED && puzzle->givens[0])
        assert(groups_search_other(puzzle, endless, 0) >= GROUPS_BROKEN);
    printf("%d\n", outcome);
    free(solutions);
    free(trace.steps);
    free(trace.removed_by);
}

int main(void)
{
    for (int symbols, cell_count, group_count; scanf("%d %d %d", &symbols, &cell_count, &group_count) == 3;) {
        uint16_t *members = malloc(group_count * symbols * sizeof *members);
        uint8_t *givens = malloc(cell_count);
        for (int index = 0; index < group_count * symbols; index++)
            members[index] = read_number();
        for (int cell = 0; cell < cell_count; cell++)
            givens[cell] = read_number();
        exercise(&(struct groups_puzzle){symbols, cell_count, group_count, members, givens});
        free(members);
        free(givens);
    }
}
