#include "loong/prove.h"

#include "loong/alignment.h"
#include "loong/walk.h"

#define PROOF_WIDTH 512
#define PROOF_WORK_MAX 30000000
#define CHEAP_WORK 5000000
#define SLOW_WALKS 3

static bool is_possible_count(const struct node *node)
{
    return node->forward && node->take;
}

/* Whether anything is left to rule out. */
static bool is_undecided(const struct search *search)
{
    const struct owner *end = end_of(search);
    int counts = 0;
    for (int timers = end->first_draw; timers <= end->last_draw; timers++)
        counts += is_possible_count(node_at(end, timers));
    for (const struct owner *owner = search->owners; owner < end; owner++)
        if (owner->candidate_count > 1)
            return true;
    return counts > 1;
}

enum progress { NONE, SLIGHT, REAL };

/* Removes the candidates that no branch supports. Thinning out a large set is slight progress: it is not worth more
 * passes, unless they cost little. */
static enum progress remove_unsupported(struct search *search)
{
    enum progress progress = NONE;
    for (struct owner *owner = search->owners; owner < end_of(search); owner++) {
        int kept = 0;
        for (int index = 0; index < owner->candidate_count; index++)
            if (owner->candidates[index].support && owner->candidates[index].share)
                owner->candidates[kept++] = owner->candidates[index];
        if (kept < owner->candidate_count && progress != REAL)
            progress = kept <= 1 ? REAL : SLIGHT;
        owner->candidate_count = kept;
    }
    return progress;
}

/* Rules out what one game contradicts. Each number of timers has a walk of its own, so that the wrong ones do not crowd
 * out the right one. */
static enum progress prove_by(struct search *search, int game, int64_t work_max, double *starts, bool *was_full)
{
    const struct owner *end = end_of(search);
    bool has_lost_a_count = false;
    int reached;
    loong_begin_walks(search, game, (struct walk_rules){.width = PROOF_WIDTH, .is_a_proof = true});
    for (int timers = end->first_draw; timers <= end->last_draw; timers++) {
        if (!is_possible_count(node_at(end, timers)))
            continue;
        loong_add_start(search, timers, 1);
        enum walk_end ending = search->work < work_max ? loong_walk(search, NEVER, &reached) : WALK_FULL;
        loong_credit(search, false, starts);
        *was_full |= ending == WALK_FULL;
        if (ending == WALK_DIED) {
            node_at(end, timers)->take = 0;
            has_lost_a_count = true;
        }
    }
    loong_end_walks(search);
    enum progress progress = remove_unsupported(search);
    return has_lost_a_count ? REAL : progress;
}

bool loong_prove(struct search *search)
{
    const struct owner *end = end_of(search);
    double *starts = loong_allocate(search, end->last_draw - end->first_draw + 1, sizeof *starts);
    int64_t work_max = search->work + PROOF_WORK_MAX, cheap_until = search->work + CHEAP_WORK;
    int games = search->question->game_count, idle = 0, slow = 0;
    bool was_full = false;
    if (!loong_align(search))
        return false;
    for (int walks = 0; idle < games && search->work < work_max; walks++) {
        /* Every game is walked once if work allows, since it may show that the games share no table. */
        if (walks >= games && (!is_undecided(search) || (slow >= SLOW_WALKS && search->work > cheap_until)))
            break;
        bool is_full = false;
        enum progress progress = prove_by(search, walks % games, work_max, starts, &is_full);
        if (progress && !loong_align(search))
            return false;
        idle = progress ? 0 : idle + 1;
        slow = progress == REAL ? 0 : slow + 1;
        was_full = is_full || (was_full && !progress);
    }
    search->answer->is_thorough = !is_undecided(search) || (idle == games && !was_full);
    return true;
}
