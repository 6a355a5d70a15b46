#include "loong/classes.h"

#include "loong/alignment.h"

#define HINTED_MEMBERS 0.1  /* What a pair of the hinted table counts for, even if no timer is known to have it. */
#define KEPT_AS_HINTED 0.05 /* The prior that a timer has just the pair that the hint gives it. */
#define UNLEARNT_SIZES 8    /* How many timers the fixed prior of sizes counts for. */
#define NEGLIGIBLE_SHARE 1e-6f

static uint32_t *slot_of(struct search *search, int lo, int width)
{
    size_t slot = ((uint64_t)lo << 16 | width) * 0x9e3779b97f4a7c15ull >> 32;
    for (;; slot++) {
        uint32_t *found = &search->pair_slots[slot & (search->slot_count - 1)];
        if (!*found || (search->pairs[*found].lo == lo && search->pairs[*found].width == width))
            return found;
    }
}

uint32_t loong_pair_id(struct search *search, int lo, int width)
{
    if (2 * search->pair_count >= search->slot_count) {
        loong_release(search, search->pair_slots);
        search->slot_count = search->slot_count ? 4 * search->slot_count : 1024;
        search->pair_slots = loong_allocate(search, search->slot_count, sizeof(uint32_t));
        for (uint32_t id = 1; id <= search->pair_count; id++)
            *slot_of(search, search->pairs[id].lo, search->pairs[id].width) = id;
    }
    uint32_t *slot = slot_of(search, lo, width);
    if (!*slot) {
        *slot = ++search->pair_count;
        search->pairs = loong_reserve(search, search->pairs, &search->pair_room, *slot + 1, sizeof(struct pair));
        search->pairs[*slot] = (struct pair){.lo = lo, .width = width, .base = base_prior(lo, width)};
    }
    return *slot;
}

static void index_pairs(struct search *search)
{
    search->unique_share = 0.5;
    loong_pair_id(search, 1, 1); /* So that there are pairs even if nothing was seen. */
    for (struct owner *owner = search->owners; owner < end_of(search); owner++) {
        if (owner->hint.hi && owner->hint.hi <= (uint32_t)search->question->max_gap) {
            uint32_t id = loong_pair_id(search, owner->hint.lo, owner->hint.hi - owner->hint.lo + 1);
            search->pairs[id].is_hinted = true;
        }
        for (int index = 0; index < owner->candidate_count; index++)
            owner->candidates[index].pair =
                loong_pair_id(search, owner->candidates[index].lo, owner->candidates[index].width);
        count_work(search, 8 * owner->candidate_count);
    }
}

static int octave(int value)
{
    return 31 - __builtin_clz(value);
}

/* The octaves by which one value is above another, rounded, as an index. */
static int shift(uint32_t value, uint32_t from)
{
    float scaled = 1.414f * (1 << SHIFT_MAX) * value / from;
    int index = octave((int)scaled | 1);
    return index < 2 * SHIFT_MAX ? index : 2 * SHIFT_MAX;
}

static double *shift_count(struct sizes *sizes, const struct owner *owner, const struct pair *pair)
{
    return &sizes->shifts[shift(pair->lo, owner->hint.lo)][shift(pair->width, owner->hint.hi - owner->hint.lo + 1)];
}

/* The prior of a pair that no other timer has. Even such pairs are of a few sizes, and often near their hints. */
static double unique_prior(struct search *search, const struct owner *owner, const struct pair *pair)
{
    struct sizes *sizes = &search->sizes;
    double count = sizes->octaves[octave(pair->lo)][octave(pair->width)], total = sizes->octave_total;
    if (owner->hint.hi) {
        count += *shift_count(sizes, owner, pair);
        total += sizes->shift_total;
    }
    return (count / pair->lo / pair->width * 2 + UNLEARNT_SIZES * pair->base) / (total + UNLEARNT_SIZES);
}

double loong_prior_of(struct search *search, const struct owner *owner, const struct pair *pair)
{
    double others = (pair->members > pair->own ? pair->members - pair->own : 0) + pair->is_hinted * HINTED_MEMBERS;
    bool is_kept = pair->lo == owner->hint.lo && pair->lo + pair->width - 1u == owner->hint.hi;
    double prior = (1 - search->unique_share) * others / (search->members + 1) + is_kept * KEPT_AS_HINTED;
    return (prior + search->unique_share * unique_prior(search, owner, pair)) * (owner->seen_in ? 1 : 1 - owner->off);
}

/* Counts how many timers are expected to have each pair. An unseen owner counts too: a pair that would have kept it
 * silent is the likelier for that. */
static void count_members(struct search *search)
{
    search->members = 0;
    for (size_t id = 1; id <= search->pair_count; id++)
        search->pairs[id].members = search->pairs[id].own = 0;
    for (struct owner *owner = search->owners; owner < end_of(search); owner++) {
        for (int index = !owner->seen_in; index < owner->candidate_count; index++) {
            search->pairs[owner->candidates[index].pair].members += owner->candidates[index].share;
            search->members += owner->candidates[index].share;
        }
    }
}

/* Gives an owner's candidates their new priors, and adds what it says of sizes. */
static void learn_of(struct search *search, struct owner *owner, struct sizes *sizes)
{
    for (int index = !owner->seen_in; index < owner->candidate_count; index++)
        search->pairs[owner->candidates[index].pair].own += owner->candidates[index].share;
    for (int index = !owner->seen_in; index < owner->candidate_count; index++) {
        struct candidate *candidate = &owner->candidates[index];
        const struct pair *pair = &search->pairs[candidate->pair];
        candidate->prior = loong_prior_of(search, owner, pair);
        if (!owner->seen_in || candidate->share < NEGLIGIBLE_SHARE)
            continue;
        double as_unique =
            candidate->share * search->unique_share * unique_prior(search, owner, pair) / candidate->prior;
        sizes->octaves[octave(pair->lo)][octave(pair->width)] += as_unique;
        sizes->octave_total += as_unique;
        if (owner->hint.hi) {
            *shift_count(sizes, owner, pair) += candidate->share;
            sizes->shift_total += candidate->share;
        }
    }
    for (int index = !owner->seen_in; index < owner->candidate_count; index++)
        search->pairs[owner->candidates[index].pair].own = 0;
    count_work(search, 16 * owner->candidate_count);
}

static void learn_once(struct search *search)
{
    struct sizes sizes = {0};
    int seen = 0;
    count_members(search);
    for (struct owner *owner = search->owners; owner < end_of(search); owner++) {
        learn_of(search, owner, &sizes);
        seen += owner->seen_in > 0;
    }
    search->sizes = sizes;
    search->unique_share = (sizes.octave_total + 1) / (seen + 2);
}

void loong_learn_classes(struct search *search, int passes)
{
    if (!search->pairs)
        index_pairs(search);
    loong_align(search);
    for (int pass = 0; pass < passes; pass++) {
        learn_once(search);
        loong_align(search);
    }
}
