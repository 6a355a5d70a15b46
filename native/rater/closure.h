/* What every static run reaches, found for all of them at once. This tells the lengths of static chains, and which few
 * roots deserve an ordered run in search of cycles or multiple chains. */
#pragma once
#include "static_chains.h"

enum { UNLINKED = 0xffff, SEVERAL_PARTNERS = 0xfffe };

struct pair {
    uint16_t from, to;
};

/* The links of a grid, and what each statement reaches by them. Only candidates with a strong link can carry a chain
 * further, so only they have rows. */
struct closure {
    enum pass pass;
    candidate_set linked;
    uint16_t sole_partner[MAX_CANDIDATES]; /* Or UNLINKED, or SEVERAL_PARTNERS. */
    int linked_count, strong_count, weak_count;
    uint16_t linked_list[MAX_CANDIDATES + 1];
    struct pair strong[2 * CONSTRAINTS];
    struct rival_lists weak;                               /* Only the rivals whose partners lead somewhere else. */
    uint16_t weak_owners[MAX_CANDIDATES * MAX_RIVALS + 1]; /* Whose list each entry is in. */
    candidate_set partners[MAX_CANDIDATES];
    candidate_set if_on[MAX_CANDIDATES];  /* What goes off if the candidate is on, within the depth reached so far. */
    candidate_set if_off[MAX_CANDIDATES]; /* Likewise if it is off. */
};

static inline void add_strong_link(const struct static_grid *grid, struct closure *closure, int from, int to)
{
    const struct candidate_graph *graph = grid->graph;
    closure->strong[closure->strong_count++] = (struct pair){from, to};
    closure->linked_list[closure->linked_count] = from;
    closure->linked_count += closure->sole_partner[from] == UNLINKED;
    closure->sole_partner[from] = closure->sole_partner[from] == UNLINKED ? to : SEVERAL_PARTNERS;
    closure->linked = either(closure->linked, graph->only[from]);
    closure->partners[from] = closure->if_off[from] = (candidate_set){0};
    closure->if_on[from] = both(graph->rivals[from], *grid->grid);
    if (closure->pass == X_PASS)
        closure->if_on[from] = without(closure->if_on[from], cell_members(graph, from));
}

static inline void list_strong_links(const struct static_grid *grid, struct closure *closure)
{
    const struct candidate_graph *graph = grid->graph;
    closure->linked = (candidate_set){0};
    memset(closure->sole_partner, UNLINKED & 0xff, graph->count * sizeof *closure->sole_partner);
    closure->linked_count = closure->strong_count = 0;
    FOR_EACH_STRONG_LINK(constraint, grid->tallies) {
        if (!uses_link(closure->pass, constraint < CELLS))
            continue;
        int one = first_candidate(both(graph->members[constraint], *grid->grid));
        int other = tally_sum(grid->tallies->of[constraint]) - one;
        add_strong_link(grid, closure, one, other);
        add_strong_link(grid, closure, other, one);
    }
    for (int i = 0; i < closure->strong_count; i++) {
        struct pair link = closure->strong[i];
        closure->partners[link.from] = either(closure->partners[link.from], graph->only[link.to]);
    }
}

static inline void list_weak_links(const struct candidate_graph *graph, struct closure *closure)
{
    int count = 0;
    FOR_EACH_LISTED(from, closure->linked_list, 0, closure->linked_count) {
        int first = count;
        FOR_EACH_RIVAL(to, &graph->rival_lists, from, closure->pass != X_PASS) {
            closure->weak.rivals[count] = to;
            closure->weak_owners[count] = from;
            count += (closure->sole_partner[to] != UNLINKED) & (closure->sole_partner[to] != from);
        }
        closure->weak.spans[from] = (struct rival_span){first, first, count};
    }
    closure->weak_count = count;
}

static void begin_closure(const struct static_grid *grid, enum pass pass, struct closure *closure)
{
    closure->pass = pass;
    list_strong_links(grid, closure);
    list_weak_links(grid->graph, closure);
}

/* Lets every path take one more strong link, and adds to `victims` the candidates that now turn themselves off. False
 * if nothing is new. */
static inline bool deepen_closure(const struct candidate_graph *graph, struct closure *closure, candidate_set *victims)
{
    candidate_set added = {0}, contradicted = *victims;
    for (int i = 0; i < closure->strong_count; i++) {
        struct pair link = closure->strong[i];
        candidate_set reached = closure->if_on[link.to];
        added = either(added, without(reached, closure->if_off[link.from]));
        contradicted = either(contradicted, both(reached, graph->rivals[link.from]));
        closure->if_off[link.from] = either(closure->if_off[link.from], reached);
    }
    if (is_empty(added))
        return false;
    *victims = contradicted;
    for (int i = 0; i < closure->weak_count; i++) {
        int from = closure->weak_owners[i];
        closure->if_on[from] = either(closure->if_on[from], closure->if_off[closure->weak.rivals[i]]);
    }
    return true;
}

/* Offers a chain for each candidate that is true because its being off turns its partner off. */
static void offer_static_placements(const struct static_grid *grid, const struct closure *closure, int complexity,
                                    candidate_set *offered, struct ranking *ranking)
{
    for (int i = 0; i < closure->strong_count; i++) {
        struct pair link = closure->strong[i];
        if (contains(&closure->if_off[link.from], link.to) && !contains(offered, link.from)) {
            insert(offered, link.from);
            offer_static_chain(grid, closure->pass, statement_of(link.from, false), complexity, ranking);
        }
    }
}

static inline bool off_implies_on(const struct closure *closure, int off, int on)
{
    return contains(&closure->partners[off], on) || !is_empty(both(closure->if_off[off], closure->partners[on]));
}

/* The candidates at which a cycle with one of these victims could start. A cycle's victim sees an on and an off
 * statement that imply each other, and the root implies them and is implied. */
static candidate_set possible_cycle_roots(const struct candidate_graph *graph, const struct closure *closure,
                                          candidate_set victims)
{
    candidate_set anchors = {0}, roots = {0};
    FOR_EACH_CANDIDATE(victim, victims) {
        candidate_set seen = without(both(graph->rivals[victim], closure->linked), cell_members(graph, victim));
        FOR_EACH_CANDIDATE(on, seen)
            FOR_EACH_CANDIDATE(off, without(both(seen, closure->if_on[on]), anchors))
                if (off_implies_on(closure, off, on))
                    anchors = either(anchors, graph->only[off]);
    }
    if (is_empty(anchors))
        return roots;
    FOR_EACH_LISTED(root, closure->linked_list, 0, closure->linked_count) {
        FOR_EACH_CANDIDATE(off, both(anchors, closure->if_on[root])) {
            if (off_implies_on(closure, off, root)) {
                insert(&roots, root);
                break;
            }
        }
    }
    return roots;
}

static void offer_cycles_up_to(const struct static_grid *grid, const struct closure *closure, candidate_set victims,
                               int longest, struct ranking *ranking)
{
    struct tree tree;
    FOR_EACH_CANDIDATE(root, possible_cycle_roots(grid->graph, closure, victims)) {
        while (longest >= 4 && !could_rank(ranking, RATER_X_CYCLE + closure->pass, root, longest))
            longest -= 2;
        struct tree_limits limits = {&closure->weak, &closure->linked, NONE, longest - 1};
        grow_tree(grid, closure->pass, statement_of(root, true), limits, &tree);
        offer_cycles(grid, closure->pass, &tree, ranking);
    }
}

/* Offers the chains and cycles of one pass. False if it has no hint at all, which the chains alone tell: the victim of
 * a cycle also has a chain, at most two longer. */
static bool offer_hints_of_pass(const struct static_grid *grid, enum pass pass, struct closure *closure,
                                struct ranking *ranking)
{
    enum rater_form cycle_form = RATER_X_CYCLE + pass;
    candidate_set victims = {0}, known = {0}, placed = {0};
    int complexity = 4, longest_chain = 0;
    if (!could_rank(ranking, cycle_form, 0, complexity))
        return true;
    begin_closure(grid, pass, closure);
    for (; could_rank(ranking, cycle_form, 0, complexity - 2) && deepen_closure(grid->graph, closure, &victims);
         complexity += 2) {
        if (pass == Y_PASS || is_empty(victims))
            continue;
        FOR_EACH_CANDIDATE(victim, without(victims, known)) {
            offer_static_chain(grid, pass, statement_of(victim, true), complexity, ranking);
            longest_chain = complexity;
        }
        known = victims;
        offer_static_placements(grid, closure, complexity, &placed, ranking);
    }
    if (is_empty(victims))
        return false;
    /* A mixed cycle loses to any shorter chain, since both have the same base. */
    offer_cycles_up_to(grid, closure, victims, pass == MIXED_PASS ? longest_chain : 2 * closure->linked_count, ranking);
    return true;
}

/* Gives the same ranking as offer_every_static_chain. If it is empty, `closure` is left complete for the mixed pass. */
static void offer_static_chains(const struct static_grid *grid, struct closure *closure, struct ranking *ranking)
{
    if (!offer_hints_of_pass(grid, MIXED_PASS, closure, ranking))
        return;
    offer_hints_of_pass(grid, X_PASS, closure, ranking);
    offer_hints_of_pass(grid, Y_PASS, closure, ranking);
}

/* reach[c] becomes all that a run of the multiple family turns off from c; everything, if c is not in the grid. */
static void spread_closure(const struct static_grid *grid, const struct closure *closure, candidate_set *reach)
{
    assert(closure->pass == MIXED_PASS);
    const struct candidate_graph *graph = grid->graph;
    for (int candidate = 0; candidate < graph->count; candidate++)
        reach[candidate] = graph->rivals[candidate];
    FOR_EACH_CANDIDATE(absent, without(graph->listed, *grid->grid))
        reach[absent] = *grid->grid;
    FOR_EACH_LISTED(linked, closure->linked_list, 0, closure->linked_count)
        FOR_EACH_RIVAL(rival, &graph->rival_lists, linked, true)
            reach[rival] = either(reach[rival], closure->if_off[linked]);
}
