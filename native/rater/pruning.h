/* The same rankings as offer_every_forcing_chain gives, from fewer runs. */
#pragma once
#include "closure.h"
#include "forcing_chains.h"

/* Only a false assumption can clash, and a digit that failed before fails again until it loses a place. */
static void offer_nishio_chains(struct worker *worker, struct search *search, struct ranking *ranking)
{
    const struct web *web = worker->web;
    nine_set changed = is_empty(worker->nishio_cleared) ? ALL_NINE : 0;
    FOR_EACH_CANDIDATE(gone, without(worker->nishio_cleared, search->grid))
        changed |= bit(web->candidates[gone].digit);
    FOR_EACH_CANDIDATE(start, search->grid)
        if (changed & bit(web->candidates[start].digit))
            offer_contradiction(worker, search, state(start, !contains(&web->truths, start)), ranking);
    if (!ranking->count)
        worker->nishio_cleared = search->grid;
}

/* Branches that agree on an on statement also agree on turning its cellmates off, so the off ones are filter enough. */
static void offer_multiple_chains(struct worker *worker, struct search *search, const struct closure *closure, struct ranking *ranking)
{
    const struct web *web = worker->web;
    candidate_set reach[MAX_CANDIDATES];
    spread_closure(&(struct static_grid){web, &search->grid, &search->tallies}, closure, reach);
    for (int constraint = 0; constraint < CONSTRAINTS; constraint++) {
        candidate_set agreed = search->grid;
        FOR_EACH_MEMBER(member, web, constraint)
            agreed = both(agreed, reach[member]);
        if (is_empty(agreed) | (tally_count(search->tallies.of[constraint]) < 2))
            continue;
        int start = first_candidate(both(web->members[constraint], search->grid));
        if (cell_size(web, &search->tallies, start) >= 3)
            offer_agreements(worker, search, constraint < CELLS ? RATER_CELL : RATER_UNIT, start, constraint_link(constraint), ranking);
    }
}

/* Turning on a rival turns the start off, so unless that run clashes, it holds all that the start's being off leads to.
 * This fails at level 3, whose inner search has a blind spot, and at level 5, which drops some inner hints. */
static bool needs_run_from_off(struct worker *worker, struct search *search, int start, bool seeks_double)
{
    if (search->family == RATER_LEVEL_3 || search->family == RATER_LEVEL_5)
        return true;
    const struct run *own = run_from(worker, search, state(start, true));
    candidate_set shared[2] = {own->derived[0], own->derived[1]};
    FOR_EACH_RIVAL(rival, &worker->web->rival_lists, start, true) {
        if (!contains(&search->grid, rival))
            continue;
        const struct run *run = run_from(worker, search, state(rival, true));
        if (run->clashed)
            continue;
        for (int on = 0; on <= 1; on++)
            shared[on] = both(shared[on], run->derived[on]);
        if (!seeks_double || is_empty(either(shared[0], shared[1])))
            return false;
    }
    return true;
}

static void offer_dynamic_chains(struct worker *worker, struct search *search, struct ranking *ranking)
{
    const struct web *web = worker->web;
    FOR_EACH_CANDIDATE(start, search->grid)
        offer_contradiction(worker, search, state(start, true), ranking);
    FOR_EACH_CANDIDATE(start, search->grid) {
        bool crowded = cell_size(web, &search->tallies, start) >= 3;
        if (!needs_run_from_off(worker, search, start, crowded))
            continue;
        offer_contradiction(worker, search, state(start, false), ranking);
        if (crowded)
            offer_agreements(worker, search, RATER_DOUBLE, start, CELL_LINK, ranking);
    }
    for (int constraint = 0; constraint < CONSTRAINTS; constraint++) {
        candidate_set agreed[2] = {search->grid, search->grid};
        if (tally_count(search->tallies.of[constraint]) < 2)
            continue;
        FOR_EACH_MEMBER(member, web, constraint)
            if (contains(&search->grid, member))
                for (int on = 0; on <= 1; on++)
                    agreed[on] = both(agreed[on], search->runs[state(member, true)]->derived[on]);
        if (is_empty(either(agreed[0], agreed[1])))
            continue;
        int start = first_candidate(both(web->members[constraint], search->grid));
        offer_agreements(worker, search, constraint < CELLS ? RATER_CELL : RATER_UNIT, start, constraint_link(constraint), ranking);
    }
}
