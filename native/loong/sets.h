/* The branches of a walk and their sets of candidates: made from the candidates' shares before the walk, and turned
 * into their support after it. walk.h explains both. */
#pragma once
#include "loong/search.h"

struct walk_rules {
    int width;       /* Branches that may be alive at once. */
    double cutoff;   /* A branch lighter than this share of the best is dropped. */
    double floor;    /* A candidate lighter than this share of its owner's best is left out. */
    bool is_a_proof; /* Nothing is dropped: the walk stops if it is full. Unseen owners may attempt whenever hidden. */
};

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

    struct entry *entries, *pending;
    size_t entry_count, entry_room, pending_room;

    struct branch *initial, *spares, **branches;
    size_t branch_count, branch_room, branch_bytes;
};

enum { NO_SET = -1, UNCONSTRAINED = -2 };

static inline void mark_due(struct walk *walk, int round, int owner)
{
    if (round < walk->rounds)
        walk->calendar[round * walk->calendar_words + owner / 64] |= 1ull << owner % 64;
}

/* Sorts the first `count` pending entries into a new run. */
struct set loong_add_run(struct search *search, const struct owner *owner, size_t count);

struct branch *loong_copy_branch(struct search *search, const struct branch *branch);

static inline void drop_branch(struct walk *walk, struct branch *branch)
{
    branch->next_spare = walk->spares;
    walk->spares = branch;
}

/* Sets out a game's first attempts, from the candidates' shares. Any number of walks may follow. */
void loong_begin_walks(struct search *search, int game, struct walk_rules rules);

/* Adds a branch in which there are this many timers. */
void loong_add_start(struct search *search, int timers, double weight);

/* Ends a walk, and credits what its branches hold, or only its best one. `starts` is by the last row's draws. */
void loong_credit(struct search *search, bool best_only, double *starts);

/* Turns the credit into each candidate's support. */
void loong_end_walks(struct search *search);
