/* Most maps use few different pairs. A pair that other timers have is therefore far likelier, but never required. */
#include "loong/search.h"

#define HINTED_MEMBERS 0.1  /* What a pair of the hinted table counts for, even if no timer is known to have it. */
#define KEPT_AS_HINTED 0.05 /* The prior that a timer has just the pair that the hint gives it. */
#define UNLEARNT_SIZES 8    /* How many timers the fixed prior of sizes counts for. */
#define OCTAVES 16

static uint32_t *slot_of(struct search *search, int lo, int width)
{
    size_t slot = ((uint64_t)lo << 16 | width) * 0x9e3779b97f4a7c15ull >> 32;
    for (;; slot++) {
        uint32_t *found = &search->pair_slots[slot & (search->slot_count - 1)];
        if (!*found || (search->pairs[*found].lo == lo && search->pairs[*found].width == width))
            return found;
    }
}

/* Ids count from 1. */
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

static void name_pairs(struct search *search)
{
    search->novelty = 0.5;
    loong_pair_id(search, 1, 1); /* So that there are pairs even if nothing was seen. */
    for (struct owner *owner = search->owners; owner < end_of(search); owner++) {
        if (owner->hint.hi && owner->hint.hi <= (uint32_t)search->question->max_gap) {
            uint32_t id = loong_pair_id(search, owner->hint.lo, owner->hint.hi - owner->hint.lo + 1);
            search->pairs[id].is_hinted = true;
        }
        for (int index = 0; index < owner->candidate_count; index++)
            owner->candidates[index].pair =
                loong_pair_id(search, owner->candidates[index].lo, owner->candidates[index].width);
        search->members += owner->seen_in > 0;
        spend(search, 8 * owner->candidate_count);
    }
}

/* `pair->own` is left out, or a timer would be its own witness. */
double loong_prior_of(const struct search *search, const struct owner *owner, const struct pair *pair)
{
    double others = (pair->members > pair->own ? pair->members - pair->own : 0) + pair->is_hinted * HINTED_MEMBERS;
    bool is_kept = pair->lo == owner->hint.lo && pair->lo + pair->width - 1u == owner->hint.hi;
    double prior = (1 - search->novelty) * others / (search->members + 1) + search->novelty * pair->base;
    return (prior + is_kept * KEPT_AS_HINTED) * (owner->seen_in ? 1 : 1 - owner->off);
}

static int octave(int value)
{
    return 31 - __builtin_clz(value);
}

/* Even where every timer has a pair of its own, the pairs are of a few sizes. `sizes` counts them by octave. */
static void learn_sizes(struct search *search, double sizes[OCTAVES][OCTAVES], double count)
{
    for (size_t id = 1; id <= search->pair_count; id++) {
        struct pair *pair = &search->pairs[id];
        int lo = octave(pair->lo), width = octave(pair->width);
        double learnt = sizes[lo][width] / (1 << lo) / (1 << width);
        pair->base = (learnt + UNLEARNT_SIZES * base_prior(pair->lo, pair->width)) / (count + UNLEARNT_SIZES);
    }
}

static void learn_once(struct search *search)
{
    for (size_t id = 1; id <= search->pair_count; id++)
        search->pairs[id].members = search->pairs[id].own = 0;
    for (struct owner *owner = search->owners; owner < end_of(search); owner++)
        for (int index = 0; owner->seen_in && index < owner->candidate_count; index++)
            search->pairs[owner->candidates[index].pair].members += owner->candidates[index].share;
    double novel = 0, sizes[OCTAVES][OCTAVES] = {{0}};
    for (struct owner *owner = search->owners; owner < end_of(search); owner++) {
        struct candidate *first = owner->candidates + (!owner->seen_in && owner->candidate_count);
        int count = owner->candidate_count - (first != owner->candidates);
        for (int index = 0; owner->seen_in && index < count; index++)
            search->pairs[first[index].pair].own += first[index].share;
        for (int index = 0; index < count; index++) {
            const struct pair *pair = &search->pairs[first[index].pair];
            first[index].prior = loong_prior_of(search, owner, pair);
            double as_novel = first[index].share * search->novelty * pair->base / first[index].prior;
            if (owner->seen_in) {
                novel += as_novel;
                sizes[octave(pair->lo)][octave(pair->width)] += as_novel;
            }
        }
        for (int index = 0; index < count; index++)
            search->pairs[first[index].pair].own = 0;
        spend(search, 8 * count);
    }
    search->novelty = (novel + 1) / (search->members + 2);
    learn_sizes(search, sizes, novel);
}

void loong_learn_classes(struct search *search, int passes)
{
    if (!search->pairs)
        name_pairs(search);
    loong_align(search);
    for (int pass = 0; pass < passes; pass++) {
        learn_once(search);
        loong_align(search);
    }
}
