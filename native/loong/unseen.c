#include "loong/unseen.h"

#include <string.h>

#include "loong/classes.h"
#include "loong/first_draws.h"

#define CLASSES_MAX 24
#define CLASS_MEMBERS_MIN 0.6f
#define UNSEEN_SHARE_MIN 1e-10
#define UNSEEN_CANDIDATES_MAX 1000000
#define SAMPLES_A_ROUND 4

static int commonest_pairs(const struct search *search, uint32_t *ids)
{
    int count = 0;
    for (uint32_t id = 1; id <= search->pair_count; id++) {
        const struct pair *pair = &search->pairs[id];
        if (pair->members < CLASS_MEMBERS_MIN && !pair->is_hinted)
            continue;
        int place = count < CLASSES_MAX ? count++ : CLASSES_MAX;
        for (; place && search->pairs[ids[place - 1]].members < pair->members; place--)
            ids[place] = ids[place - 1];
        ids[place] = id;
    }
    return count;
}

static bool is_mostly_hidden(const struct search *search, const struct owner *owner)
{
    int hidden = 0, rounds = 0;
    for (int game = 0; game < search->question->game_count; game++) {
        hidden += count_rounds(&observation_at(search, owner, game)->possible, 0, NEVER);
        rounds += search->question->games[game].rounds;
    }
    return 2 * hidden > rounds;
}

struct offers {
    struct candidate *candidates;
    size_t count, room;
};

static bool offer(struct search *search, struct offers *offers, const struct owner *owner, int draw, int lo, int width)
{
    count_work(search, 8);
    if (!loong_allows_pair(search, owner, draw, lo, width))
        return false;
    uint32_t id = loong_pair_id(search, lo, width);
    offers->candidates =
        loong_reserve(search, offers->candidates, &offers->room, offers->count + 1, sizeof(struct candidate));
    struct candidate candidate = {.lo = lo, .width = width, .draw = draw, .pair = id, .evidence = 1};
    candidate.prior = loong_prior_of(search, owner, &search->pairs[id]);
    offers->candidates[offers->count++] = candidate;
    return true;
}

/* For each round in which the owner was covered in this game, a few slow pairs that first attempt just then. */
static void offer_hidden_firsts(struct search *search, struct offers *offers, const struct owner *owner, int draw,
                                int game)
{
    struct loong_rounds wanted = observation_at(search, owner, game)->possible;
    uint8_t samples[LOONG_ROUNDS] = {0};
    uint64_t drawn = draw_at(search, game, draw);
    for (int width = search->question->max_gap; width && next_round(&wanted, 0) != NEVER; width--) {
        int offset = drawn % width;
        count_work(search, 4);
        for (int round = next_round(&wanted, offset); round != NEVER; round = next_round(&wanted, round + 1))
            if (offer(search, offers, owner, draw, round + 1 - offset, width) && ++samples[round] == SAMPLES_A_ROUND)
                flip_round(&wanted, round);
    }
}

void loong_list_unseen(struct search *search, int fast_gap_max, bool with_slow_pairs)
{
    uint32_t classes[CLASSES_MAX + 1];
    int class_count = commonest_pairs(search, classes);
    struct offers offers = {0};
    offers.candidates = loong_reserve(search, NULL, &offers.room, 1, sizeof(struct candidate));
    offers.candidates[0] = (struct candidate){.prior = 1, .evidence = 1};
    size_t total = 0;
    for (struct owner *owner = search->owners; owner < end_of(search); owner++) {
        if (owner->seen_in)
            continue;
        int fast = fast_gap_max && is_mostly_hidden(search, owner) ? fast_gap_max : 0;
        double best = 0;
        for (const struct node *node = owner->nodes; node <= node_at(owner, owner->last_draw); node++)
            best = (double)node->forward * node->backward > best ? (double)node->forward * node->backward : best;
        offers.count = 1;
        for (int draw = owner->first_draw; draw <= owner->last_draw; draw++) {
            const struct node *after = node_at(owner + 1, draw + 1);
            if (!after || (double)node_at(owner, draw)->forward * after->backward <= UNSEEN_SHARE_MIN * best ||
                total + offers.count > UNSEEN_CANDIDATES_MAX)
                continue;
            for (int index = 0; index < class_count; index++) {
                struct pair pair = search->pairs[classes[index]];
                if (pair.lo + pair.width - 1 > fast)
                    offer(search, &offers, owner, draw, pair.lo, pair.width);
            }
            for (int hi = owner->hi_min; hi <= fast; hi++)
                for (int lo = 1; lo <= hi; lo++)
                    offer(search, &offers, owner, draw, lo, hi - lo + 1);
            for (int game = 0; with_slow_pairs && game < search->question->game_count; game++)
                offer_hidden_firsts(search, &offers, owner, draw, game);
        }
        total += offers.count;
        loong_release(search, owner->candidates);
        owner->candidates = loong_allocate(search, offers.count, sizeof(struct candidate));
        memcpy(owner->candidates, offers.candidates, offers.count * sizeof(struct candidate));
        owner->candidate_count = offers.count > 1 ? offers.count : 0;
        owner->dormant = (1 - owner->off) * 0.2 * search->unique_share;
    }
    loong_release(search, offers.candidates);
}
