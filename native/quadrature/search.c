/* Alpha-beta to a fixed depth, so that the same position always gives the same move. */
#include "rules.h"

#include <stdlib.h>

enum { WIN = 100000, MAN = 100, ON_PLATE = 30, CENTRE = QUADRATURE_SIZE / 2 };

/* Men count most. A man is worth more the nearer its goal, and little once it can no longer reach it. */
static int worth(const struct quadrature_state *state, int side)
{
    int total = 0;
    for (int y = 0; y < QUADRATURE_SIZE; y++) {
        int rows_left = side ? y : QUADRATURE_SIZE - 1 - y;
        for (unsigned men = state->men[side][y]; men; men &= men - 1) {
            int columns_left = abs(__builtin_ctz(men) - CENTRE) - 1;
            total += MAN;
            if (columns_left > rows_left)
                total -= ON_PLATE;
            else
                total += rows_left ? -rows_left : ON_PLATE;
        }
    }
    return total;
}

static int lead(const struct quadrature_state *state, int side)
{
    return worth(state, side) - worth(state, !side);
}

static int search(struct quadrature_game game, int depth, int floor, int ceiling)
{
    if (depth == 0)
        return lead(&game.seen[game.seen_count - 1], game.mover);
    struct quadrature_step steps[QUADRATURE_STEPS_MAX];
    int count = quadrature_steps(&game, steps);
    bool has_moved = false;
    for (struct quadrature_step *step = steps; step < steps + count && floor < ceiling; step++) {
        if (!is_legal(step))
            continue;
        has_moved = true;
        int value = step->verdict == QUADRATURE_DRAWS ? 0 : WIN + depth;
        if (step->verdict == QUADRATURE_GOES_ON)
            value = -search(after_step(game, step), depth - 1, -ceiling, -floor);
        floor = value > floor ? value : floor;
    }
    if (has_moved || floor >= ceiling)
        return floor;
    return quadrature_can_move(after_skip(game)) ? -search(after_skip(game), depth - 1, -ceiling, -floor) : 0;
}

int quadrature_value(struct quadrature_game game, int depth, int ceiling)
{
    return search(game, depth, -2 * WIN, ceiling);
}
