/* The way in to every family of chains, by the plain path or the tuned one. */
#pragma once
#include "pruning.h"

/* The searches of one grid, each harder than the last, and what one can pass on to the next. */
struct inquiry {
    const struct stall *at;
    int depth;
    struct ranking ranking;
    bool has_closure;
    struct closure closure; /* Left by the static family for the multiple. */
    struct search search;   /* Left by one dynamic level for the next. */
    candidate_set nishio_cleared;
};

static struct inquiry *begin_inquiry(struct worker *worker, int depth, const struct stall *at)
{
    struct inquiry *inquiry = worker->inquiries[depth];
    if (!inquiry) {
        inquiry = worker->inquiries[depth] = allocate_lasting(worker, sizeof *inquiry);
        inquiry->nishio_cleared = (candidate_set){0};
    }
    inquiry->at = at;
    inquiry->depth = depth;
    inquiry->has_closure = false;
    return inquiry;
}

static void rank_chains_plainly(struct worker *worker, struct inquiry *inquiry, enum rater_family family)
{
    const struct stall *at = inquiry->at;
    if (family == RATER_STATIC) {
        offer_every_static_chain(&(struct static_grid){worker->web, &at->grid, &at->tallies}, &inquiry->ranking);
    } else {
        begin_search(worker, &inquiry->search, family, inquiry->depth, &at->grid, &at->tallies);
        offer_every_forcing_chain(worker, &inquiry->search, &inquiry->ranking);
    }
}

static void rank_chains_quickly(struct worker *worker, struct inquiry *inquiry, enum rater_family family)
{
    const struct stall *at = inquiry->at;
    struct search *search = &inquiry->search;
    if (family == RATER_STATIC || (family == RATER_MULTIPLE && !inquiry->has_closure)) {
        offer_static_chains(&(struct static_grid){worker->web, &at->grid, &at->tallies}, &inquiry->closure,
                            &inquiry->ranking);
        inquiry->has_closure = true;
    }
    if (family == RATER_STATIC)
        return;
    if (inquiry->depth == 0 && family >= RATER_LEVEL_1 && family <= RATER_LEVEL_3)
        raise_search(worker, search, family);
    else
        begin_search(worker, search, family, inquiry->depth, &at->grid, &at->tallies);
    if (family == RATER_NISHIO)
        offer_nishio_chains(worker, search, &inquiry->nishio_cleared, &inquiry->ranking);
    else if (family == RATER_MULTIPLE)
        offer_multiple_chains(worker, search, &inquiry->closure, &inquiry->ranking);
    else
        offer_dynamic_chains(worker, search, &inquiry->ranking);
}

/* The multiple family may be asked only once the static family has found nothing, and levels 1 to 3 of the outermost
 * search once the level below has. */
static void rank_chains(struct worker *worker, struct inquiry *inquiry, enum rater_family family)
{
    clear_ranking(&inquiry->ranking, worker->web, inquiry->depth == 0);
    (worker->options->plain ? rank_chains_plainly : rank_chains_quickly)(worker, inquiry, family);
}

static void list_chain(struct worker *worker, const struct chain *chain, int depth, const struct stall *at,
                       struct listing *listing)
{
    if (chain->family == RATER_STATIC) {
        list_static_chain(&(struct static_grid){worker->web, &at->grid, &at->tallies}, chain, listing);
        return;
    }
    struct search search;
    begin_search(worker, &search, chain->family, depth, &at->grid, &at->tallies);
    list_forcing_chain(worker, &search, chain, listing);
}
