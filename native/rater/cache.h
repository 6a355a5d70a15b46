/* The hints of inner searches, by family and grid. Different runs, at the same step or at later ones, often stall in
 * the same grid. The threads of a rating share it: an entry never changes once it is published. */
#pragma once
#include "chain.h"
#include "worker.h"

enum { CACHE_SLOT_BITS = 14, CACHE_CAP_BYTES = 64 << 20 };

/* What an inner search found, best first. */
struct inner_result {
    candidate_set grid;
    enum rater_family family;
    bool overlooked;
    int count;
    const struct chain *chains;
};

struct cache {
    _Atomic(const struct inner_result *) slots[1 << CACHE_SLOT_BITS];
    _Alignas(64) atomic_size_t bytes;
};

static inline unsigned cache_slot(enum rater_family family, const candidate_set *grid)
{
    uint64_t hash = family;
    for (int i = 0; i < SET_WORDS; i++)
        hash = (hash ^ hash >> 32 ^ grid->words[i]) * 0x9e3779b97f4a7c15;
    return hash >> (64 - CACHE_SLOT_BITS);
}

static inline const struct inner_result *look_up_in_cache(const struct worker *worker, enum rater_family family,
                                                          const candidate_set *grid)
{
    const struct inner_result *kept = worker->cache ? worker->cache->slots[cache_slot(family, grid)] : NULL;
    return kept && kept->family == family && same_set(kept->grid, *grid) ? kept : NULL;
}

/* Keeps a copy of the result if there is room. Patterns depend on which cells are filled, which the key does not tell,
 * so no family that uses them is kept. */
static void store_in_cache(struct worker *worker, const struct inner_result *result)
{
    size_t chain_bytes = result->count * sizeof *result->chains, bytes = sizeof *result + chain_bytes;
    if (!worker->cache || result->family >= RATER_LEVEL_1 || worker->cache->bytes + bytes > CACHE_CAP_BYTES)
        return;
    worker->cache->bytes += bytes;
    struct inner_result *kept = allocate_for_rating(worker, bytes);
    *kept = *result;
    kept->chains = memcpy(kept + 1, result->chains, chain_bytes);
    atomic_store_explicit(&worker->cache->slots[cache_slot(kept->family, &kept->grid)], kept, memory_order_release);
}
