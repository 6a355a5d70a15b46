/* The state of the exact cover solver: its literals, clauses and variables, and the lists that hold them. */
#pragma once
#include <setjmp.h>

#include "groups/api.h"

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
    int lives; /* How many more reductions it survives unused. */
    int literals[];
};

#define CLAUSE_HEADER ((int)(sizeof(struct clause) / sizeof(int)))

/* A reason is a clause's offset, or this, or the negative number that by_rival gives. */
#define DECIDED INT32_MAX

static inline int by_rival(int variable) { return ~variable; }

struct variable {
    int level, reason;
    int heap_index; /* -1 if it is not in the heap. */
    bool was_true;  /* In the longest assignment without a conflict since the last reduction. */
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
    int64_t conflicts, next_reduction, reductions, restarts;
};

/* Returns memory that was just allocated, or jumps to `out_of_memory` if it is NULL. */
static inline void *checked(struct cover *cover, void *memory)
{
    if (!memory)
        longjmp(cover->out_of_memory, 1);
    return memory;
}

/* Doubles the list's capacity. */
__attribute__((cold)) void cover_grow(struct cover *cover, struct int_list *list);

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
