/* One game's later draws, with a set of candidates for each timer.
 *
 * A set is a run of entries in the order of their next attempts. Where only its first few are due, the walk branches:
 * either they attempt, and become a new run, or they are wrong, and the set is what follows them. Runs never change,
 * so branches share them. A wrong branch shifts every later draw, and soon dies.
 */
#pragma once
#include "loong/search.h"

struct walk_rules {
    int width;       /* Branches that may be alive at once. */
    double cutoff;   /* A branch lighter than this share of the best is dropped. */
    double floor;    /* A candidate lighter than this share of its owner's best is left out. */
    bool is_a_proof; /* Nothing is dropped: the walk stops if it is full. Unseen owners may attempt whenever hidden. */
};

/* Sets out a game's first attempts, from the candidates' shares. Any number of walks may follow. */
void loong_begin_walks(struct search *search, int game, struct walk_rules rules);

/* Adds a branch in which there are this many timers. */
void loong_add_start(struct search *search, int timers, double weight);

enum walk_end { WALK_DIED, WALK_FULL, WALK_FINISHED };

/* Walks up to `horizon`. Gives the round that it got to. */
enum walk_end loong_walk(struct search *search, int horizon, int *reached);

/* Ends a walk, and credits what its branches hold, or only its best one. `starts` is by the last row's draws. */
void loong_credit(struct search *search, bool best_only, double *starts);

/* Turns the credit into each candidate's support. */
void loong_end_walks(struct search *search);
