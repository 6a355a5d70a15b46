/* Turns steps into the form that api.h publishes. */
#pragma once
#include "nesting.h"

static inline struct rater_statement publish_statement(const struct candidate_graph *graph, statement claim)
{
    const struct candidate *candidate = &graph->candidates[candidate_of(claim)];
    return (struct rater_statement){candidate->cell, candidate->digit + 1, is_on(claim)};
}

static struct rater_step *publish_step(struct worker *worker, const struct step *step)
{
    struct rater_step *published = allocate_for_rating(worker, sizeof *published);
    *published = (struct rater_step){
        .technique = step->technique,
        .rating = tenths(step->rating),
        .size = step->size,
        .type = step->type,
        .hidden = step->hidden,
        .unit = step->unit,
        .digits = step->digits,
        .placement = {step->cell, step->digit + 1, step->places},
    };
    FOR_EACH_CELL(cell, step->cells)
        published->cells[published->cell_count++] = cell;
    int count = 0;
    for (int digit = 0; digit < 9; digit++)
        count += cell_count(step->removed[digit]);
    struct rater_statement *eliminations = allocate_cleared(worker, count * sizeof *eliminations);
    for (int cell = 0; cell < CELLS; cell++)
        for (int digit = 0; digit < 9; digit++)
            if (has_cell(step->removed[digit], cell))
                eliminations[published->elimination_count++] = (struct rater_statement){cell, digit + 1, false};
    published->eliminations = eliminations;
    return published;
}

static void describe_chain(const struct candidate_graph *graph, const struct chain *chain,
                           const struct tallied_grid *at, struct step *step)
{
    *step = new_step(RATER_CHAIN, chain->rating, 0, 0);
    uint16_t victims[MAX_CANDIDATES + 1];
    for (int i = list_victims(graph, chain, at, victims) - 1; i >= 0; i--)
        step->removed[graph->candidates[victims[i]].digit] |= only_cell(graph->candidates[victims[i]].cell);
    const struct candidate *target = &graph->candidates[candidate_of(chain->conclusion)];
    if (is_on(chain->conclusion))
        set_placement(step, target->cell, target->digit);
    if (chain->form == RATER_UNIT)
        step->unit = constraint_unit(hint_constraint(graph, chain));
}

static const struct rater_chain *publish_chain(struct worker *worker, const struct chain *chain, int depth,
                                               const struct tallied_grid *at);

static const struct rater_step *publish_reason(struct worker *worker, const struct run *run, int victim)
{
    const struct candidate_graph *graph = worker->graph;
    const struct reason *reason = run->reasons[victim];
    struct step step;
    if (!reason->stall) {
        describe_pattern(&step, worker->board, &reason->pattern);
        step.removed[graph->candidates[victim].digit] = only_cell(graph->candidates[victim].cell);
        return publish_step(worker, &step);
    }
    describe_chain(graph, &reason->chain, reason->stall, &step);
    struct rater_step *published = publish_step(worker, &step);
    published->chain = publish_chain(worker, &reason->chain, run->search->depth + 1, reason->stall);
    return published;
}

static struct rater_implication publish_implication(struct worker *worker, statement claim, const statement *parents,
                                                    int count)
{
    struct rater_statement *published = allocate_cleared(worker, count * sizeof *published);
    for (int i = 0; i < count; i++)
        published[i] = publish_statement(worker->graph, parents[i]);
    return (struct rater_implication){publish_statement(worker->graph, claim), count, published, NULL};
}

/* Publishes a static hint's one branch. A cycle is shown as the path from its root to the statement that yields the
 * root again. */
static void publish_static_branch(struct worker *worker, const struct chain *chain, const struct tallied_grid *at,
                                  struct rater_chain *published)
{
    struct listing listing;
    list_static_chain(&(struct static_grid){worker->graph, &at->grid, &at->tallies}, chain, &listing);
    int length = listing.branch_ends[0] + is_cycle(chain);
    listing.entries[length - 1].claim = chain->root;
    struct rater_implication *implications = allocate_for_rating(worker, length * sizeof *implications);
    for (int i = 0; i < length; i++)
        implications[i] =
            publish_implication(worker, listing.entries[i].claim, &listing.entries[i + 1].claim, i < length - 1);
    published->branches[published->branch_count++] = (struct rater_branch){length, implications};
    published->flat_complexity = chain->complexity;
}

static void publish_forcing_branch(struct worker *worker, struct branch branch, struct rater_chain *published)
{
    struct listing listing;
    listing.branch_count = listing.length = 0;
    list_branch(worker, branch, NONE, &listing);
    struct rater_implication *implications = allocate_for_rating(worker, listing.length * sizeof *implications);
    for (int i = 0; i < listing.length; i++) {
        statement claim = listing.entries[i].claim, parents[MAX_CANDIDATES];
        implications[i] = publish_implication(worker, claim, parents, list_parents(worker, branch.run, claim, parents));
        if (fact_of(branch.run, claim) & FACT_REASONED)
            implications[i].reason = publish_reason(worker, branch.run, candidate_of(claim));
    }
    published->branches[published->branch_count++] = (struct rater_branch){listing.length, implications};
    published->flat_complexity += listing.length;
}

static const struct rater_chain *publish_chain(struct worker *worker, const struct chain *chain, int depth,
                                               const struct tallied_grid *at)
{
    struct rater_chain *published = allocate_for_rating(worker, sizeof *published);
    *published = (struct rater_chain){.family = chain->family, .form = chain->form, .complexity = chain->complexity};
    if (chain->family == RATER_STATIC) {
        publish_static_branch(worker, chain, at, published);
        return published;
    }
    struct search search;
    struct branch branches[9];
    begin_search(worker, &search, chain->family, depth, &at->grid, &at->tallies);
    int count = list_branches(worker, &search, chain, branches);
    for (int i = 0; i < count; i++)
        publish_forcing_branch(worker, branches[i], published);
    return published;
}
