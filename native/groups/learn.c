#include "groups/learn.h"

#include "groups/activity.h"

#define MAX_SHORTENING_DEPTH 100

enum mark { UNMARKED, IMPLIED, NOT_IMPLIED };

struct causes {
    const int *literals; /* All false. */
    int count;
};

/* The literals that forced an assignment. `rival` is room for the one cause of a variable that a rival has ruled
 * out. */
static struct causes causes_of(const struct cover *cover, int reason, int *rival)
{
    if (reason < 0) {
        *rival = is_false(by_rival(reason));
        return (struct causes){rival, 1};
    }
    const struct clause *clause = clause_at(cover, reason);
    return (struct causes){clause->literals + 1, clause->size - 1};
}

static void set_mark(struct cover *cover, int variable, enum mark mark)
{
    cover->variables[variable].mark = mark;
    append(cover, &cover->marked, variable);
}

static void resolve_to_one_point(struct cover *cover)
{
    struct causes causes = {cover->conflict.items, cover->conflict.count};
    int unresolved = 0, index = cover->trail.count, rival;
    cover->learnt.count = 0;
    append(cover, &cover->learnt, 0);
    for (;;) {
        for (const int *cause = causes.literals; cause < causes.literals + causes.count; cause++) {
            const struct variable *variable = &cover->variables[variable_of(*cause)];
            if (variable->mark || !variable->level)
                continue;
            set_mark(cover, variable_of(*cause), IMPLIED);
            bump_activity(cover, variable_of(*cause));
            if (variable->level == cover->level_starts.count)
                unresolved++;
            else
                append(cover, &cover->learnt, *cause);
        }
        while (!cover->variables[variable_of(cover->trail.items[--index])].mark)
            continue;
        if (!--unresolved)
            break;
        int reason = cover->variables[variable_of(cover->trail.items[index])].reason;
        if (reason >= 0)
            clause_at(cover, reason)->lives = lives_for(clause_at(cover, reason)->glue);
        causes = causes_of(cover, reason, &rival);
    }
    cover->learnt.items[0] = opposite(cover->trail.items[index]);
}

/* Stamps the levels of the learnt clause, and counts them. */
static int stamp_levels(struct cover *cover)
{
    int count = 0;
    for (int index = 0; index < cover->learnt.count; index++) {
        int64_t *stamp = &cover->level_stamps[cover->variables[variable_of(cover->learnt.items[index])].level];
        count += *stamp != cover->conflicts;
        *stamp = cover->conflicts;
    }
    return count;
}

static bool follows_from_the_clause(struct cover *cover, int variable, int depth)
{
    int reason = cover->variables[variable].reason, level = cover->variables[variable].level, rival;
    if (reason == DECIDED || depth > MAX_SHORTENING_DEPTH || cover->level_stamps[level] != cover->conflicts)
        return false;
    struct causes causes = causes_of(cover, reason, &rival);
    for (int index = 0; index < causes.count; index++) {
        int cause = variable_of(causes.literals[index]);
        if (!cover->variables[cause].level)
            continue;
        if (!cover->variables[cause].mark)
            set_mark(cover, cause, follows_from_the_clause(cover, cause, depth + 1) ? IMPLIED : NOT_IMPLIED);
        if (cover->variables[cause].mark == NOT_IMPLIED)
            return false;
    }
    return true;
}

static void shorten(struct cover *cover)
{
    int *literals = cover->learnt.items, kept = 1;
    for (int index = 1; index < cover->learnt.count; index++) {
        int literal = literals[index];
        if (follows_from_the_clause(cover, variable_of(literal), 0))
            continue;
        literals[kept] = literal;
        if (cover->variables[variable_of(literal)].level > cover->variables[variable_of(literals[1])].level) {
            literals[kept] = literals[1];
            literals[1] = literal;
        }
        kept++;
    }
    cover->learnt.count = kept;
}

int cover_learn(struct cover *cover)
{
    resolve_to_one_point(cover);
    int glue = stamp_levels(cover);
    shorten(cover);
    while (cover->marked.count)
        cover->variables[cover->marked.items[--cover->marked.count]].mark = UNMARKED;
    decay_activities(cover);
    return glue;
}
