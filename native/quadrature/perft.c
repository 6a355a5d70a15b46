/* Counts the positions at a given depth, to check the move generator. */
#include "rules.h"

/* A skip is a ply, and a finished game has no continuation. */
uint64_t quadrature_perft(struct quadrature_game game, int depth)
{
    if (depth == 0)
        return 1;
    struct quadrature_step steps[QUADRATURE_STEPS_MAX];
    int count = quadrature_steps(&game, steps);
    uint64_t total = 0;
    bool has_moved = false;
    for (struct quadrature_step *step = steps; step < steps + count; step++) {
        if (!is_legal(step))
            continue;
        has_moved = true;
        if (depth == 1)
            total++;
        else if (step->verdict == QUADRATURE_GOES_ON)
            total += quadrature_perft(after_step(game, step), depth - 1);
    }
    if (!has_moved && quadrature_can_move(after_skip(game)))
        return quadrature_perft(after_skip(game), depth - 1);
    return total;
}
