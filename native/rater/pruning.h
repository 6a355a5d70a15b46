/* The same rankings as offer_every_forcing_chain gives, from fewer runs. */
#pragma once
#include "closure.h"
#include "forcing_chains.h"

/* Offers the Nishio hints. Only a false assumption can clash, and a digit that failed before fails again until it loses
 * a place. `cleared` is the grid in which the family last found nothing. */
static void offer_nishio_chains(struct worker *worker, struct search *search, candidate_set *cleared,
                                struct ranking *ranking)
{
    const struct candidate_graph *graph = worker->graph;
    nine_set changed = is_empty(*cleared) ? ALL_NINE : 0;
    FOR_EACH_CANDIDATE(gone, without(*cleared, search->grid))
        changed |= bit(graph->candidates[gone].digit);
    FOR_EACH_CANDIDATE(start, search->grid)
        if (changed & bit(graph->candidates[start].digit))
            offer_contradiction(worker, search, statement_of(start, !contains(&graph->solution, start)), ranking);
    if (!ranking->count)
        *cleared = search->grid;
}

static inline int first_member(const struct candidate_graph *graph, const struct search *search, int constraint)
{
    return first_candidate(both(graph->members[constraint], search->grid));
}

static inline void offer_constraint(struct worker *worker, struct search *search, int constraint,
                                    struct ranking *ranking)
{
    offer_agreements(worker, search, constraint < CELLS ? RATER_CELL : RATER_UNIT,
                     first_member(worker->graph, search, constraint), constraint_link(constraint), ranking);
}

/* Offers the hints of the constraints whose members agree in the closure. Branches that agree on an on statement also
 * agree on turning its cellmates off, so the off ones are filter enough. */
static void offer_multiple_chains(struct worker *worker, struct search *search, const struct closure *closure,
                                  struct ranking *ranking)
{
    const struct candidate_graph *graph = worker->graph;
    candidate_set reach[MAX_CANDIDATES];
    spread_closure(&(struct static_grid){graph, &search->grid, &search->tallies}, closure, reach);
    for (int constraint = 0; constraint < CONSTRAINTS; constraint++) {
        candidate_set agreed = search->grid;
        FOR_EACH_MEMBER(member, graph, constraint)
            agreed = both(agreed, reach[member]);
        if (is_empty(agreed) || tally_count(search->tallies.of[constraint]) < 2)
            continue;
        if (cell_size(graph, &search->tallies, first_member(graph, search, constraint)) >= 3)
            offer_constraint(worker, search, constraint, ranking);
        else
            ranking->overlooked = true;
    }
}

/* Whether the run from the start's being off could give a hint. Turning on a rival turns the start off, so a closed run
 * from there holds all that this one would. */
static bool needs_run_from_off(const struct candidate_graph *graph, const struct search *search, int start,
                               bool seeks_double)
{
    const struct run *own = search->runs[statement_of(start, true)];
    assert(own && own->family == search->family);
    candidate_set shared[2] = {own->derived[0], own->derived[1]};
    FOR_EACH_RIVAL(rival, &graph->rival_lists, start, true) {
        const struct run *run = search->runs[statement_of(rival, true)];
        if (!run || run->clashed || !run->is_closed)
            continue;
        for (int on = 0; on <= 1; on++)
            shared[on] = both(shared[on], run->derived[on]);
        if (!seeks_double || is_empty(either(shared[0], shared[1])))
            return false;
    }
    return true;
}

static void try_from_on(struct worker *worker, struct search *search, int start, struct ranking *ranking)
{
    if (contains(&search->grid, start))
        offer_contradiction(worker, search, statement_of(start, true), ranking);
}

static void try_from_off(struct worker *worker, struct search *search, int start, struct ranking *ranking)
{
    bool polyvalue = cell_size(worker->graph, &search->tallies, start) >= 3;
    if (!contains(&search->grid, start) || !needs_run_from_off(worker->graph, search, start, polyvalue))
        return;
    offer_contradiction(worker, search, statement_of(start, false), ranking);
    if (polyvalue)
        offer_agreements(worker, search, RATER_DOUBLE, start, CELL_LINK, ranking);
}

static void try_constraint(struct worker *worker, struct search *search, int constraint, struct ranking *ranking)
{
    if (tally_count(search->tallies.of[constraint]) < 2)
        return;
    candidate_set agreed[2] = {search->grid, search->grid};
    FOR_EACH_MEMBER(member, worker->graph, constraint) {
        const struct run *run = search->runs[statement_of(member, true)];
        for (int on = 0; run && on <= 1; on++)
            agreed[on] = both(agreed[on], run->derived[on]);
    }
    if (!is_empty(either(agreed[0], agreed[1])))
        offer_constraint(worker, search, constraint, ranking);
}

/* Offers the hints of the dynamic family or a higher level. The runs from on come first, since the rest reads them. */
static void offer_dynamic_chains(struct worker *worker, struct search *search, struct ranking *ranking)
{
    share_items(worker, search, try_from_on, worker->graph->count, ranking);
    share_items(worker, search, try_from_off, worker->graph->count, ranking);
    share_items(worker, search, try_constraint, CONSTRAINTS, ranking);
}
