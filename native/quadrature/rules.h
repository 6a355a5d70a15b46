/* The rules: legal moves, conversions and the end of a game. */
#pragma once
#include "api.h"

static inline bool is_legal(const struct quadrature_step *step)
{
    return step->verdict < QUADRATURE_SUICIDE;
}

static inline struct quadrature_game after_skip(struct quadrature_game game)
{
    game.mover ^= 1;
    return game;
}

static inline struct quadrature_game after_step(struct quadrature_game game, const struct quadrature_step *step)
{
    game.seen[game.seen_count++] = step->after;
    return after_skip(game);
}

static inline int count_men(const uint16_t *rows)
{
    int count = 0;
    for (int y = 0; y < QUADRATURE_SIZE; y++)
        count += __builtin_popcount(rows[y]);
    return count;
}

bool quadrature_can_move(struct quadrature_game game);
