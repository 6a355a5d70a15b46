/* A run: what follows from one assumption, in the reference's order, in every family but the static one. It ends when
 * it clashes (derives a statement and its opposite) or stalls (has nothing left to derive). */
#pragma once
#include "chain.h"
#include "pattern.h"
#include "thread_pool.h"

/* What a run knows of a candidate; 0 while it is open. The low bits are the parent's candidate, the next two
 * are the link by which the parent implied it, and the rest are flags. */
typedef uint16_t fact;
enum {
    PARENT_MASK = MAX_CANDIDATES - 1,
    LINK_SHIFT = 9,
    LINK_MASK = 3,
    FACT_ROOT = 1 << 11,
    FACT_REASONED = 1 << 12, /* It has a reason, not a parent. */
    FACT_ABSENT = 1 << 13,   /* It was not in the grid. */
    FACT_OFF = 1 << 14,
    FACT_ON = 1 << 15,
};
_Static_assert(MAX_CANDIDATES == 1 << LINK_SHIFT && LINKS == LINK_MASK + 1, "a parent and a link fill their fields");

static inline int fact_parent(fact known) { return known & PARENT_MASK; }
static inline enum link fact_link(fact known) { return known >> LINK_SHIFT & LINK_MASK; }

struct facts {
    VECTOR_ALIGNED fact of[MAX_CANDIDATES];
};

/* A search for the hints of one family in one grid. */
struct search {
    enum rater_family family;
    int depth;
    candidate_set grid;
    struct tallies tallies;
    struct facts facts;                   /* As each run begins. */
    struct views *views;                  /* Likewise; from level 1 on. */
    struct run *runs[2 * MAX_CANDIDATES]; /* By root; made on demand. */
};

/* The pattern or inner hint that turned some candidates off when a run stalled. */
struct reason {
    const struct tallied_grid *stall; /* NULL for a pattern. */
    union {
        struct pattern pattern;
        struct chain chain;
    };
    /* Worked out on demand, as few reasons ever lead to a hint. */
    int premise_count; /* NONE until then. */
    const uint16_t *premises;
    int listing_length;
    const statement *listing;
    const struct ancestry *ancestry;
};

/* A grid with the tallies of its constraints: the board's, or that of a run which has stalled. */
struct tallied_grid {
    candidate_set grid;
    struct tallies tallies;
};

struct run {
    struct facts facts;
    struct tallies tallies;   /* Off candidates leave these when they are taken from the queue. */
    candidate_set derived[2]; /* Off and on, as of the run's end. */
    const struct search *search;
    enum rater_family family; /* The level at which it last ran. */

    int counts[2], taken[2];
    uint16_t queues[2][MAX_CANDIDATES + 1]; /* Off and on, in order of derivation. */

    bool is_closed; /* Nothing follows at its level that it does not hold. */
    bool clashed;
    statement clashing; /* The statement whose opposite was known. It is in none of the lists. */
    fact clashing_fact;

    struct views *views;     /* Brought up to date at each stall. */
    int viewed;              /* How many off candidates have left them. */
    int patterns_tried_at;   /* How many were off when patterns were last looked for. */
    struct reason **reasons; /* By candidate. */
    candidate_set inner_victims;

    atomic_bool is_locked;  /* Guards what is worked out on demand: ancestries, and the details of reasons. */
    candidate_set measured; /* The on candidates whose ancestry is known. */
    const struct ancestry *ancestries[MAX_CANDIDATES];
};

static inline void gather_derived(const struct candidate_graph *graph, struct run *run)
{
    for (unsigned word = 0; word < SET_WORDS; word++) {
        uint64_t off = 0, on = 0;
        for (unsigned lane = 0; lane < 64 && 64 * word < (unsigned)graph->count; lane += SHORT_LANES) {
            short_vector facts = *(const short_vector *)&run->facts.of[64 * word + lane];
            off |= (uint64_t)nonzero_lanes(facts & FACT_OFF) << lane;
            on |= (uint64_t)nonzero_lanes(facts & FACT_ON) << lane;
        }
        run->derived[0].words[word] = off;
        run->derived[1].words[word] = on;
    }
}

/* Moves a search to another family. Runs that were already made carry on from where they stalled. */
static void set_search_family(struct worker *worker, struct search *search, enum rater_family family)
{
    const struct candidate_graph *graph = worker->graph;
    search->family = family;
    if (family < RATER_LEVEL_1 || search->views)
        return;
    search->views = memset(allocate_at(worker, search->depth, sizeof *search->views), 0, sizeof *search->views);
    FOR_EACH_CANDIDATE(candidate, search->grid)
        toggle_in_views(search->views, graph->candidates[candidate].cell, graph->candidates[candidate].digit);
}

static void begin_search(struct worker *worker, struct search *search, enum rater_family family, int depth,
                         const candidate_set *grid, const struct tallies *tallies)
{
    assert(family != RATER_STATIC && depth < MAX_DEPTH);
    free_runs(worker, depth);
    search->depth = depth;
    search->grid = *grid;
    search->tallies = *tallies;
    memset(&search->facts, 0, sizeof search->facts);
    FOR_EACH_CANDIDATE(absent, without(worker->graph->listed, *grid))
        search->facts.of[absent] = FACT_ABSENT;
    memset(search->runs, 0, 2 * worker->graph->count * sizeof *search->runs);
    search->views = NULL;
    set_search_family(worker, search, family);
}

static inline void add_fact(struct run *run, statement claim, fact how)
{
    assert(!run->facts.of[candidate_of(claim)]);
    run->facts.of[candidate_of(claim)] = how | (is_on(claim) ? FACT_ON : FACT_OFF);
    run->queues[is_on(claim)][run->counts[is_on(claim)]++] = candidate_of(claim);
}

static void begin_run(struct run *run, const struct search *search, statement root)
{
    assert(contains(&search->grid, candidate_of(root)));
    run->facts = search->facts;
    run->tallies = search->tallies;
    run->search = search;
    run->patterns_tried_at = NONE;
    run->counts[0] = run->counts[1] = run->taken[0] = run->taken[1] = run->viewed = 0;
    run->clashed = false;
    run->is_closed = true;
    atomic_init(&run->is_locked, false);
    run->views = NULL;
    run->reasons = NULL;
    run->inner_victims = run->measured = (candidate_set){0};
    add_fact(run, root, FACT_ROOT);
}

static inline void record_clash(struct run *run, statement clashing, fact how)
{
    assert(run->facts.of[candidate_of(clashing)] & (is_on(clashing) ? FACT_OFF : FACT_ON));
    run->clashed = true;
    run->clashing = clashing;
    run->clashing_fact = how;
}

static inline void follow_on(const struct candidate_graph *graph, struct run *run, int candidate, bool uses_cells)
{
    int count = run->counts[0];
    FOR_EACH_RIVAL(rival, &graph->rival_lists, candidate, uses_cells) {
        fact known = run->facts.of[rival];
        if (known & FACT_ON) {
            record_clash(run, statement_of(rival, false), candidate);
            break;
        }
        /* Whether a rival is open cannot be predicted, so this does not branch on it. */
        run->facts.of[rival] = known | (-(known == 0) & (FACT_OFF | candidate));
        run->queues[0][count] = rival;
        count += known == 0;
    }
    run->counts[0] = count;
}

static inline void follow_off(const struct candidate_graph *graph, struct run *run, int candidate, bool uses_cells,
                              bool shrinks)
{
    unsigned forcing_links = 0;
    uint16_t forced[LINKS];
    for (enum link link = uses_cells ? CELL_LINK : BOX_LINK; link < LINKS; link++) {
        tally *members = &run->tallies.of[constraint_of(graph, candidate, link)];
        tally others = *members - tally_of(candidate);
        if (shrinks)
            *members = others;
        forced[link] = tally_sum(others) % MAX_CANDIDATES;
        forcing_links |= ((tally_count(others) == 1) & (run->facts.of[forced[link]] < FACT_ON)) << link;
    }
    FOR_EACH_BIT(link, forcing_links) {
        fact known = run->facts.of[forced[link]], how = candidate | link << LINK_SHIFT;
        if (known & FACT_OFF) {
            record_clash(run, statement_of(forced[link], true), how);
            return;
        }
        if (!known)
            add_fact(run, statement_of(forced[link], true), how);
    }
}

static inline void drain_queues_with(const struct candidate_graph *graph, struct run *run, bool uses_cells,
                                     bool shrinks)
{
    while (!run->clashed) {
        if (run->taken[1] < run->counts[1])
            follow_on(graph, run, run->queues[1][run->taken[1]++], uses_cells);
        else if (run->taken[0] < run->counts[0])
            follow_off(graph, run, run->queues[0][run->taken[0]++], uses_cells, shrinks);
        else
            break;
    }
}

/* Follows the queued statements until the run clashes or stalls. */
static void drain_queues(const struct candidate_graph *graph, struct run *run)
{
    enum rater_family family = run->search->family;
    if (family >= RATER_DYNAMIC)
        drain_queues_with(graph, run, true, true);
    else
        drain_queues_with(graph, run, family != RATER_NISHIO, family != RATER_MULTIPLE);
    gather_derived(graph, run);
}

/* The grid at a stall. On candidates are left out: they have no rivals left, and so can be part of nothing. */
static inline candidate_set open_candidates(const struct run *run)
{
    return without(run->search->grid, either(run->derived[0], run->derived[1]));
}
