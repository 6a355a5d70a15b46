/* The state that walk.c and sets.c share. */
#pragma once
#include "loong/walk.h"

struct entry {
    uint32_t candidate; /* Within its owner. */
    uint16_t due;
    bool is_last;
    float mass;   /* The shares of it and of the rest of its run. */
    float credit; /* For the set that starts here. */
    uint32_t owner;
};

struct set {
    uint32_t first;
    uint32_t due; /* A set of one keeps its entry from attempt to attempt, and only this changes. */
};

struct branch {
    double weight;
    int timers, position;
    int slack; /* Draws that unseen owners may have taken since the last one that mattered. */
    struct branch *next_spare;
    struct set sets[];
};

struct walk {
    struct walk_rules rules;
    int game, rounds;
    int *set_of; /* For each owner: its place among a branch's sets, or one of the two below. */
    int set_count;
    int fewest_timers; /* With no more than this, no owner after the last seen one is enabled. */
    uint64_t *calendar; /* For each round, the owners that may be due in some branch. */
    int calendar_words;

    struct entry *entries, *drafts;
    size_t entry_count, entry_room, draft_room;

    struct branch *opening, *spares, **branches;
    size_t branch_count, branch_room, branch_bytes;
};

enum { NO_SET = -1, WILD = -2 };

static inline void mark_due(struct walk *walk, int round, int owner)
{
    if (round < walk->rounds)
        walk->calendar[round * walk->calendar_words + owner / 64] |= 1ull << owner % 64;
}

/* Sorts the first `count` drafts into a new run. */
struct set loong_add_run(struct search *search, const struct owner *owner, size_t count);

struct branch *loong_copy_branch(struct search *search, const struct branch *branch);

static inline void drop_branch(struct walk *walk, struct branch *branch)
{
    branch->next_spare = walk->spares;
    walk->spares = branch;
}
