/* Ends a rating early, by showing that no later step can raise ER.
 *
 * If singles and the eliminations of some family solve the grid in any order, then the family has a hint at every point
 * of the real path, since such an elimination either stays available or is made by easier techniques. So the path never
 * needs a harder family, and what that one can rate is bounded. */
#pragma once
#include "nesting.h"
#include "singles.h"

/* Where the last attempt got stuck. Another is futile until ER rises or the path removes one of these candidates. */
struct outlook {
    int ceiling;
    struct stall residue;
};

/* A branch holds each candidate at most once. The family's own step is no worse than some contradiction, while the one
 * below it may offer only a hint of nine branches. */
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

/* A static chain that stays available keeps its length, so only the short ones count. */
static candidate_set static_victims(const struct web *web, struct inquiry *inquiry, int ceiling)
{
    candidate_set victims = {0};
    begin_closure(&(struct static_grid){web, &inquiry->at->grid, &inquiry->at->tallies}, MIXED_PASS, &inquiry->closure);
    for (int complexity = 4; tenths(base_rating(RATER_STATIC, RATER_XY_CHAIN) + length_rating(complexity)) <= ceiling;
         complexity += 2)
        if (!deepen_closure(web, &inquiry->closure, &victims))
            break;
    return victims;
}

static void run_if_false(struct worker *worker, struct search *search, int start, struct ranking *unused)
{
    (void)unused;
    if (contains(&search->grid, start) && !contains(&worker->web->truths, start))
        run_from(worker, search, state(start, true));
}

static candidate_set contradiction_victims(struct worker *worker, struct inquiry *inquiry, enum rater_family family)
{
    struct search *search = &inquiry->search;
    candidate_set victims = {0};
    begin_search(worker, search, family, 0, &inquiry->at->grid, &inquiry->at->tallies);
    clear_ranking(&inquiry->ranking, worker->web, true);
    share_items(worker, search, run_if_false, worker->web->count, &inquiry->ranking);
    FOR_EACH_CANDIDATE(start, without(search->grid, worker->web->truths))
        if (search->runs[state(start, true)]->clashed)
            insert(&victims, start);
    return victims;
}

/* Whether no step from here on rates above `ceiling`, which is 7.0 or more. The board must have no single. */
static bool stays_within(struct worker *worker, struct outlook *outlook, int ceiling, enum rater_family last_family)
{
    const struct web *web = worker->web;
    struct stall *residue = &outlook->residue;
    enum rater_family family = strongest_family_within(ceiling, set_size(&web->grid));
    if (last_family > family || (ceiling == outlook->ceiling && is_empty(without(residue->grid, web->grid))))
        return false;
    outlook->ceiling = ceiling;
    residue->grid = web->grid;
    struct board board = *worker->board;
    while (board.empty) {
        count_members(web, &residue->grid, &residue->tallies);
        struct inquiry *inquiry = begin_inquiry(worker, 0, residue);
        candidate_set victims = family == RATER_STATIC ? static_victims(web, inquiry, ceiling)
                                                       : contradiction_victims(worker, inquiry, family);
        if (is_empty(victims))
            return false;
        FOR_EACH_CANDIDATE(victim, victims)
            toggle_candidate(&board, web->candidates[victim].cell, web->candidates[victim].digit);
        place_all_singles(&board, NAKED_SINGLE_RATING);
        residue->grid = grid_of(web, &board, residue->grid);
    }
    return true;
}
