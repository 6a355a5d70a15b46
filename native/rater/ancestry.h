/* Traces a run's statements back to its root, and so measures how complex a hint is. */
#pragma once
#include "run.h"

/* Some statements of a run. A candidate is on or off in it, never both, so the set need not say which. */
struct ancestry {
    candidate_set statements;
    int size;
};

struct branch {
    struct run *run;
    statement end;
};

static inline bool is_clashing(const struct run *run, statement claim)
{
    return run->clashed && claim == run->clashing;
}

static inline fact fact_of(const struct run *run, statement claim)
{
    return is_clashing(run, claim) ? run->clashing_fact : run->facts.of[candidate_of(claim)];
}

/* Lists those of the block's candidates that are in the grid. */
static int list_block(const struct candidate_graph *graph, const candidate_set *grid, struct block_of_candidates block,
                      uint16_t *list)
{
    int count = 0;
    for (int column = 0; column < (block.by_column ? 9 : 1); column++)
        FOR_EACH_CELL(cell, block.by_column ? block.cells & geometry.unit_cells[FIRST_COLUMN + column] : block.cells)
            FOR_EACH_MEMBER(member, graph, cell) {
                list[count] = member;
                count += contains(grid, member) & block.digits >> graph->candidates[member].digit;
            }
    return count;
}

static void keep_premises(struct worker *worker, const struct run *run, struct reason *reason, const uint16_t *premises,
                          int count)
{
    size_t size = count * sizeof *premises;
    reason->premises = memcpy(allocate_at(worker, run->search->depth, size), premises, size);
    reason->premise_count = count;
}

/* Fills in the reason's premises, unless that has been done. */
static void compute_premises(struct worker *worker, const struct run *run, struct reason *reason)
{
    if (reason->premise_count != NONE)
        return;
    if (reason->stall) {
        worker->nesting.compute_inner_premises(worker, run, reason);
        return;
    }
    uint16_t premises[MAX_CANDIDATES + 1];
    keep_premises(worker, run, reason, premises,
                  list_block(worker->graph, &run->search->grid, reason->pattern.premises, premises));
}

/* Lists the statements from which this one was derived, in the reference's order. Returns how many. */
static int list_parents(struct worker *worker, const struct run *run, statement claim, statement *parents)
{
    fact known = fact_of(run, claim);
    assert(is_clashing(run, claim) || known & (is_on(claim) ? FACT_ON : FACT_OFF));
    int count = 0;
    if (known & FACT_REASONED) {
        struct reason *reason = run->reasons[candidate_of(claim)];
        compute_premises(worker, run, reason);
        for (; count < reason->premise_count; count++)
            parents[count] = statement_of(reason->premises[count], false);
    } else if (!(known & FACT_ROOT)) {
        parents[count++] = statement_of(fact_parent(known), !is_on(claim));
        int constraint = constraint_of(worker->graph, candidate_of(claim), fact_link(known));
        FOR_EACH_MEMBER(member, worker->graph, constraint)
            if (is_on(claim) && member != candidate_of(claim) && member != fact_parent(known) &&
                contains(&run->search->grid, member))
                parents[count++] = statement_of(member, false);
    }
    return count;
}

/* Appends a branch to the listing, breadth first from its end. The root counts as derived through `root_constraint`. */
static void list_branch(struct worker *worker, struct branch branch, int root_constraint, struct listing *listing)
{
    candidate_set listed[2] = {0};
    int next = listing->length;
    append_listed(listing, branch.end, NONE);
    for (; next < listing->length; next++) {
        struct listed *entry = &listing->entries[next];
        fact known = fact_of(branch.run, entry->claim);
        if (is_on(entry->claim))
            entry->constraint = known & FACT_ROOT
                                    ? root_constraint
                                    : constraint_of(worker->graph, candidate_of(entry->claim), fact_link(known));
        statement parents[MAX_CANDIDATES];
        int count = list_parents(worker, branch.run, entry->claim, parents);
        for (int i = 0; i < count; i++) {
            if (!contains(&listed[is_on(parents[i])], candidate_of(parents[i])))
                append_listed(listing, parents[i], NONE);
            insert(&listed[is_on(parents[i])], candidate_of(parents[i]));
        }
    }
    end_branch(listing);
}

static const struct ancestry *ancestors_of(struct worker *worker, struct run *run, statement claim);

static struct ancestry *ancestry_of_parents(struct worker *worker, struct run *run, const uint16_t *parents, int count,
                                            int skipped)
{
    candidate_set statements = {0};
    for (int i = 0; i < count; i++) {
        int parent = parents[i];
        if (parent == skipped || run->facts.of[parent] & FACT_ABSENT)
            continue;
        statements = either(statements, worker->graph->only[parent]);
        statements = either(statements, ancestors_of(worker, run, statement_of(parent, false))->statements);
    }
    struct ancestry *ancestry = allocate_at(worker, run->search->depth, sizeof *ancestry);
    ancestry->statements = statements;
    ancestry->size = set_size(&ancestry->statements);
    return ancestry;
}

/* The ancestors of an on statement, whose parents are all the other members of its constraint. */
static struct ancestry *ancestry_of_link(struct worker *worker, struct run *run, int candidate, fact known)
{
    const struct candidate_graph *graph = worker->graph;
    int constraint = constraint_of(graph, candidate, fact_link(known)),
        count = known & FACT_ROOT ? 0 : graph->member_count[constraint];
    return ancestry_of_parents(worker, run, graph->member_list[constraint], count, candidate);
}

/* An on statement and its ancestors. */
static const struct ancestry *ancestry_of_on(struct worker *worker, struct run *run, int candidate)
{
    assert(run->facts.of[candidate] & FACT_ON);
    if (!contains(&run->measured, candidate)) {
        struct ancestry *ancestry = ancestry_of_link(worker, run, candidate, run->facts.of[candidate]);
        ancestry->statements = either(ancestry->statements, worker->graph->only[candidate]);
        ancestry->size++;
        run->ancestries[candidate] = ancestry;
        insert(&run->measured, candidate);
    }
    return run->ancestries[candidate];
}

/* The ancestors of an off statement, or of the clashing one, without the statement itself. */
static const struct ancestry *ancestors_of(struct worker *worker, struct run *run, statement claim)
{
    static const struct ancestry no_ancestors;
    fact known = fact_of(run, claim);
    if (is_on(claim))
        return ancestry_of_link(worker, run, candidate_of(claim), known);
    if (!(known & (FACT_ROOT | FACT_REASONED)))
        return ancestry_of_on(worker, run, fact_parent(known));
    if (known & FACT_ROOT)
        return &no_ancestors;
    struct reason *reason = run->reasons[candidate_of(claim)];
    if (!reason->ancestry) {
        compute_premises(worker, run, reason);
        reason->ancestry = ancestry_of_parents(worker, run, reason->premises, reason->premise_count, NONE);
    }
    return reason->ancestry;
}

/* The end of a branch, with the ancestors; `*size` counts them all. */
static inline const struct ancestry *measure_branch(struct worker *worker, struct branch branch, int *size)
{
    bool whole = is_on(branch.end) && !is_clashing(branch.run, branch.end);
    const struct ancestry *ancestry = whole ? ancestry_of_on(worker, branch.run, candidate_of(branch.end))
                                            : ancestors_of(worker, branch.run, branch.end);
    *size = ancestry->size + !whole;
    return ancestry;
}

static bool same_inner_hint(const struct reason *a, const struct reason *b)
{
    return a == b || (a->listing_length == b->listing_length &&
                      !memcmp(a->listing, b->listing, a->listing_length * sizeof *a->listing));
}

/* The distinct inner hints of some branches. */
struct inner_hints {
    int count, complexity;
    const struct reason *reasons[9 * MAX_CANDIDATES];
};

static void add_inner_hint(struct inner_hints *hints, const struct reason *reason)
{
    assert(reason->stall && reason->premise_count != NONE);
    for (int i = 0; i < hints->count; i++)
        if (same_inner_hint(hints->reasons[i], reason))
            return;
    hints->reasons[hints->count++] = reason;
    hints->complexity += reason->chain.complexity;
}

/* The sizes of the branches, plus the complexity of each inner hint. May stop early with any value above `bound`. */
static int complexity_of(struct worker *worker, const struct branch *branches, int count, int bound)
{
    int flat = 0;
    struct inner_hints hints;
    hints.count = hints.complexity = 0;
    for (int i = 0; i < count && flat + hints.complexity <= bound; i++) {
        struct run *run = branches[i].run;
        int size, end = candidate_of(branches[i].end);
        lock(worker, &run->is_locked);
        const struct ancestry *ancestry = measure_branch(worker, branches[i], &size);
        unlock(&run->is_locked);
        flat += size;
        if (run->search->family < RATER_LEVEL_2)
            continue;
        FOR_EACH_CANDIDATE(victim, both(ancestry->statements, run->inner_victims))
            add_inner_hint(&hints, run->reasons[victim]);
        if (fact_of(run, branches[i].end) & FACT_REASONED && run->reasons[end]->stall)
            add_inner_hint(&hints, run->reasons[end]);
    }
    return flat + hints.complexity;
}
