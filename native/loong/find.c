#include "loong/find.h"

#include <string.h>

#include "loong/alignment.h"
#include "loong/classes.h"
#include "loong/unseen.h"
#include "loong/walk.h"

/* What a candidate keeps when a walk drops it, since a narrow walk can be wrong; and when a commitment does. */
#define DROPPED_SUPPORT 1e-3
#define COMMITTED_SUPPORT 1e-8
#define REPAIRS 3

struct effort {
    struct walk_rules rules;
    int passes, commitments, fast_gap_max;
    bool with_slow_pairs;
};

static const struct effort EFFORTS[] = {
    {{.width = 32, .cutoff = 1e-4, .floor = 1e-3}, 1, 1, 0, false},
    {{.width = 128, .cutoff = 1e-9, .floor = 1e-7}, 2, 2, 16, false},
    {{.width = 512, .cutoff = 1e-14}, 2, 6, 128, true},
    {{.width = 4096, .cutoff = 1e-20}, 2, 12, 512, true},
};

struct finder {
    struct search *search;
    struct loong_gaps *table;
    bool *is_explained, *is_allowed; /* By game, and by the last row's draws. */
    int *order;
    double *starts;
    int start_count;
};

static bool pick_and_check(struct finder *finder)
{
    struct search *search = finder->search;
    const struct loong_question *question = search->question;
    int explained = 0, cells = question->board.width * question->board.height;
    if (!loong_pick(search, finder->table))
        return false;
    for (int game = 0; game < question->game_count; game++) {
        struct loong_verdict verdict = loong_check(question->board, finder->table, &question->games[game], NULL);
        explained += finder->is_explained[game] = verdict.rule == LOONG_CONSISTENT;
        count_work(search, 16 * cells);
    }
    if (explained > search->answer->explained) {
        search->answer->explained = explained;
        memcpy(search->answer->table, finder->table, cells * sizeof *finder->table);
    }
    return explained == question->game_count;
}

static enum walk_end walk_from_every_start(struct finder *finder, int horizon, int *reached)
{
    const struct owner *end = end_of(finder->search);
    for (int index = 0; index < finder->start_count; index++) {
        double weight = (double)end->nodes[index].forward * end->nodes[index].take;
        if (weight)
            loong_add_start(finder->search, end->first_draw + index, weight);
    }
    return loong_walk(finder->search, horizon, reached);
}

static void add_support_to_evidence(struct finder *finder, double least_support)
{
    struct search *search = finder->search;
    for (struct owner *owner = search->owners; owner < end_of(search); owner++) {
        double best = 0;
        for (int index = 0; index < owner->candidate_count; index++) {
            double evidence = owner->candidates[index].evidence * (owner->candidates[index].support + least_support);
            best = evidence > best ? evidence : best;
        }
        for (int index = 0; index < owner->candidate_count; index++) {
            struct candidate *candidate = &owner->candidates[index];
            candidate->evidence = floored(candidate->evidence * (candidate->support + least_support) / best);
        }
    }
    struct node *counts = end_of(search)->nodes;
    for (int index = 0; index < finder->start_count; index++)
        if (!finder->starts[index])
            counts[index].take = floored(counts[index].take * DROPPED_SUPPORT * DROPPED_SUPPORT);
}

/* Walks one game, and shifts the candidates' evidence by it. If every branch dies, the rounds well before that are
 * used. */
static void learn_from(struct finder *finder, int game, struct walk_rules rules, bool best_only)
{
    struct search *search = finder->search;
    int reached;
    loong_align(search);
    loong_begin_walks(search, game, rules);
    if (walk_from_every_start(finder, NEVER, &reached) == WALK_DIED &&
        walk_from_every_start(finder, reached * 2 / 3, &reached) == WALK_DIED)
        return;
    memset(finder->starts, 0, finder->start_count * sizeof *finder->starts);
    loong_credit(search, best_only, finder->starts);
    loong_end_walks(search);
    add_support_to_evidence(finder, best_only ? COMMITTED_SUPPORT : DROPPED_SUPPORT);
}

static void reset_evidence(struct finder *finder)
{
    struct search *search = finder->search;
    for (struct owner *owner = search->owners; owner < end_of(search); owner++)
        for (int index = 0; index < owner->candidate_count; index++)
            owner->candidates[index].evidence = 1;
    for (int index = 0; index < finder->start_count; index++)
        end_of(search)->nodes[index].take = finder->is_allowed[index];
    loong_align(search);
}

/* Lets each game shift the weights, with every branch counted. True if a table is found, as it is on most maps. */
static bool weigh_games(struct finder *finder, const struct effort *effort)
{
    for (int pass = 0; pass < effort->passes; pass++) {
        for (int game = 0; game < finder->search->question->game_count; game++) {
            bool was_explained = finder->is_explained[game];
            learn_from(finder, game, effort->rules, false);
            if (!was_explained && pick_and_check(finder))
                return true;
        }
        loong_learn_classes(finder->search, 2);
        if (pick_and_check(finder))
            return true;
    }
    return false;
}

static void keep_evidence(struct search *search, bool restores)
{
    for (struct owner *owner = search->owners; owner < end_of(search); owner++)
        for (struct candidate *each = owner->candidates; each - owner->candidates < owner->candidate_count; each++)
            each->evidence = each->saved = restores ? each->saved : each->evidence;
}

static void move_to_front(int *order, int place)
{
    int game = order[place];
    memmove(order + 1, order, place * sizeof *order);
    *order = game;
}

/* Commits each game in turn to its best branch, since one must be chosen where many timers could have taken a hidden
 * draw. A game that is then left unexplained chooses earlier the next time. */
static bool commit_games(struct finder *finder, const struct effort *effort)
{
    int games = finder->search->question->game_count;
    for (int attempt = 0; attempt < effort->commitments; attempt++) {
        keep_evidence(finder->search, attempt);
        for (int place = 0; place < games; place++)
            learn_from(finder, finder->order[place], effort->rules, true);
        if (pick_and_check(finder))
            return true;
        for (int repair = 0; repair < REPAIRS; repair++) {
            for (int place = 0; place < games; place++) {
                if (finder->is_explained[finder->order[place]])
                    continue;
                learn_from(finder, finder->order[place], effort->rules, true);
                move_to_front(finder->order, place);
                if (pick_and_check(finder))
                    return true;
            }
        }
    }
    return false;
}

static bool try_effort(struct finder *finder, const struct effort *effort)
{
    reset_evidence(finder);
    loong_list_unseen(finder->search, effort->fast_gap_max, effort->with_slow_pairs);
    loong_learn_classes(finder->search, 2);
    return pick_and_check(finder) || weigh_games(finder, effort) || commit_games(finder, effort);
}

bool loong_find(struct search *search)
{
    const struct loong_question *question = search->question;
    const struct owner *end = end_of(search);
    struct finder finder = {.search = search, .start_count = end->last_draw - end->first_draw + 1};
    finder.table = loong_allocate(search, question->board.width * question->board.height, sizeof *finder.table);
    finder.is_explained = loong_allocate(search, question->game_count, sizeof(bool));
    finder.is_allowed = loong_allocate(search, finder.start_count, sizeof(bool));
    finder.starts = loong_allocate(search, finder.start_count, sizeof(double));
    finder.order = loong_allocate(search, question->game_count, sizeof(int));
    for (int game = 0; game < question->game_count; game++)
        finder.order[game] = game;
    for (int index = 0; index < finder.start_count; index++)
        finder.is_allowed[index] = end->nodes[index].take;
    for (size_t level = 0; level < (size_t)question->efforts && level < sizeof EFFORTS / sizeof *EFFORTS; level++)
        if (try_effort(&finder, &EFFORTS[level]))
            return true;
    return false;
}
