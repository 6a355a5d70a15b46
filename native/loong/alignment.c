#include "loong/alignment.h"

static double joined(double one, double other, bool best_only)
{
    return best_only ? (one > other ? one : other) : one + other;
}

static double forward_at(const struct owner *owner, int draw)
{
    const struct node *node = node_at(owner, draw);
    return node ? node->forward : 0;
}

static double backward_at(const struct owner *owner, int draw)
{
    const struct node *node = node_at(owner, draw);
    return node ? node->backward : 0;
}

static double by_taking(const struct owner *owner, int draw)
{
    const struct node *node = node_at(owner, draw);
    return node ? (double)node->forward * node->take : 0;
}

static double into(const struct owner *owner, int draw, bool best_only)
{
    return joined(forward_at(owner, draw) * owner->skip, by_taking(owner, draw - 1), best_only);
}

static double out_of(const struct search *search, const struct owner *owner, int draw)
{
    double take = node_at(owner, draw)->take;
    if (owner == end_of(search))
        return take;
    return backward_at(owner + 1, draw) * owner->skip + backward_at(owner + 1, draw + 1) * take;
}

void loong_step_forward(const struct owner *owner, bool best_only)
{
    const struct owner *next = owner + 1;
    double best = 0;
    for (int draw = next->first_draw; draw <= next->last_draw; draw++)
        best = joined(best, into(owner, draw, best_only), true);
    for (int draw = next->first_draw; draw <= next->last_draw; draw++)
        node_at(next, draw)->forward = best ? floored(into(owner, draw, best_only) / best) : 0;
}

void loong_weigh_backward(struct search *search)
{
    for (int index = search->owner_count; index >= 0; index--) {
        const struct owner *owner = &search->owners[index];
        double best = 0;
        for (int draw = owner->first_draw; draw <= owner->last_draw; draw++)
            best = joined(best, out_of(search, owner, draw), true);
        for (int draw = owner->first_draw; draw <= owner->last_draw; draw++)
            node_at(owner, draw)->backward = best ? floored(out_of(search, owner, draw) / best) : 0;
    }
}

static double weight_of(const struct candidate *candidate)
{
    return (double)candidate->prior * candidate->evidence;
}

/* The evidence that the owner never attempts. An unseen owner's idle candidate, if it has any, is its first. */
static double idle_evidence(const struct owner *owner)
{
    return owner->seen_in ? 0 : owner->candidate_count ? owner->candidates->evidence : 1;
}

static void weigh_forward(struct search *search, bool best_only)
{
    search->owners->nodes->forward = 1;
    for (struct owner *owner = search->owners; owner < end_of(search); owner++) {
        owner->skip = floored(idle_evidence(owner) * owner->off);
        for (int draw = owner->first_draw; draw <= owner->last_draw; draw++)
            node_at(owner, draw)->take = floored(idle_evidence(owner) * owner->dormant);
        for (int index = !owner->seen_in; index < owner->candidate_count; index++) {
            const struct candidate *candidate = &owner->candidates[index];
            struct node *node = node_at(owner, candidate->draw);
            node->take = floored(joined(node->take, weight_of(candidate), best_only));
        }
        loong_step_forward(owner, best_only);
        count_work(search, 4 * (owner->candidate_count + owner->last_draw - owner->first_draw + 1));
    }
}

static double through(const struct owner *owner, const struct candidate *candidate)
{
    if (candidate->width)
        return forward_at(owner, candidate->draw) * backward_at(owner + 1, candidate->draw + 1) * weight_of(candidate);
    double weight = 0;
    for (int draw = owner->first_draw; draw <= owner->last_draw; draw++)
        weight += forward_at(owner, draw) *
                  (backward_at(owner + 1, draw) * owner->off + backward_at(owner + 1, draw + 1) * owner->dormant);
    return weight * candidate->evidence;
}

bool loong_align(struct search *search)
{
    weigh_forward(search, false);
    loong_weigh_backward(search);
    if (!search->owners->nodes->backward)
        return false;
    for (struct owner *owner = search->owners; owner < end_of(search); owner++) {
        double total = 0, *weights = search->scratch =
            loong_reserve(search, search->scratch, &search->scratch_room, owner->candidate_count, sizeof(double));
        for (int index = 0; index < owner->candidate_count; index++)
            total += weights[index] = through(owner, &owner->candidates[index]);
        for (int index = 0; index < owner->candidate_count; index++)
            owner->candidates[index].share = total ? floored(weights[index] / total) : 0;
    }
    return true;
}

static struct loong_gaps best_gaps(const struct search *search, const struct owner *owner, uint32_t draw)
{
    uint32_t slowest = search->question->max_gap > LOONG_ROUNDS ? search->question->max_gap : LOONG_ROUNDS + 1;
    struct loong_gaps gaps = {slowest, slowest};
    double best = idle_evidence(owner) * owner->dormant;
    for (int index = !owner->seen_in; index < owner->candidate_count; index++) {
        const struct candidate *candidate = &owner->candidates[index];
        if (candidate->draw == draw && weight_of(candidate) > best) {
            best = weight_of(candidate);
            gaps = (struct loong_gaps){candidate->lo, candidate->lo + candidate->width - 1};
        }
    }
    return gaps;
}

bool loong_pick(struct search *search, struct loong_gaps *table)
{
    weigh_forward(search, true);
    const struct owner *end = end_of(search);
    int taken = end->first_draw;
    for (int draw = taken; draw <= end->last_draw; draw++)
        if (by_taking(end, draw) > by_taking(end, taken))
            taken = draw;
    if (!by_taking(end, taken))
        return false;
    for (int index = search->owner_count - 1; index >= 0; index--) {
        const struct owner *owner = &search->owners[index];
        bool takes = by_taking(owner, taken - 1) > forward_at(owner, taken) * owner->skip;
        table[owner->cell] = table[owner->mirror] = takes ? best_gaps(search, owner, --taken) : (struct loong_gaps){0};
    }
    return true;
}

bool loong_may_take_a_draw(const struct owner *owner)
{
    for (int draw = owner->first_draw; draw <= owner->last_draw; draw++)
        if (forward_at(owner, draw) && backward_at(owner + 1, draw + 1))
            return true;
    return false;
}
