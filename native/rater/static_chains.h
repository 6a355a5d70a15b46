/* The static family: chains and cycles over links that the grid has as it stands. */
#pragma once
#include "chain.h"

enum pass { X_PASS, Y_PASS, MIXED_PASS };

static inline enum pass pass_of(enum rater_form form)
{
    return form == RATER_Y_CYCLE ? Y_PASS : form == RATER_X_CYCLE || form == RATER_X_CHAIN ? X_PASS : MIXED_PASS;
}

struct static_grid {
    const struct candidate_graph *graph;
    const candidate_set *grid;
    const struct tallies *tallies;
};

/* A breadth-first run. It does not stop at a clash, and the first derivation of a statement stands. */
struct tree {
    statement root;
    int length;
    statement queue[2 * MAX_CANDIDATES];
    struct node {
        uint16_t size; /* Links from the root, plus one; 0 if not derived. */
        statement parent;
    } nodes[2 * MAX_CANDIDATES];
};

/* Whether the pass goes from an off statement to an on one through a cell, or else through a unit. */
static inline bool uses_link(enum pass pass, bool is_cell) { return pass == MIXED_PASS || (pass == Y_PASS) == is_cell; }

/* The other member of the constraint, if it has just two and the pass uses such links; else NONE. */
static inline int partner(const struct static_grid *grid, enum pass pass, int candidate, enum link link)
{
    tally members = grid->tallies->of[constraint_of(grid->graph, candidate, link)];
    return uses_link(pass, link == CELL_LINK) && tally_count(members) == 2 ? tally_sum(members) - candidate : NONE;
}

/* The first link by which `off` yields `on`, or LINKS. */
static inline enum link strong_link(const struct static_grid *grid, enum pass pass, int off, int on)
{
    enum link link = CELL_LINK;
    while (link < LINKS && partner(grid, pass, off, link) != on)
        link++;
    return link;
}

static inline void add_child(struct tree *tree, statement parent, statement child)
{
    if (tree->nodes[child].size)
        return;
    tree->nodes[child] = (struct node){tree->nodes[parent].size + 1, parent};
    tree->queue[tree->length++] = child;
}

/* How far a tree is grown. */
struct tree_limits {
    const struct rival_lists *lists; /* Both may leave out the rivals that lead nowhere. */
    const candidate_set *through;
    int goal; /* A statement to stop at, or NONE. */
    int max_size;
};

static void grow_tree(const struct static_grid *grid, enum pass pass, statement root, struct tree_limits limits,
                      struct tree *tree)
{
    memset(tree->nodes, 0, 2 * grid->graph->count * sizeof *tree->nodes);
    tree->root = tree->queue[0] = root;
    tree->length = tree->nodes[root].size = 1;
    for (int next = 0; next < tree->length && (limits.goal == NONE || !tree->nodes[limits.goal].size); next++) {
        statement claim = tree->queue[next];
        if (tree->nodes[claim].size >= limits.max_size)
            break;
        if (is_on(claim)) {
            FOR_EACH_RIVAL(rival, limits.lists, candidate_of(claim), pass != X_PASS)
                if (contains(limits.through, rival))
                    add_child(tree, claim, statement_of(rival, false));
            continue;
        }
        for (enum link link = CELL_LINK; link < LINKS; link++) {
            int other = partner(grid, pass, candidate_of(claim), link);
            if (other != NONE)
                add_child(tree, claim, statement_of(other, true));
        }
    }
}

static bool lies_on_path(const struct tree *tree, statement claim, statement end)
{
    while (end != claim && end != tree->root)
        end = tree->nodes[end].parent;
    return end == claim;
}

static inline int link_constraint(const struct static_grid *grid, enum pass pass, statement parent, statement child)
{
    if (is_on(parent))
        return shared_constraint(grid->graph, candidate_of(parent), candidate_of(child));
    return constraint_of(grid->graph, candidate_of(parent),
                         strong_link(grid, pass, candidate_of(parent), candidate_of(child)));
}

static void list_path(const struct static_grid *grid, enum pass pass, const struct tree *tree, statement end,
                      struct listing *listing)
{
    assert(tree->nodes[end].size);
    for (; end != tree->root; end = tree->nodes[end].parent)
        append_listed(listing, end, link_constraint(grid, pass, tree->nodes[end].parent, end));
}

/* The cycle backwards from its closing statement, and then its mirror image forwards from the root. */
static void list_cycle(const struct static_grid *grid, const struct tree *tree, const struct chain *cycle,
                       struct listing *listing)
{
    assert(is_cycle(cycle) && !listing->length);
    enum pass pass = pass_of(cycle->form);
    statement last_on = statement_of(cycle->last_on, true);
    append_listed(listing, cycle->root, link_constraint(grid, pass, cycle->conclusion, cycle->root));
    append_listed(listing, cycle->conclusion, link_constraint(grid, pass, last_on, cycle->conclusion));
    list_path(grid, pass, tree, last_on, listing);
    end_branch(listing);
    append_listed(listing, opposite(cycle->root), NONE);
    for (int i = listing->branch_ends[0] - 1; i > 0; i--)
        append_listed(listing, opposite(listing->entries[i].claim), listing->entries[i].constraint);
    end_branch(listing);
}

static void regrow_tree(const struct static_grid *grid, const struct chain *chain, struct tree *tree)
{
    statement goal = is_cycle(chain) ? statement_of(chain->last_on, true) : chain->conclusion;
    candidate_set through = grid->graph->only[candidate_of(goal)];
    FOR_EACH_STRONG_LINK(constraint, grid->tallies)
        through = either(through, both(grid->graph->members[constraint], *grid->grid));
    grow_tree(grid, pass_of(chain->form), chain->root,
              (struct tree_limits){&grid->graph->rival_lists, &through, goal, INT_MAX}, tree);
}

static void list_static_chain(const struct static_grid *grid, const struct chain *chain, struct listing *listing)
{
    struct tree tree;
    regrow_tree(grid, chain, &tree);
    listing->branch_count = listing->length = 0;
    if (is_cycle(chain)) {
        list_cycle(grid, &tree, chain, listing);
        return;
    }
    list_path(grid, pass_of(chain->form), &tree, chain->conclusion, listing);
    append_listed(listing, chain->root, NONE);
    end_branch(listing);
}

/* What sees both an on and an off statement of the cycle, from a cell outside it. */
static candidate_set cycle_victims(const struct static_grid *grid, const struct tree *tree, const struct chain *cycle)
{
    const struct candidate_graph *graph = grid->graph;
    candidate_set seeing_on = {0}, seeing_off = {0}, inside = {0};
    statement on = statement_of(cycle->last_on, true), off = cycle->conclusion;
    for (;; off = tree->nodes[on].parent, on = tree->nodes[off].parent) {
        seeing_on = either(seeing_on, graph->rivals[candidate_of(on)]);
        seeing_off = either(seeing_off, graph->rivals[candidate_of(off)]);
        inside = either(inside, either(cell_members(graph, candidate_of(on)), cell_members(graph, candidate_of(off))));
        if (on == tree->root)
            return both(both(seeing_on, seeing_off), without(*grid->grid, inside));
    }
}

/* Offers the cycles through the tree's root. The reference closes a cycle from every on statement, but reaches each of
 * those by its first path only. So it misses some cycles, and finding them would be wrong. */
static void offer_cycles(const struct static_grid *grid, enum pass pass, const struct tree *tree,
                         struct ranking *ranking)
{
    assert(is_on(tree->root));
    candidate_set closers = {0};
    for (enum link link = CELL_LINK; link < LINKS; link++)
        if (partner(grid, pass, candidate_of(tree->root), link) != NONE)
            closers = either(closers, grid->graph->only[partner(grid, pass, candidate_of(tree->root), link)]);
    struct chain cycle = {.family = RATER_STATIC, .form = RATER_X_CYCLE + pass, .root = tree->root};
    unsigned sequence = 0;
    for (int i = 1; i < tree->length; i++) {
        statement last_on = tree->queue[i];
        if (!is_on(last_on) || is_empty(both(closers, grid->graph->rivals[candidate_of(last_on)])))
            continue;
        FOR_EACH_RIVAL(rival, &grid->graph->rival_lists, candidate_of(last_on), pass != X_PASS) {
            cycle.conclusion = statement_of(rival, false);
            cycle.last_on = candidate_of(last_on);
            if (!contains(&closers, rival) || lies_on_path(tree, cycle.conclusion, last_on))
                continue;
            candidate_set victims = cycle_victims(grid, tree, &cycle);
            if (!is_empty(victims))
                rank_chain(&cycle, tree->nodes[last_on].size + 1, sequence++);
            FOR_EACH_CANDIDATE(victim, victims)
                offer_chain(ranking, statement_of(victim, false), &cycle);
        }
    }
}

static inline void offer_static_chain(const struct static_grid *grid, enum pass pass, statement root, int complexity,
                                      struct ranking *ranking)
{
    struct chain chain = {
        .family = RATER_STATIC,
        .form = pass == X_PASS ? RATER_X_CHAIN : RATER_XY_CHAIN,
        .root = root,
        .conclusion = opposite(root),
    };
    rank_chain(&chain, complexity, 0);
    offer_chain(ranking, effect_of(grid->graph, grid->tallies, chain.conclusion), &chain);
}

static void offer_every_static_chain(const struct static_grid *grid, struct ranking *ranking)
{
    struct tree tree;
    for (enum pass pass = X_PASS; pass <= MIXED_PASS; pass++) {
        FOR_EACH_CANDIDATE(start, *grid->grid) {
            if (pass == Y_PASS && partner(grid, pass, start, CELL_LINK) == NONE)
                continue;
            for (int on = 1; on >= (pass == Y_PASS); on--) {
                statement root = statement_of(start, on);
                grow_tree(grid, pass, root, (struct tree_limits){&grid->graph->rival_lists, grid->grid, NONE, INT_MAX},
                          &tree);
                if (on)
                    offer_cycles(grid, pass, &tree, ranking);
                if (pass != Y_PASS && tree.nodes[opposite(root)].size)
                    offer_static_chain(grid, pass, root, tree.nodes[opposite(root)].size, ranking);
            }
        }
    }
}
