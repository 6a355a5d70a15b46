/* Random games, with a count and a search in each position, and then the sandbox. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "quadrature/rules.h"

enum { PLIES_MAX = 400 };

static void play_at_random(struct quadrature_game game)
{
    struct quadrature_step steps[QUADRATURE_STEPS_MAX];
    uint8_t triples[3 * QUADRATURE_STEPS_MAX], points[QUADRATURE_SIZE * QUADRATURE_SIZE];
    for (int ply = 0; ply < PLIES_MAX; ply++) {
        quadrature_steps(&game, steps);
        quadrature_board(&game.seen[game.seen_count - 1], points);
        quadrature_perft(game, 2);
        quadrature_value(game, 2, 1000000);
        int count = quadrature_legal(&game, triples);
        if (count) {
            uint8_t *chosen = triples + 3 * (rand() % count);
            if (chosen[2] != QUADRATURE_GOES_ON)
                return;
            quadrature_play(&game, chosen[0], chosen[1], &game.seen[game.seen_count]);
            game.seen_count++;
        }
        game = after_skip(game);
    }
}

int main(void)
{
    static struct quadrature_state seen[1 + PLIES_MAX + QUADRATURE_DEPTH_MAX];
    seen[0].men[0][2] = seen[0].men[1][8] = 0x3fe;
    for (int game = 0; game < 20; game++)
        play_at_random((struct quadrature_game){seen, 1, 0, game % 2});
    printf("%llu\n", (unsigned long long)quadrature_perft((struct quadrature_game){seen, 1, 0, false}, 4));
    fflush(stdout);

    char *readable[] = {"/usr", "/absent", NULL}, *writable[] = {"/dev/null", NULL};
    int error = quadrature_contain(readable, writable, quadrature_landlock_version());
    _exit(error || open("/", O_RDONLY) >= 0); /* The leak check at exit would need more than the sandbox allows. */
}
