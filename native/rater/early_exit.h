/* Ends a rating early, by showing that no later step can raise ER.
 *
 * If singles and the eliminations of some family solve the grid in any order, then the family has a hint at every point
 * of the real path, since such an elimination either stays available or is made by easier techniques. So the path never
 * needs a harder family, and what that one can rate is bounded. */
#pragma once
#include "nesting.h"
#include "singles.h"

/* Where the last attempt got stuck. Another is futile until ER rises or the path removes one of these candidates. */
struct early_exit {
    int ceiling;
    struct tallied_grid remaining;
};

/* An upper bound on the rating of a step, if the family has a hint. A branch holds each candidate at most once. The
 * family's own step is no worse than some contradiction, while the one below it may offer only a hint of nine
 * branches. */
static int worst_rating(enum rater_family family, int candidates)
{
    int own = tenths(base_rating(family, RATER_CONTRADICTION) + length_rating(2 * (candidates + 1)));
    int below = tenths(base_rating(family - 1, RATER_UNIT) + length_rating(9 * (candidates + 1)));
    return own > below ? own : below;
}

static enum rater_family strongest_family_within(int ceiling, int candidates)
{
    return worst_rating(RATER_LEVEL_1, candidates) <= ceiling   ? RATER_LEVEL_1
           : worst_rating(RATER_DYNAMIC, candidates) <= ceiling ? RATER_DYNAMIC
                                                                : RATER_STATIC;
}

/* The victims of the static chains that rate no higher than `ceiling`. A chain that stays available keeps its
 * length. */
static candidate_set static_victims(const struct candidate_graph *graph, struct chain_finder *finder, int ceiling)
{
    candidate_set victims = {0};
    begin_closure(&(struct static_grid){graph, &finder->at->grid, &finder->at->tallies}, MIXED_PASS, &finder->closure);
    for (int complexity = 4; tenths(base_rating(RATER_STATIC, RATER_XY_CHAIN) + length_rating(complexity)) <= ceiling;
         complexity += 2)
        if (!deepen_closure(graph, &finder->closure, &victims))
            break;
    return victims;
}

static void run_if_false(struct worker *worker, struct search *search, int start, struct ranking *unused)
{
    (void)unused;
    if (contains(&search->grid, start) && !contains(&worker->graph->solution, start))
        run_from(worker, search, statement_of(start, true));
}

static candidate_set contradiction_victims(struct worker *worker, struct chain_finder *finder, enum rater_family family)
{
    struct search *search = &finder->search;
    candidate_set victims = {0};
    begin_search(worker, search, family, 0, &finder->at->grid, &finder->at->tallies);
    clear_ranking(&finder->ranking, worker->graph, true);
    share_items(worker, search, run_if_false, worker->graph->count, &finder->ranking);
    FOR_EACH_CANDIDATE(start, without(search->grid, worker->graph->solution))
        if (search->runs[statement_of(start, true)]->clashed)
            insert(&victims, start);
    return victims;
}

/* Whether no step from here on rates above `ceiling`, which is 7.0 or more. The board must have no single. */
static bool stays_within(struct worker *worker, struct early_exit *early_exit, int ceiling,
                         enum rater_family last_family)
{
    assert(ceiling >= 70);
    assert(!lanes_with_a_single(&worker->board->views.of[HIDDEN_VIEW]));
    assert(!lanes_with_a_single(&worker->board->views.of[NAKED_VIEW]));
    const struct candidate_graph *graph = worker->graph;
    struct tallied_grid *remaining = &early_exit->remaining;
    enum rater_family family = strongest_family_within(ceiling, set_size(&graph->grid));
    if (last_family > family || (ceiling == early_exit->ceiling && is_empty(without(remaining->grid, graph->grid))))
        return false;
    early_exit->ceiling = ceiling;
    remaining->grid = graph->grid;
    struct board board = *worker->board;
    while (board.empty) {
        count_members(graph, &remaining->grid, &remaining->tallies);
        struct chain_finder *finder = begin_finder(worker, 0, remaining);
        candidate_set victims = family == RATER_STATIC ? static_victims(graph, finder, ceiling)
                                                       : contradiction_victims(worker, finder, family);
        if (is_empty(victims))
            return false;
        FOR_EACH_CANDIDATE(victim, victims)
            toggle_candidate(&board, graph->candidates[victim].cell, graph->candidates[victim].digit);
        place_all_singles(&board, NAKED_SINGLE_RATING);
        remaining->grid = grid_of(graph, &board, remaining->grid);
    }
    return true;
}
