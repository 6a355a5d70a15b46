/* The search for one table that explains several games.
 *
 * A tile shares a timer with its mirror, and the first of the two is the timer's owner. An owner was seen if either
 * tile spawned. Before round 0 the k-th enabled owner takes draw k, in every game. So a candidate for an owner is a
 * pair of gaps with a k, and a table is a path through (owner, k) that takes a draw at each owner that was seen, and at
 * any others.
 *
 * The files form layers, and each uses only those listed below it:
 *
 *   fit          runs the stages in turn, and reports the findings
 *   find         picks a table by the weights
 *   prove        rules candidates out by logic alone: only this decides what is called determined
 *   unseen       offers pairs to the owners that never spawned
 *   walk         follows one game's later draws, branching where candidates disagree about a hidden attempt
 *   sets         keeps a walk's branches and their sets of candidates
 *   classes      learns which pairs the map favours
 *   first_draws  lists every candidate that the first attempts allow
 *   alignment    weighs the paths, and finds the best
 *   search       holds the shared state, the memory, the time limit and the draws
 */
#pragma once
#include <setjmp.h>

#include "loong/observation.h"
#include "loong/twister.h"

struct candidate {
    uint16_t lo, width; /* A width of 0 is an unseen owner's idle candidate: disabled, or too slow ever to attempt. */
    uint32_t draw, pair;
    float prior, evidence;
    float saved;   /* Its evidence before the search began to commit to guesses. */
    float share;   /* Its probability within its owner, as of the last alignment. */
    float support; /* From the last walk: how many times likelier that made it. */
};

/* For "`draw` draws have been taken before this owner". Weights are relative within a row, and 0 means impossible. */
struct node {
    float forward, backward, take;
};

struct owner {
    int cell, mirror, seen_in;
    int lo_max, hi_min; /* What its spawns and silences show, whichever draws it took. */
    struct loong_gaps hint;
    float off, dormant; /* For an unseen owner: the priors of being disabled, and of being too slow to show. */
    float skip;
    int first_draw, last_draw;
    struct node *nodes; /* From the first draw on. */
    struct candidate *candidates; /* In the order of their draws. */
    int candidate_count;
};

struct pair {
    uint16_t lo, width;
    float base, members; /* Its fixed prior, and how many timers are expected to have it. */
    bool is_hinted;
    float own; /* Scratch: one owner's share of it. */
};

#define RIVAL_GAP_MAX 32768
#define OCTAVES 16
#define SHIFT_MAX 6

/* Counts of timers by the sizes of lo and of the width: in octaves, and in octaves from their hints. */
struct sizes {
    double octaves[OCTAVES][OCTAVES], shifts[2 * SHIFT_MAX + 1][2 * SHIFT_MAX + 1];
    double octave_total, shift_total;
};

struct stream {
    struct twister twister;
    uint64_t *draws;
    size_t count, room;
};

struct search {
    const struct loong_question *question;
    struct loong_answer *answer;
    int owner_count, last_seen;
    struct owner *owners; /* One more than the count: in the last row, a draw is the number of timers. */
    struct observation *observations;
    struct stream *streams;
    uint64_t *reciprocals;

    struct pair *pairs;
    size_t pair_count, pair_room, slot_count;
    uint32_t *pair_slots;
    double unique_share, members; /* The share of timers with a pair of their own, and how many timers there are. */
    struct sizes sizes;

    struct walk *walk;
    double *scratch;
    size_t scratch_room;
    struct block *blocks;
    int64_t work, next_check;
    double deadline;
    jmp_buf abort_point;
};

/* Makes an empty search, whose time limit runs from now. */
void loong_begin_search(struct search *search, const struct loong_question *question, struct loong_answer *answer);

/* Frees all the memory that the search still holds. */
void loong_end_search(struct search *search);

/* These manage zeroed memory, the time limit and the games' draws. If memory or time runs out, they do not return. */
void *loong_allocate(struct search *search, size_t count, size_t size);
void *loong_reserve(struct search *search, void *items, size_t *room, size_t count, size_t size);
void loong_release(struct search *search, void *items);
void loong_check_deadline(struct search *search);
void loong_extend_stream(struct search *search, struct stream *stream, size_t index);

/* Adds to the work done, and now and then checks the deadline. */
static inline void count_work(struct search *search, int64_t work)
{
    if ((search->work += work) >= search->next_check)
        loong_check_deadline(search);
}

static inline uint64_t draw_at(struct search *search, int game, size_t index)
{
    struct stream *stream = &search->streams[game];
    if (index >= stream->count)
        loong_extend_stream(search, stream, index);
    return stream->draws[index];
}

static inline const struct observation *observation_at(const struct search *search, const struct owner *owner, int game)
{
    return &search->observations[(size_t)(owner - search->owners) * search->question->game_count + game];
}

/* The owner's node for a draw, or NULL outside its row. */
static inline struct node *node_at(const struct owner *owner, int draw)
{
    return draw < owner->first_draw || draw > owner->last_draw ? NULL : &owner->nodes[draw - owner->first_draw];
}

/* Keeps a weight that is not zero from underflowing, so that unlikely never turns into impossible. */
static inline float floored(double weight)
{
    return weight > 0 && weight < 1e-30 ? 1e-30f : weight;
}

/* The prior of a pair that no other timer has: each doubling of the width, or of lo, is about as likely as the next. */
static inline float base_prior(int lo, int width)
{
    return (lo == 1 ? 0.4f : 0.1f / lo) * 0.11f / width;
}

static inline struct owner *end_of(const struct search *search)
{
    return &search->owners[search->owner_count];
}
