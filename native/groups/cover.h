/* Exact cover by conflict-driven clause learning. A variable is a candidate, and a choice is a set of variables of
 * which exactly one is true. "At most one" is propagated straight from the choices, so its many two-literal clauses are
 * never built; "at least one" is an ordinary clause. */
#pragma once
#include <setjmp.h>

#include "groups/api.h"

/* Conflicts between the first restarts. Tests lower it, so that small puzzles reach all that hard ones do. */
#ifndef RESTART_UNIT
#define RESTART_UNIT 100
#endif

static inline int is_true(int variable) { return 2 * variable; }
static inline int is_false(int variable) { return 2 * variable + 1; }
static inline int variable_of(int literal) { return literal >> 1; }
static inline int opposite(int literal) { return literal ^ 1; }

struct int_list {
    int *items, count, capacity;
};

/* Clauses lie end to end in one list of ints, and are known by their offsets. The first two literals are watched. */
struct clause {
    int size;
    int glue;  /* How many decision levels it spanned when it was learnt; 0 if it must be kept. */
    int lives; /* How many more purges it survives unused. */
    int literals[];
};

#define CLAUSE_HEADER ((int)(sizeof(struct clause) / sizeof(int)))

/* A reason is a clause's offset, or this, or the negative number that by_rival gives. */
#define DECIDED INT32_MAX

static inline int by_rival(int variable) { return ~variable; }

struct variable {
    int level, reason;
    int heap_index; /* -1 if it is not in the heap. */
    bool was_true;  /* In the longest assignment without a conflict since the last purge. */
    uint8_t mark;   /* For the analysis of a conflict. */
    double activity;
};

struct cover {
    jmp_buf out_of_memory; /* The caller sets this. After a jump, only cover_free may be called. */
    int variable_count;
    bool is_refuted;

    struct variable *variables;
    int8_t *truth;               /* For each literal: 1, -1, or 0 while it is open. */
    struct int_list *watchers;   /* For each literal, pairs of a clause and another literal of that clause. */
    struct int_list *choices_of; /* For each variable, offsets in `choices`. */
    struct int_list choices;     /* Each is a size, and then that many variables. */
    struct int_list clauses;

    struct int_list trail, level_starts, heap;
    int propagated, longest_trail;
    struct int_list conflict, learnt, marked;
    int64_t *level_stamps;
    double bump;
    int64_t conflicts, next_purge, purges, restarts;
};

enum cover_outcome { COVER_NONE, COVER_FOUND, COVER_UNDECIDED };

/* `cover` must be zeroed, but for its jump buffer. */
void cover_start(struct cover *cover, int variable_count);
void cover_free(struct cover *cover);

void cover_add_choice(struct cover *cover, const int *variables, int count);
void cover_add_clause(struct cover *cover, const int *literals, int count);

/* Searches on for up to so many conflicts. A solution is left in `truth`. */
enum cover_outcome cover_solve(struct cover *cover, struct groups_limit limit, int64_t conflicts);

/* Forbids the solution that was just found. */
void cover_exclude_solution(struct cover *cover);

/* Between cover.c and learn.c. */
void cover_grow(struct cover *cover, struct int_list *list);

/* Turns `conflict` into `learnt`, with the literal that it forces first and the next latest second. Gives its glue. */
int cover_learn(struct cover *cover);

static inline void append(struct cover *cover, struct int_list *list, int item)
{
    if (list->count == list->capacity)
        cover_grow(cover, list);
    list->items[list->count++] = item;
}

static inline struct clause *clause_at(const struct cover *cover, int offset)
{
    return (struct clause *)(cover->clauses.items + offset);
}

static inline int lives_for(int glue) { return glue <= 6 ? 2 : 1; }
