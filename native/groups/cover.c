#include "groups/cover.h"

#include <stdlib.h>

#include "groups/activity.h"
#include "groups/learn.h"
#include "groups/limit.h"

#define FIRST_REDUCTION (20 * RESTART_UNIT)
#define REDUCTION_GROWTH RESTART_UNIT
#define GLUE_ALWAYS_KEPT 2

void cover_start(struct cover *cover, int variable_count)
{
    size_t count = variable_count;
    cover->variables = checked(cover, calloc(count, sizeof *cover->variables));
    cover->truth = checked(cover, calloc(2 * count, sizeof *cover->truth));
    cover->watchers = checked(cover, calloc(2 * count, sizeof *cover->watchers));
    cover->choices_of = checked(cover, calloc(count, sizeof *cover->choices_of));
    cover->level_stamps = checked(cover, calloc(count + 1, sizeof *cover->level_stamps));
    cover->variable_count = variable_count;
    cover->bump = 1;
    cover->next_reduction = FIRST_REDUCTION;
    for (int variable = 0; variable < variable_count; variable++) {
        cover->variables[variable].heap_index = -1;
        cover->variables[variable].was_true = true;
        return_to_heap(cover, variable);
    }
}

void cover_free(struct cover *cover)
{
    for (int variable = 0; variable < cover->variable_count; variable++) {
        free(cover->watchers[is_true(variable)].items);
        free(cover->watchers[is_false(variable)].items);
        free(cover->choices_of[variable].items);
    }
    void *blocks[] = {cover->variables,    cover->truth,          cover->watchers,      cover->choices_of,
                      cover->level_stamps, cover->choices.items,  cover->clauses.items, cover->trail.items,
                      cover->heap.items,   cover->conflict.items, cover->learnt.items,  cover->marked.items,
                      cover->level_starts.items};
    for (size_t index = 0; index < sizeof blocks / sizeof *blocks; index++)
        free(blocks[index]);
}

static inline void assign(struct cover *cover, int literal, int reason)
{
    cover->truth[literal] = 1;
    cover->truth[opposite(literal)] = -1;
    cover->variables[variable_of(literal)].level = cover->level_starts.count;
    cover->variables[variable_of(literal)].reason = reason;
    append(cover, &cover->trail, literal);
}

static void backtrack(struct cover *cover, int level)
{
    if (level >= cover->level_starts.count)
        return;
    while (cover->trail.count > cover->level_starts.items[level]) {
        int literal = cover->trail.items[--cover->trail.count];
        cover->truth[literal] = cover->truth[opposite(literal)] = 0;
        return_to_heap(cover, variable_of(literal));
    }
    cover->propagated = cover->trail.count;
    cover->level_starts.count = level;
}

static inline void watch(struct cover *cover, int literal, int offset, int other_literal)
{
    append(cover, &cover->watchers[literal], offset);
    append(cover, &cover->watchers[literal], other_literal);
}

/* Stores `learnt` as a clause, and returns its offset. */
static int store_clause(struct cover *cover, int glue, int lives)
{
    int offset = cover->clauses.count, *literals = cover->learnt.items;
    append(cover, &cover->clauses, cover->learnt.count);
    append(cover, &cover->clauses, glue);
    append(cover, &cover->clauses, lives);
    for (int index = 0; index < cover->learnt.count; index++)
        append(cover, &cover->clauses, literals[index]);
    watch(cover, literals[0], offset, literals[1]);
    watch(cover, literals[1], offset, literals[0]);
    return offset;
}

/* Adds what is left of a clause once the facts that need no decision are taken into account. */
static void add_simplified(struct cover *cover, const int *literals, int count, int glue, int lives)
{
    backtrack(cover, 0);
    cover->learnt.count = 0;
    for (int index = 0; index < count; index++) {
        if (cover->truth[literals[index]] > 0)
            return;
        if (!cover->truth[literals[index]])
            append(cover, &cover->learnt, literals[index]);
    }
    if (cover->learnt.count == 0)
        cover->is_refuted = true;
    else if (cover->learnt.count == 1)
        assign(cover, cover->learnt.items[0], DECIDED);
    else
        store_clause(cover, glue, lives);
}

void cover_add_clause(struct cover *cover, const int *literals, int count)
{
    add_simplified(cover, literals, count, 0, 0);
}

void cover_add_choice(struct cover *cover, const int *variables, int count)
{
    int literals[GROUPS_MAX_SYMBOLS], offset = cover->choices.count;
    append(cover, &cover->choices, count);
    for (int index = 0; index < count; index++) {
        append(cover, &cover->choices, variables[index]);
        append(cover, &cover->choices_of[variables[index]], offset);
        literals[index] = is_true(variables[index]);
    }
    cover_add_clause(cover, literals, count);
}

/* The decisions force all the rest, so it is enough to forbid those. */
void cover_exclude_solution(struct cover *cover)
{
    cover->conflict.count = 0;
    for (int level = 0; level < cover->level_starts.count; level++)
        append(cover, &cover->conflict, opposite(cover->trail.items[cover->level_starts.items[level]]));
    cover_add_clause(cover, cover->conflict.items, cover->conflict.count);
}

static bool fail_on(struct cover *cover, const int *literals, int count)
{
    cover->conflict.count = 0;
    for (int index = 0; index < count; index++)
        append(cover, &cover->conflict, literals[index]);
    return false;
}

static bool rule_out_rivals(struct cover *cover, int chosen)
{
    const struct int_list *offsets = &cover->choices_of[chosen];
    for (int index = 0; index < offsets->count; index++) {
        const int *choice = cover->choices.items + offsets->items[index];
        for (const int *rival = choice + 1, *end = rival + *choice; rival < end; rival++) {
            int truth = cover->truth[is_true(*rival)];
            if (!truth)
                assign(cover, is_false(*rival), by_rival(chosen));
            else if (truth > 0 && *rival != chosen)
                return fail_on(cover, (int[]){is_false(chosen), is_false(*rival)}, 2);
        }
    }
    return true;
}

/* Moves the second watch to a literal that is not false, if there is one. */
static inline bool rewatch(struct cover *cover, struct clause *clause, int offset)
{
    for (int index = 2; index < clause->size; index++) {
        int literal = clause->literals[index];
        if (cover->truth[literal] >= 0) {
            clause->literals[index] = clause->literals[1];
            clause->literals[1] = literal;
            watch(cover, literal, offset, clause->literals[0]);
            return true;
        }
    }
    return false;
}

static bool visit_watchers(struct cover *cover, int falsified)
{
    struct int_list *watchers = &cover->watchers[falsified];
    int kept = 0;
    bool is_consistent = true;
    for (int index = 0; index < watchers->count; index += 2) {
        int offset = watchers->items[index], other = watchers->items[index + 1];
        if (is_consistent && cover->truth[other] <= 0) {
            struct clause *clause = clause_at(cover, offset);
            other = clause->literals[clause->literals[0] == falsified];
            clause->literals[0] = other;
            clause->literals[1] = falsified;
            if (cover->truth[other] <= 0 && rewatch(cover, clause, offset))
                continue;
            if (!cover->truth[other])
                assign(cover, other, offset);
            else if (cover->truth[other] < 0)
                is_consistent = fail_on(cover, clause->literals, clause->size);
        }
        watchers->items[kept++] = offset;
        watchers->items[kept++] = other;
    }
    watchers->count = kept;
    return is_consistent;
}

static bool propagate(struct cover *cover)
{
    while (cover->propagated < cover->trail.count) {
        int literal = cover->trail.items[cover->propagated++], variable = variable_of(literal);
        if (literal == is_true(variable) && !rule_out_rivals(cover, variable))
            return false;
        if (!visit_watchers(cover, opposite(literal)))
            return false;
    }
    return true;
}

/* Drops the learnt clauses that have gone unused. The rest move down in place, so the list never has to grow. */
static void reduce_clauses(struct cover *cover)
{
    int end = cover->clauses.count;
    cover->clauses.count = 0;
    for (int literal = 0; literal < 2 * cover->variable_count; literal++)
        cover->watchers[literal].count = 0;
    for (int offset = 0; offset < end;) {
        const struct clause *clause = clause_at(cover, offset);
        offset += CLAUSE_HEADER + clause->size;
        if (clause->glue <= GLUE_ALWAYS_KEPT || clause->lives)
            add_simplified(cover, clause->literals, clause->size, clause->glue, clause->lives - (clause->lives > 0));
    }
    cover->next_reduction = cover->conflicts + FIRST_REDUCTION + REDUCTION_GROWTH * ++cover->reductions;
    cover->longest_trail = 0;
}

/* Saves the phases of the longest trail so far, which later decisions follow. A second solution is thus looked for near
 * the first. */
static void remember_if_longest(struct cover *cover, int length)
{
    if (length <= cover->longest_trail)
        return;
    cover->longest_trail = length;
    for (const int *literal = cover->trail.items; literal < cover->trail.items + length; literal++)
        cover->variables[variable_of(*literal)].was_true = *literal == is_true(variable_of(*literal));
}

static void learn_and_jump_back(struct cover *cover)
{
    cover->conflicts++;
    remember_if_longest(cover, cover->level_starts.items[cover->level_starts.count - 1]);
    int glue = cover_learn(cover), *literals = cover->learnt.items;
    bool is_fact = cover->learnt.count == 1;
    backtrack(cover, is_fact ? 0 : cover->variables[variable_of(literals[1])].level);
    assign(cover, literals[0], is_fact ? DECIDED : store_clause(cover, glue, lives_for(glue) - 1));
}

static void decide(struct cover *cover)
{
    int variable;
    while (cover->truth[is_true(variable = take_most_active(cover))])
        continue;
    append(cover, &cover->level_starts, cover->trail.count);
    assign(cover, cover->variables[variable].was_true ? is_true(variable) : is_false(variable), DECIDED);
}

/* Luby's sequence, from term 1: 1 1 2 1 1 2 4 1 1 2 ... */
static int64_t luby(int64_t term)
{
    int64_t power = (int64_t)1 << (63 - __builtin_clzll(term));
    return term == 2 * power - 1 ? power : luby(term - power + 1);
}

enum cover_outcome cover_solve(struct cover *cover, struct groups_limit limit, int64_t conflicts)
{
    int64_t start = cover->conflicts, next_restart = start + RESTART_UNIT;
    for (unsigned round = 0; !cover->is_refuted; round++) {
        if (!propagate(cover)) {
            if (cover->level_starts.count)
                learn_and_jump_back(cover);
            else
                cover->is_refuted = true;
        } else if (cover->trail.count == cover->variable_count) {
            remember_if_longest(cover, cover->trail.count);
            return COVER_FOUND;
        } else if (cover->conflicts >= next_restart) {
            backtrack(cover, 0);
            if (cover->conflicts >= cover->next_reduction)
                reduce_clauses(cover);
            next_restart = cover->conflicts + RESTART_UNIT * luby(++cover->restarts);
        } else {
            decide(cover);
        }
        if (cover->conflicts - start >= conflicts || (round % 64 == 0 && is_reached(limit)))
            return COVER_UNDECIDED;
    }
    return COVER_NONE;
}
