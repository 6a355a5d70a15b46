/* The public functions. The engine (path.h and all it includes) is compiled once for each instruction level. */
#include <stdlib.h>

#include "context.h"
#include "geometry.h"

enum { KEPT_BYTES = 24 << 20 };

struct rater *rater_new(void)
{
    rater_prepare_geometry();
    struct rater *rater = calloc(1, sizeof *rater);
    for (int thread = 0; rater && thread < MAX_THREADS; thread++)
        rater->threads[thread].total = &rater->total;
    return rater;
}

static void free_arenas(struct rater *rater)
{
    for (int thread = 0; thread < MAX_THREADS; thread++) {
        rater_free_arena(&rater->threads[thread].per_rating);
        for (int depth = 0; depth < MAX_DEPTH; depth++)
            rater_free_arena(&rater->threads[thread].search[depth]);
    }
    rater->total = 0;
}

void rater_free(struct rater *rater)
{
    if (rater)
        free_arenas(rater);
    free(rater);
}

/* Frees the arenas if they have grown large: one hard puzzle must neither hold memory for ever, nor use up the cap of
 * the next. */
static void trim_memory(struct rater *rater)
{
    if (rater->total > KEPT_BYTES)
        free_arenas(rater);
}

enum rater_vectors rater_vectors_used(enum rater_vectors wanted)
{
#ifdef __x86_64__
    bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2") &&
                __builtin_cpu_supports("popcnt");
    bool avx512 = avx2 && __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl") &&
                  __builtin_cpu_supports("avx512dq");
    if (avx512 && (wanted == RATER_VECTORS_BEST || wanted == RATER_VECTORS_AVX512))
        return RATER_VECTORS_AVX512;
    if (avx2 && wanted != RATER_VECTORS_BASELINE)
        return RATER_VECTORS_AVX2;
#endif
    (void)wanted;
    return RATER_VECTORS_BASELINE;
}

struct rater_result rater_explain(struct rater *rater, const char *puzzle, const struct rater_options *options,
                                  const struct rater_step **path)
{
    assert(rater && puzzle && options);
    trim_memory(rater);
    switch (rater_vectors_used(options->vectors)) {
#ifdef __x86_64__
    case RATER_VECTORS_AVX512:
        return rater_avx512_engine(rater, puzzle, options, path);
    case RATER_VECTORS_AVX2:
        return rater_avx2_engine(rater, puzzle, options, path);
#endif
    default:
        return rater_baseline_engine(rater, puzzle, options, path);
    }
}

struct rater_result rater_rate(struct rater *rater, const char *puzzle, const struct rater_options *options)
{
    struct rater_result result = rater_explain(rater, puzzle, options, NULL);
    trim_memory(rater);
    return result;
}
