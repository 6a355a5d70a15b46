/* A chain hint, stored as just enough to work it out again, and how hints are ranked. */
#pragma once
#include <limits.h>

#include "api.h"
#include "candidate_graph.h"

/* That a candidate is on (true) or off (false): its number, above one bit that says which. */
typedef uint16_t statement;

static inline statement statement_of(int candidate, bool on) { return candidate << 1 | on; }
static inline int candidate_of(statement claim) { return claim >> 1; }
static inline bool is_on(statement claim) { return claim & 1; }
static inline statement opposite(statement claim) { return claim ^ 1; }

struct chain {
    double rating;
    uint64_t rank; /* Among hints of one rating, the lowest is best. Its fields are listed below. */
    int complexity;
    uint8_t family;       /* An enum rater_family. */
    uint8_t form;         /* An enum rater_form. */
    uint8_t link;         /* Of a cell or unit hint: the constraint of the root whose members are the branches. */
    statement root;       /* The first branch's assumption. */
    statement conclusion; /* Of a cycle: the off statement that yields the root again, */
    uint16_t last_on;     /* and the candidate that implies it. */
};

static inline bool is_cycle(const struct chain *chain) { return chain->form <= RATER_XY_CYCLE; }

static inline double base_rating(enum rater_family family, enum rater_form form)
{
    if (family == RATER_STATIC)
        return form == RATER_X_CHAIN ? 6.6 : form <= RATER_Y_CYCLE ? 6.5 : 7.0;
    return 7.0 + 0.5 * family;
}

/* A tenth for each term of 4, 6, 8, 12, 16, 24, ... that the length passes. The reference adds them one by one. */
static inline double length_rating(int complexity)
{
    double added = 0;
    for (int limit = 4; complexity - 2 > limit; limit += several_bits(limit) ? limit / 3 : limit / 2)
        added += 0.1;
    return added;
}

/* A rank packs the reference's tie-breaks into one integer, the most significant first:
 *
 *   bits      field       holds
 *   63 to 32  complexity
 *   31 to 28  form        the form's place in the reference's sort order
 *   27 to 19  root        the root's candidate
 *   18 to 16  turn        which of the searches from that candidate found it: cycles, then by link, and on before off
 *   15 to 0   sequence    its place among the hints of that search */
enum { RANK_TURN_SHIFT = 16, RANK_ROOT_SHIFT = 19, RANK_FORM_SHIFT = 28, RANK_COMPLEXITY_SHIFT = 32 };
_Static_assert(MAX_CANDIDATES <= 1 << (RANK_FORM_SHIFT - RANK_ROOT_SHIFT), "a candidate fits in a rank's root");
_Static_assert(1 + LINKS < 1 << (RANK_ROOT_SHIFT - RANK_TURN_SHIFT), "the last turn fits in a rank");

/* Sets a hint's complexity, rating and rank. `sequence` orders the hints that share a root and a form. */
static inline void rank_chain(struct chain *chain, int complexity, unsigned sequence)
{
    static const uint8_t form_order[] = {
        [RATER_DOUBLE] = 1,   [RATER_X_CYCLE] = 2, [RATER_X_CHAIN] = 2, [RATER_Y_CYCLE] = 3,       [RATER_XY_CYCLE] = 4,
        [RATER_XY_CHAIN] = 4, [RATER_CELL] = 5,    [RATER_UNIT] = 6,    [RATER_CONTRADICTION] = 7,
    };
    assert(complexity > 0 && sequence < 1 << RANK_TURN_SHIFT);
    assert(chain->link < LINKS && candidate_of(chain->root) < MAX_CANDIDATES);
    unsigned turn = is_cycle(chain) ? 0 : 1 + chain->link + !is_on(chain->root);
    chain->complexity = complexity;
    chain->rating = base_rating(chain->family, chain->form) + length_rating(complexity);
    chain->rank = (uint64_t)complexity << RANK_COMPLEXITY_SHIFT | form_order[chain->form] << RANK_FORM_SHIFT |
                  candidate_of(chain->root) << RANK_ROOT_SHIFT | turn << RANK_TURN_SHIFT | sequence;
}

static inline bool ranks_before(const struct chain *a, const struct chain *b)
{
    return a->rating != b->rating ? a->rating < b->rating : a->rank < b->rank;
}

/* The best hints of a search. The outermost search wants only one; an inner search wants the best for each effect. */
struct ranking {
    bool only_best;
    bool overlooked; /* The blind spot of the multiple family hid a hint. */
    int count;
    uint16_t entry_of[2 * MAX_CANDIDATES]; /* By effect; 0 for none, else 1 + an index into `chains`. */
    struct chain chains[2 * MAX_CANDIDATES];
};

static inline void clear_ranking(struct ranking *ranking, const struct candidate_graph *graph, bool only_best)
{
    ranking->only_best = only_best;
    ranking->overlooked = false;
    ranking->count = 0;
    memset(ranking->entry_of, 0, (only_best ? 1 : 2 * graph->count) * sizeof *ranking->entry_of);
}

static inline const struct chain *best_with_effect(const struct ranking *ranking, statement effect)
{
    int entry = ranking->entry_of[ranking->only_best ? 0 : effect];
    return entry ? &ranking->chains[entry - 1] : NULL;
}

static inline void offer_chain(struct ranking *ranking, statement effect, const struct chain *chain)
{
    uint16_t *entry = &ranking->entry_of[ranking->only_best ? 0 : effect];
    if (!*entry)
        *entry = ++ranking->count;
    else if (!ranks_before(chain, &ranking->chains[*entry - 1]))
        return;
    ranking->chains[*entry - 1] = *chain;
}

static inline void merge_best(struct ranking *ranking, const struct ranking *other)
{
    assert(ranking->only_best && other->only_best);
    if (other->count)
        offer_chain(ranking, 0, &other->chains[0]);
}

/* Whether a static hint of this form, start and complexity could still matter. */
static inline bool could_rank(const struct ranking *ranking, enum rater_form form, int start, int complexity)
{
    if (!ranking->only_best || !ranking->count)
        return true;
    struct chain chain = {.family = RATER_STATIC, .form = form, .root = statement_of(start, true)};
    rank_chain(&chain, complexity, 0);
    return ranks_before(&chain, &ranking->chains[0]);
}

/* The statement under which a conclusion is ranked. Turning on one candidate of a cell with two has the same effect as
 * turning off the other. */
static inline statement effect_of(const struct candidate_graph *graph, const struct tallies *tallies,
                                  statement conclusion)
{
    tally cell = tallies->of[graph->candidates[candidate_of(conclusion)].cell];
    return is_on(conclusion) && tally_count(cell) == 2 ? statement_of(tally_sum(cell) - candidate_of(conclusion), false)
                                                       : conclusion;
}

/* The statements of a hint, branch after branch, each from its end back to its root. */
struct listing {
    int branch_count, length;
    uint16_t branch_ends[9];
    struct listed {
        statement claim;
        int16_t constraint; /* The one through which it was derived, or NONE. */
    } entries[9 * (MAX_CANDIDATES + 1)];
};

static inline void append_listed(struct listing *listing, statement claim, int constraint)
{
    assert(listing->length < (int)(sizeof listing->entries / sizeof *listing->entries));
    listing->entries[listing->length++] = (struct listed){claim, constraint};
}

static inline void end_branch(struct listing *listing)
{
    assert(listing->branch_count < 9);
    listing->branch_ends[listing->branch_count++] = listing->length;
}
