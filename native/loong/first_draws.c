#include "loong/first_draws.h"

#include <string.h>

#include "loong/alignment.h"

#define NODES_MAX 8000000
#define CANDIDATES_MAX 3000000
#define NODE_WORK_MAX 600000000
#define SPAWNS_BY_LUCK 4
#define ONE_GAME_BUDGET_DIVISOR 8 /* A lone game has most often just a wrong seed, and that should not take long. */

/* The first countdowns that one game allows an owner. Each of them and a width fix lo, which the other games check. */
struct pivot {
    int game, count;
    int second; /* The game that allows the next fewest. It is checked first, and rejects nearly all. */
    int countdowns[LOONG_ROUNDS];
};

struct candidate_list {
    struct candidate *candidates;
    size_t count, room;
};

static int64_t budget(const struct search *search, int64_t usual)
{
    return search->question->game_count > 1 ? usual : usual / ONE_GAME_BUDGET_DIVISOR;
}

/* `draw % width`, by a multiplication: a division would be most of the search's time. */
static inline int residue(const struct search *search, uint64_t draw, int width)
{
    uint64_t rest = draw - (uint64_t)((unsigned __int128)draw * search->reciprocals[width] >> 64) * width;
    return rest >= (uint64_t)width ? rest - width : rest;
}

static bool fits_first_attempts(struct search *search, const struct owner *owner, int draw, int lo, int width)
{
    if (lo + width - 1 < owner->hi_min)
        return false;
    for (int game = 0; game < search->question->game_count; game++) {
        const struct observation *observation = observation_at(search, owner, game);
        int due = lo + residue(search, draw_at(search, game, draw), width) - 1;
        if (!allows(observation, search->question->games[game].rounds, observation->first_spawn, due))
            return false;
    }
    return true;
}

bool loong_allows_pair(struct search *search, const struct owner *owner, int draw, int lo, int width)
{
    return lo + width - 1 <= search->question->max_gap && fits_first_attempts(search, owner, draw, lo, width);
}

/* The game that allows the fewest, and of those the earliest: most widths then leave no room for lo. */
static void choose_pivot(const struct search *search, const struct owner *owner, struct pivot *pivot)
{
    int least = INT32_MAX, next_least = INT32_MAX;
    pivot->game = pivot->second = 0;
    for (int game = 0; game < search->question->game_count; game++) {
        const struct observation *observation = observation_at(search, owner, game);
        int spawn = observation->first_spawn;
        int cost = count_rounds(&observation->possible, 0, spawn + 1) * NEVER + spawn;
        if (spawn != NEVER && cost < least) {
            next_least = least, pivot->second = pivot->game;
            least = cost, pivot->game = game;
        } else if (spawn != NEVER && cost < next_least) {
            next_least = cost, pivot->second = game;
        }
    }
    const struct observation *observation = observation_at(search, owner, pivot->game);
    pivot->count = 0;
    for (int round = observation->first_spawn; round >= 0; round--)
        if (has_round(&observation->possible, round))
            pivot->countdowns[pivot->count++] = round + 1;
}

/* The prior weight of the pairs that survive. They are added to `found` if there is one. */
static double scan(struct search *search, const struct owner *owner, const struct pivot *pivot, int draw,
                   bool one_will_do, struct candidate_list *found)
{
    uint64_t drawn = draw_at(search, pivot->game, draw), second_drawn = draw_at(search, pivot->second, draw);
    const struct observation *second = observation_at(search, owner, pivot->second);
    int second_rounds = search->question->games[pivot->second].rounds;
    int latest = pivot->count ? pivot->countdowns[0] : 0, max_gap = search->question->max_gap, tried = 0;
    int width = owner->hi_min > owner->lo_max ? owner->hi_min - owner->lo_max + 1 : 1;
    double weight = 0;
    for (; width <= max_gap; width++) {
        int offset = residue(search, drawn, width);
        if (offset >= latest)
            continue;
        int second_offset = residue(search, second_drawn, width);
        for (int index = 0; index < pivot->count && pivot->countdowns[index] > offset; index++) {
            int lo = pivot->countdowns[index] - offset;
            tried++;
            if (lo > owner->lo_max || !allows(second, second_rounds, second->first_spawn, lo + second_offset - 1) ||
                !loong_allows_pair(search, owner, draw, lo, width))
                continue;
            weight += base_prior(lo, width);
            if (found) {
                found->candidates =
                    loong_reserve(search, found->candidates, &found->room, found->count + 1, sizeof(struct candidate));
                found->candidates[found->count++] = (struct candidate){
                    .lo = lo, .width = width, .draw = draw, .prior = base_prior(lo, width), .evidence = 1};
            }
        }
        if (weight && one_will_do)
            break;
    }
    count_work(search, width + 8 * tried);
    return weight;
}

struct loong_gaps loong_rival_beyond(struct search *search, const struct owner *owner)
{
    int max_gap = search->question->max_gap, spawns = 0, rounds = 0;
    for (int game = 0; game < search->question->game_count; game++) {
        spawns += count_rounds(&observation_at(search, owner, game)->spawned, 0, NEVER);
        rounds += search->question->games[game].rounds;
    }
    if (spawns > SPAWNS_BY_LUCK + 4 * rounds / max_gap)
        return (struct loong_gaps){0};
    struct pivot pivot;
    choose_pivot(search, owner, &pivot);
    for (int draw = owner->first_draw; draw <= owner->last_draw; draw++) {
        uint64_t drawn = draw_at(search, pivot.game, draw);
        count_work(search, RIVAL_GAP_MAX);
        for (int width = max_gap > NEVER ? max_gap - NEVER : 1; width <= RIVAL_GAP_MAX; width++) {
            int offset = residue(search, drawn, width);
            for (int index = 0; index < pivot.count && pivot.countdowns[index] > offset; index++) {
                int lo = pivot.countdowns[index] - offset;
                if (lo <= owner->lo_max && lo + width - 1 > max_gap &&
                    fits_first_attempts(search, owner, draw, lo, width))
                    return (struct loong_gaps){lo, lo + width - 1};
            }
        }
    }
    return (struct loong_gaps){0};
}

/* Drops the nodes at either end of a row that are impossible, and all that are lighter than `cutoff`. */
static void narrow(struct owner *owner, double cutoff)
{
    for (int draw = owner->first_draw; draw <= owner->last_draw; draw++)
        if (node_at(owner, draw)->forward < cutoff)
            node_at(owner, draw)->forward = 0;
    for (; owner->first_draw <= owner->last_draw && !owner->nodes->forward; owner->first_draw++)
        owner->nodes++;
    while (owner->first_draw <= owner->last_draw && !node_at(owner, owner->last_draw)->forward)
        owner->last_draw--;
}

enum listing loong_find_nodes(struct search *search, double cutoff)
{
    int64_t nodes = 0, work_max = search->work + budget(search, NODE_WORK_MAX);
    struct pivot pivot;
    search->owners->first_draw = search->owners->last_draw = 0;
    search->owners->nodes = loong_allocate(search, 1, sizeof(struct node));
    search->owners->nodes->forward = 1;
    for (struct owner *owner = search->owners; owner < end_of(search); owner++) {
        if (owner->seen_in)
            choose_pivot(search, owner, &pivot);
        owner->skip = owner->seen_in ? 0 : owner->off;
        for (int draw = owner->first_draw; draw <= owner->last_draw; draw++) {
            struct node *node = node_at(owner, draw);
            if (node->forward)
                node->take = owner->seen_in ? scan(search, owner, &pivot, draw, !cutoff, NULL) : owner->dormant;
            if (search->work > work_max)
                return TOO_MANY;
        }
        struct owner *next = owner + 1;
        next->first_draw = owner->first_draw;
        next->last_draw = owner->last_draw + 1;
        int count = next->last_draw - next->first_draw + 1;
        if ((nodes += count) > NODES_MAX)
            return TOO_MANY;
        count_work(search, count);
        next->nodes = loong_allocate(search, count, sizeof(struct node));
        loong_step_forward(owner, false);
        narrow(next, cutoff);
        if (next->first_draw > next->last_draw)
            return NONE_POSSIBLE;
    }
    return LISTED;
}

enum listing loong_list_candidates(struct search *search, double cutoff)
{
    struct owner *end = end_of(search);
    for (int draw = end->first_draw; draw <= end->last_draw; draw++)
        node_at(end, draw)->take = 1;
    loong_weigh_backward(search);
    struct candidate_list found = {0};
    struct pivot pivot;
    size_t total = 0, most = budget(search, CANDIDATES_MAX);
    for (struct owner *owner = search->owners; owner <= end; owner++) {
        double best = 0;
        for (struct node *node = owner->nodes; node <= node_at(owner, owner->last_draw); node++) {
            node->forward = floored((double)node->forward * node->backward);
            best = node->forward > best ? node->forward : best;
        }
        narrow(owner, cutoff * best);
        if (!owner->seen_in)
            continue;
        choose_pivot(search, owner, &pivot);
        found.count = 0;
        for (int draw = owner->first_draw; draw <= owner->last_draw && total + found.count <= most; draw++)
            if (node_at(owner, draw)->forward)
                scan(search, owner, &pivot, draw, false, &found);
        if ((total += found.count) > most)
            break;
        loong_release(search, owner->candidates);
        owner->candidates = loong_allocate(search, found.count, sizeof(struct candidate));
        owner->candidate_count = found.count;
        if (found.count)
            memcpy(owner->candidates, found.candidates, found.count * sizeof(struct candidate));
    }
    loong_release(search, found.candidates);
    return total > most ? TOO_MANY : LISTED;
}
