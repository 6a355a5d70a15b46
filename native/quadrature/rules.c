#include "rules.h"

#include <string.h>

enum { SIZE = QUADRATURE_SIZE, WHOLE_ROW = (1 << SIZE) - 1, HOME_PLATE = 7 << 4, REDUCED = 2 };

/* The points of row y that would close a rectangle with three of these men. */
static unsigned closing_points(const uint16_t *men, int y)
{
    unsigned points = 0;
    for (int other = 0; other < SIZE; other++)
        if (other != y && (men[other] & men[y]))
            points |= men[other];
    return points;
}

/* Converts whatever the fresh man at (x, y) squares, and so on down the chain. Returns whether it converted any. */
static bool square_from(uint16_t *own, uint16_t *enemy, int x, int y)
{
    unsigned column = 1u << x;
    bool has_converted = false;
    for (int other = 0; other < SIZE; other++) {
        if (other == y || !((own[other] | enemy[other]) & column))
            continue;
        bool shares_column = own[other] & column;
        unsigned in_this_row = shares_column ? enemy[y] & own[other] : 0;
        unsigned in_other_row = shares_column ? enemy[other] & own[y] : own[y] & own[other] ? column : 0;
        if (!(in_this_row | in_other_row))
            continue;
        has_converted = true;
        own[y] |= in_this_row;
        enemy[y] &= ~in_this_row;
        own[other] |= in_other_row;
        enemy[other] &= ~in_other_row;
        for (; in_this_row; in_this_row &= in_this_row - 1)
            square_from(own, enemy, __builtin_ctz(in_this_row), y);
        for (; in_other_row; in_other_row &= in_other_row - 1)
            square_from(own, enemy, __builtin_ctz(in_other_row), other);
    }
    return has_converted;
}

/* Newest first, since a repeat is nearly always of a recent state. */
static bool was_seen(const struct quadrature_game *game, const struct quadrature_state *state, int changed_row)
{
    for (int index = game->seen_count - 1; index >= 0; index--) {
        const struct quadrature_state *seen = &game->seen[index];
        if (seen->men[game->mover][changed_row] == state->men[game->mover][changed_row]
            && memcmp(seen, state, sizeof *state) == 0)
            return true;
    }
    return false;
}

/* Every rule but the one against suicide. */
static inline int take_step(const struct quadrature_game *game, int x, int y, int to_x, int to_y,
                            struct quadrature_state *after)
{
    *after = game->seen[game->seen_count - 1];
    uint16_t *own = after->men[game->mover], *enemy = after->men[!game->mover], *marker = &after->markers[game->mover];
    own[y] &= ~(1u << x);
    own[to_y] |= 1u << to_x;
    bool has_converted = square_from(own, enemy, to_x, to_y);
    *marker = to_y == y && !has_converted ? *marker + 1 : 0;
    if (*marker > 2)
        return QUADRATURE_MARKER;
    if (was_seen(game, after, to_y))
        return game->may_repeat ? QUADRATURE_DRAWS : QUADRATURE_REPETITION;
    if (has_converted && count_men(enemy) <= REDUCED)
        return QUADRATURE_REDUCTION;
    return (own[game->mover ? 0 : SIZE - 1] & HOME_PLATE) == HOME_PLATE ? QUADRATURE_HOME_PLATE : QUADRATURE_GOES_ON;
}

int quadrature_steps(const struct quadrature_game *game, struct quadrature_step *steps)
{
    const struct quadrature_state *now = &game->seen[game->seen_count - 1];
    const uint16_t *own = now->men[game->mover], *enemy = now->men[!game->mover];
    struct quadrature_step *step = steps;
    for (int y = 0; y < SIZE; y++) {
        int ahead = game->mover ? y - 1 : y + 1;
        for (int pass = 0; own[y] && pass < (ahead >= 0 && ahead < SIZE ? 2 : 1); pass++) {
            int to_y = pass ? ahead : y;
            unsigned empty = WHOLE_ROW & ~(own[to_y] | enemy[to_y]), deadly = closing_points(enemy, to_y);
            for (unsigned men = own[y]; men; men &= men - 1) {
                int x = __builtin_ctz(men);
                for (unsigned targets = (7u << x >> 1) & empty; targets; targets &= targets - 1, step++) {
                    int to_x = __builtin_ctz(targets);
                    step->from = SIZE * x + y;
                    step->to = SIZE * to_x + to_y;
                    step->verdict =
                        deadly >> to_x & 1 ? QUADRATURE_SUICIDE : take_step(game, x, y, to_x, to_y, &step->after);
                }
            }
        }
    }
    return step - steps;
}

int quadrature_legal(const struct quadrature_game *game, uint8_t *triples)
{
    struct quadrature_step steps[QUADRATURE_STEPS_MAX];
    int count = quadrature_steps(game, steps), legal = 0;
    for (struct quadrature_step *step = steps; step < steps + count; step++)
        if (is_legal(step))
            memcpy(triples + 3 * legal++, (uint8_t[]){step->from, step->to, step->verdict}, 3);
    return legal;
}

bool quadrature_can_move(struct quadrature_game game)
{
    uint8_t triples[3 * QUADRATURE_STEPS_MAX];
    return quadrature_legal(&game, triples) > 0;
}

void quadrature_play(const struct quadrature_game *game, int from, int to, struct quadrature_state *after)
{
    take_step(game, from / SIZE, from % SIZE, to / SIZE, to % SIZE, after);
}

void quadrature_board(const struct quadrature_state *state, uint8_t *points)
{
    for (int x = 0; x < SIZE; x++)
        for (int y = 0; y < SIZE; y++)
            points[SIZE * x + y] = (state->men[0][y] >> x & 1) + 2 * (state->men[1][y] >> x & 1);
}
