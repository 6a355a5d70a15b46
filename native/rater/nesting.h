/* Levels 1 to 5: when a run stalls, patterns and inner chains turn more candidates off. */
#pragma once
#include <stdlib.h>

#include "cache.h"
#include "chain_finder.h"
#include "intersections.h"
#include "locked_sets.h"

/* Fills in the listing and the premises of an inner hint. The premises are what the enclosing run took from the
 * constraints through which the on statements were derived. */
static void compute_inner_premises(struct worker *worker, const struct run *run, struct reason *reason)
{
    struct listing listing;
    list_chain(worker, &reason->chain, run->search->depth + 1, reason->stall, &listing);
    statement *claims = allocate_at(worker, run->search->depth, (listing.length + 1) * sizeof *claims);
    candidate_set removed = without(run->search->grid, reason->stall->grid);
    uint16_t premises[MAX_CANDIDATES];
    int count = 0;
    for (int i = 0; i < listing.length; i++) {
        struct listed entry = listing.entries[i];
        claims[i] = entry.claim;
        if (!is_on(entry.claim) || entry.constraint == NONE)
            continue;
        FOR_EACH_MEMBER(member, worker->graph, entry.constraint) {
            if (contains(&removed, member))
                premises[count++] = member;
            erase(&removed, member);
        }
    }
    claims[listing.length] = listing.branch_count;
    reason->listing = claims;
    reason->listing_length = listing.length + 1;
    keep_premises(worker, run, reason, premises, count);
}

static struct reason *new_reason(struct worker *worker, struct run *run, const struct tallied_grid *stall)
{
    if (!run->reasons)
        run->reasons = allocate_at(worker, run->search->depth, worker->graph->count * sizeof *run->reasons);
    struct reason *reason = allocate_at(worker, run->search->depth, sizeof *reason);
    reason->stall = stall;
    reason->premise_count = NONE;
    reason->ancestry = NULL;
    return reason;
}

/* Whether the reason has premises, without which the reference drops it. A hint without any holds in the search's own
 * grid, where an easier technique would have found it. So only a hint of level 2 needs the check, since what its own
 * patterns and inner chains rest on does not count among its premises. */
static bool is_usable(struct worker *worker, const struct run *run, struct reason *reason)
{
    if (!worker->options->plain && !(reason->stall && reason->chain.family == RATER_LEVEL_2))
        return true;
    compute_premises(worker, run, reason);
    return reason->premise_count > 0;
}

static void shuffle_victims(const struct worker *worker, uint16_t *victims, int count)
{
    const struct candidate *candidates = worker->graph->candidates;
    for (int i = 1; i < count; i++) {
        int victim = victims[i], rank = worker->victim_rank[candidates[victim].cell], j = i;
        for (; j > 0 && worker->victim_rank[candidates[victims[j - 1]].cell] > rank; j--)
            victims[j] = victims[j - 1];
        victims[j] = victim;
    }
}

static void turn_off(struct worker *worker, struct run *run, struct reason *reason, uint16_t *victims, int count)
{
    if (!is_usable(worker, run, reason))
        return;
    if (worker->victim_rank)
        shuffle_victims(worker, victims, count);
    for (int i = 0; i < count; i++) {
        if (run->facts.of[victims[i]])
            continue;
        add_fact(run, statement_of(victims[i], false), FACT_REASONED);
        run->reasons[victims[i]] = reason;
        if (reason->stall)
            insert(&run->inner_victims, victims[i]);
    }
}

struct stalled_run {
    struct worker *worker;
    struct run *run;
    candidate_set grid;
};

static bool use_pattern(void *context, const struct pattern *pattern)
{
    struct stalled_run *stalled = context;
    struct reason *reason = new_reason(stalled->worker, stalled->run, NULL);
    reason->pattern = *pattern;
    uint16_t victims[MAX_CANDIDATES + 1];
    int count = list_block(stalled->worker->graph, &stalled->grid, pattern->victims, victims);
    turn_off(stalled->worker, stalled->run, reason, victims, count);
    return false;
}

static inline bool has_queued_off(const struct run *run) { return run->taken[0] < run->counts[0]; }

static void update_views(struct worker *worker, struct run *run)
{
    if (!run->views) {
        run->views = allocate_at(worker, run->search->depth, sizeof *run->views);
        *run->views = *run->search->views;
    }
    for (; run->viewed < run->counts[0]; run->viewed++) {
        const struct candidate *gone = &worker->graph->candidates[run->queues[0][run->viewed]];
        toggle_in_views(run->views, gone->cell, gone->digit);
    }
}

static bool use_patterns(struct worker *worker, struct run *run)
{
    struct stalled_run stalled = {worker, run, open_candidates(run)};
    update_views(worker, run);
    scan_intersections(run->views, use_pattern, &stalled);
    for (enum view view = HIDDEN_VIEW; view <= FISH_VIEW && !has_queued_off(run); view++)
        scan_locked_sets(ordinary_scan(worker->board, run->views, view, 2), use_pattern, &stalled);
    return has_queued_off(run);
}

/* Lists a cycle's victims by cell, as they are met going backwards along it, among the peers of each on statement. */
static int list_cycle_victims(const struct candidate_graph *graph, const struct chain *cycle,
                              const struct tallied_grid *at, uint16_t *victims)
{
    struct static_grid grid = {graph, &at->grid, &at->tallies};
    struct tree tree;
    struct listing listing;
    listing.branch_count = listing.length = 0;
    regrow_tree(&grid, cycle, &tree);
    list_cycle(&grid, &tree, cycle, &listing);
    candidate_set left = cycle_victims(&grid, &tree, cycle);
    int count = 0;
    for (int i = 0; i < listing.branch_ends[0]; i += 2) {
        FOR_EACH_RIVAL(rival, &graph->rival_lists, candidate_of(listing.entries[i].claim), false) {
            if (!contains(&left, rival))
                continue;
            FOR_EACH_MEMBER(member, graph, graph->candidates[rival].cell) {
                if (contains(&left, member))
                    victims[count++] = member;
                erase(&left, member);
            }
        }
    }
    return count;
}

/* Lists the candidates that a hint turns off. `victims` has room for every candidate, and one more. */
static int list_victims(const struct candidate_graph *graph, const struct chain *chain, const struct tallied_grid *at,
                        uint16_t *victims)
{
    if (is_cycle(chain))
        return list_cycle_victims(graph, chain, at, victims);
    victims[0] = candidate_of(chain->conclusion);
    if (!is_on(chain->conclusion))
        return 1;
    const struct candidate *target = &graph->candidates[victims[0]];
    return list_block(graph, &at->grid,
                      (struct block_of_candidates){only_cell(target->cell), ALL_NINE ^ bit(target->digit), false},
                      victims);
}

static int compare_chains(const void *a, const void *b) { return ranks_before(b, a) - ranks_before(a, b); }

static struct inner_result search_inside(struct worker *worker, struct chain_finder *finder, enum rater_family family)
{
    const struct inner_result *kept = look_up_in_cache(worker, family, &finder->at->grid);
    if (kept)
        return *kept;
    struct ranking *ranking = &finder->ranking;
    rank_chains(worker, finder, family);
    qsort(ranking->chains, ranking->count, sizeof *ranking->chains, compare_chains);
    struct inner_result result = {finder->at->grid, family, ranking->overlooked, 0, ranking->chains};
    for (int i = 0; i < ranking->count; i++) /* A cycle was ranked once for each victim. */
        if (i == 0 || ranking->chains[i].rank != ranking->chains[i - 1].rank)
            ranking->chains[result.count++] = ranking->chains[i];
    store_in_cache(worker, &result);
    return result;
}

static bool use_inner_chains(struct worker *worker, struct run *run, struct chain_finder *finder,
                             enum rater_family family)
{
    struct inner_result result = search_inside(worker, finder, family);
    run->is_closed = !result.overlooked && family != RATER_LEVEL_2; /* Which drops hints without premises. */
    if (!result.count)
        return false;
    struct tallied_grid *stall = allocate_at(worker, run->search->depth, sizeof *stall);
    *stall = *finder->at;
    for (int i = 0; i < result.count; i++) {
        struct reason *reason = new_reason(worker, run, stall);
        reason->chain = result.chains[i];
        uint16_t victims[MAX_CANDIDATES + 1];
        turn_off(worker, run, reason, victims, list_victims(worker->graph, &reason->chain, stall, victims));
    }
    return has_queued_off(run);
}

static bool use_inner_searches(struct worker *worker, struct run *run)
{
    assert(run->search->family >= RATER_LEVEL_2);
    static const int inner_families[][2] = {
        [RATER_LEVEL_2] = {RATER_STATIC, NONE},
        [RATER_LEVEL_3] = {RATER_STATIC, RATER_MULTIPLE},
        [RATER_LEVEL_4] = {RATER_DYNAMIC, NONE},
        [RATER_LEVEL_5] = {RATER_DYNAMIC, RATER_LEVEL_2},
    };
    check_cancel(worker);
    struct tallied_grid stall = {open_candidates(run), run->tallies};
    struct chain_finder *finder = begin_finder(worker, run->search->depth + 1, &stall);
    const int *families = inner_families[run->search->family];
    return use_inner_chains(worker, run, finder, families[0]) ||
           (families[1] != NONE && use_inner_chains(worker, run, finder, families[1]));
}

/* Turns more candidates off by patterns, or else by an inner search. False if there is nothing to add. */
static bool extend_stalled_run(struct worker *worker, struct run *run)
{
    assert(!run->clashed && !has_queued_off(run) && run->taken[1] == run->counts[1]);
    if (run->patterns_tried_at != run->counts[0]) {
        run->patterns_tried_at = run->counts[0];
        if (use_patterns(worker, run))
            return true;
    }
    return run->search->family >= RATER_LEVEL_2 && use_inner_searches(worker, run);
}
