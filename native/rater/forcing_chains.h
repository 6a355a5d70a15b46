/* Nishio, multiple and dynamic chains: hints made of runs that clash, or of runs that agree. */
#pragma once
#include "ancestry.h"

static struct run *finish_run(struct worker *worker, struct search *search, statement root)
{
    check_cancel(worker);
    struct run *run = search->runs[root];
    if (!run) {
        run = search->runs[root] = allocate_at(worker, search->depth, sizeof *run);
        begin_run(run, search, root);
        drain_queues(worker->graph, run);
    }
    while (!run->clashed && search->family >= RATER_LEVEL_1 && worker->nesting.extend_stalled_run(worker, run))
        drain_queues(worker->graph, run);
    run->family = search->family;
    return run;
}

static inline struct run *run_from(struct worker *worker, struct search *search, statement root)
{
    struct run *run = search->runs[root];
    return run && run->family == search->family ? run : finish_run(worker, search, root);
}

/* The assumptions of a hint that has one branch for each. Returns how many. */
static int list_roots(const struct candidate_graph *graph, const struct search *search, const struct chain *chain,
                      statement *roots)
{
    int count = 0;
    if (chain->form == RATER_DOUBLE) {
        roots[count++] = chain->root;
        roots[count++] = opposite(chain->root);
        return count;
    }
    FOR_EACH_MEMBER(member, graph, constraint_of(graph, candidate_of(chain->root), chain->link))
        if (contains(&search->grid, member))
            roots[count++] = statement_of(member, true);
    return count;
}

static int list_branches(struct worker *worker, struct search *search, const struct chain *chain,
                         struct branch *branches)
{
    if (chain->form == RATER_CONTRADICTION) {
        struct run *run = run_from(worker, search, chain->root);
        assert(run->clashed);
        branches[0] = (struct branch){run, statement_of(candidate_of(run->clashing), true)};
        branches[1] = (struct branch){run, statement_of(candidate_of(run->clashing), false)};
        return 2;
    }
    statement roots[9];
    int count = list_roots(worker->graph, search, chain, roots);
    for (int i = 0; i < count; i++)
        branches[i] = (struct branch){run_from(worker, search, roots[i]), chain->conclusion};
    return count;
}

static inline int hint_constraint(const struct candidate_graph *graph, const struct chain *chain)
{
    return chain->form == RATER_CELL || chain->form == RATER_UNIT
               ? constraint_of(graph, candidate_of(chain->root), chain->link)
               : NONE;
}

static void list_forcing_chain(struct worker *worker, struct search *search, const struct chain *chain,
                               struct listing *listing)
{
    struct branch branches[9];
    int count = list_branches(worker, search, chain, branches);
    listing->branch_count = listing->length = 0;
    for (int i = 0; i < count; i++)
        list_branch(worker, branches[i], hint_constraint(worker->graph, chain), listing);
}

/* A conclusion's place among those of one root and form: on before off, each in the order in which the first branch
 * derived them. */
static unsigned sequence_in(const struct run *run, statement conclusion)
{
    assert(contains(&run->derived[is_on(conclusion)], candidate_of(conclusion)));
    unsigned index = 0;
    while (run->queues[is_on(conclusion)][index] != candidate_of(conclusion))
        index++;
    return is_on(conclusion) ? index : MAX_CANDIDATES + index;
}

static void measure_and_offer(struct worker *worker, struct chain *chain, const struct branch *branches, int count,
                              struct ranking *ranking)
{
    statement effect = effect_of(worker->graph, &branches[0].run->search->tallies, chain->conclusion);
    const struct chain *best = best_with_effect(ranking, effect);
    int bound = best && !worker->options->plain ? best->complexity : INT_MAX;
    int complexity = complexity_of(worker, branches, count, bound);
    if (complexity > bound)
        return;
    rank_chain(chain, complexity,
               chain->form == RATER_CONTRADICTION ? 0 : sequence_in(branches[0].run, chain->conclusion));
    offer_chain(ranking, effect, chain);
}

static void offer_contradiction(struct worker *worker, struct search *search, statement root, struct ranking *ranking)
{
    if (!run_from(worker, search, root)->clashed)
        return;
    struct chain chain = {
        .family = search->family, .form = RATER_CONTRADICTION, .root = root, .conclusion = opposite(root)};
    struct branch branches[2];
    measure_and_offer(worker, &chain, branches, list_branches(worker, search, &chain, branches), ranking);
}

/* Offers a hint for each statement that all the branches derive. A run that clashed still counts, with what it knew at
 * that moment. */
static void offer_agreements(struct worker *worker, struct search *search, enum rater_form form, int start,
                             enum link link, struct ranking *ranking)
{
    struct chain chain = {.family = search->family, .form = form, .link = link, .root = statement_of(start, true)};
    struct branch branches[9];
    int count = list_branches(worker, search, &chain, branches);
    for (int on = 1; on >= 0; on--) {
        candidate_set agreed = search->grid;
        for (int i = 0; i < count; i++)
            agreed = both(agreed, branches[i].run->derived[on]);
        FOR_EACH_CANDIDATE(candidate, agreed) {
            chain.conclusion = statement_of(candidate, on);
            for (int i = 0; i < count; i++)
                branches[i].end = chain.conclusion;
            measure_and_offer(worker, &chain, branches, count, ranking);
        }
    }
}

static inline bool is_first_member(const struct candidate_graph *graph, const candidate_set *grid, int candidate,
                                   enum link link)
{
    FOR_EACH_MEMBER(member, graph, constraint_of(graph, candidate, link))
        if (contains(grid, member))
            return member == candidate;
    return false;
}

static inline int cell_size(const struct candidate_graph *graph, const struct tallies *tallies, int candidate)
{
    return tally_count(tallies->of[graph->candidates[candidate].cell]);
}

/* Offers every hint that the reference finds. It tries a unit from its first place only, and starts the multiple family
 * at no cell with two candidates. So that family overlooks some units (its blind spot), and ratings depend on it. */
static void offer_every_forcing_chain(struct worker *worker, struct search *search, struct ranking *ranking)
{
    const struct candidate_graph *graph = worker->graph;
    FOR_EACH_CANDIDATE(start, search->grid) {
        bool polyvalue = cell_size(graph, &search->tallies, start) >= 3;
        if (search->family != RATER_MULTIPLE) {
            offer_contradiction(worker, search, statement_of(start, true), ranking);
            offer_contradiction(worker, search, statement_of(start, false), ranking);
        }
        if (search->family >= RATER_DYNAMIC && polyvalue)
            offer_agreements(worker, search, RATER_DOUBLE, start, CELL_LINK, ranking);
        if (search->family >= RATER_DYNAMIC || (search->family == RATER_MULTIPLE && polyvalue))
            for (enum link link = CELL_LINK; link < LINKS; link++)
                if (is_first_member(graph, &search->grid, start, link))
                    offer_agreements(worker, search, link == CELL_LINK ? RATER_CELL : RATER_UNIT, start, link, ranking);
    }
}
