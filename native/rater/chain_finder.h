/* Finds and ranks the chains of any family in one grid, by the plain path or the tuned one. */
#pragma once
#include "pruning.h"

/* The searches of one grid, each harder than the last, and what one can pass on to the next. */
struct chain_finder {
    const struct tallied_grid *at;
    int depth;
    struct ranking ranking;
    bool has_closure;
    struct closure closure; /* Left by the static family for the multiple. */
    struct search search;   /* Left by one dynamic level for the next. */
    candidate_set nishio_cleared;
};

static struct chain_finder *begin_finder(struct worker *worker, int depth, const struct tallied_grid *at)
{
    assert(depth < MAX_DEPTH);
    struct chain_finder *finder = worker->finders[depth];
    if (!finder) {
        finder = worker->finders[depth] = allocate_for_rating(worker, sizeof *finder);
        finder->nishio_cleared = (candidate_set){0};
    }
    finder->at = at;
    finder->depth = depth;
    finder->has_closure = false;
    return finder;
}

static void rank_chains_plainly(struct worker *worker, struct chain_finder *finder, enum rater_family family)
{
    const struct tallied_grid *at = finder->at;
    if (family == RATER_STATIC) {
        offer_every_static_chain(&(struct static_grid){worker->graph, &at->grid, &at->tallies}, &finder->ranking);
    } else {
        begin_search(worker, &finder->search, family, finder->depth, &at->grid, &at->tallies);
        offer_every_forcing_chain(worker, &finder->search, &finder->ranking);
    }
}

static void rank_chains_quickly(struct worker *worker, struct chain_finder *finder, enum rater_family family)
{
    const struct tallied_grid *at = finder->at;
    struct search *search = &finder->search;
    if (family == RATER_STATIC || (family == RATER_MULTIPLE && !finder->has_closure)) {
        offer_static_chains(&(struct static_grid){worker->graph, &at->grid, &at->tallies}, &finder->closure,
                            &finder->ranking);
        finder->has_closure = true;
    }
    if (family == RATER_STATIC)
        return;
    assert(!finder->ranking.count); /* The static family has no hint. */
    bool carries_on = finder->depth == 0 && family >= RATER_LEVEL_1 && family <= RATER_LEVEL_3;
    assert(!carries_on || (search->family == family - 1 && same_set(search->grid, at->grid)));
    if (carries_on)
        set_search_family(worker, search, family);
    else
        begin_search(worker, search, family, finder->depth, &at->grid, &at->tallies);
    if (family == RATER_NISHIO)
        offer_nishio_chains(worker, search, &finder->nishio_cleared, &finder->ranking);
    else if (family == RATER_MULTIPLE)
        offer_multiple_chains(worker, search, &finder->closure, &finder->ranking);
    else
        offer_dynamic_chains(worker, search, &finder->ranking);
}

/* Leaves the family's best hints in the finder's ranking. The multiple family may be asked only once the static family
 * has found nothing, and levels 1 to 3 of the outermost search once the level below has. */
static void rank_chains(struct worker *worker, struct chain_finder *finder, enum rater_family family)
{
    clear_ranking(&finder->ranking, worker->graph, finder->depth == 0);
    (worker->options->plain ? rank_chains_plainly : rank_chains_quickly)(worker, finder, family);
}

static void list_chain(struct worker *worker, const struct chain *chain, int depth, const struct tallied_grid *at,
                       struct listing *listing)
{
    if (chain->family == RATER_STATIC) {
        list_static_chain(&(struct static_grid){worker->graph, &at->grid, &at->tallies}, chain, listing);
        return;
    }
    struct search search;
    begin_search(worker, &search, chain->family, depth, &at->grid, &at->tallies);
    list_forcing_chain(worker, &search, chain, listing);
}
