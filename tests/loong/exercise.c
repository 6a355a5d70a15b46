/* Reads the replays that are named, fits them, and then reads damaged copies of them and fits those that pass.
 * With -DCOVERAGE_GUIDED and -fsanitize=fuzzer it is a libFuzzer target instead. All games are on the example's map. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "loong/api.h"
#include "loong/twister.h"

#define CELLS (18 * 12)
#define GAMES_MAX 8
#define FILE_BYTES_MAX 1000000

static const struct loong_board BOARD = {18, 12, true, true};
static const int32_t BODIES[] = {3, 57, 56, 55, 3, 158, 159, 160};

static bool read_game(const uint8_t *packed, size_t size, struct loong_game *game)
{
    struct loong_replay replay;
    *game = (struct loong_game){.tiles = calloc(CELLS, sizeof(struct loong_tile))};
    loong_open(&replay, packed, size);
    for (int text = 0; text < 3; text++)
        game->seed += memchr(replay.texts[text], 0, replay.text_sizes[text]) != NULL;
    game->seed ^= replay.seed;
    if (!replay.fault)
        loong_read_events(&replay, BOARD, BODIES, 2, size % 2, NULL, game);
    bool is_sound = !replay.fault;
    loong_close(&replay);
    return is_sound;
}

static int fit(const struct loong_game *games, int count, int max_gap, double seconds)
{
    struct loong_gaps hint[CELLS] = {{1, 5}}, table[CELLS] = {{0}}, listed[CELLS * 2];
    struct loong_finding findings[CELLS] = {{0}};
    struct loong_question question = {BOARD, games, count, hint, max_gap, 4, 2, LOONG_FIND, seconds, NULL};
    struct loong_answer answer = {.findings = findings, .listed = listed, .table = table};
    loong_fit(&question, &answer);
    struct loong_rounds attempts[CELLS] = {{{0}}};
    int64_t beyond[CELLS];
    if (loong_check(BOARD, table, games, &(struct loong_schedule){attempts, beyond}).rule == LOONG_CONSISTENT)
        loong_measure_surprise(BOARD, table, games, (struct loong_surprise[CELLS]){{0}});
    return answer.explained;
}

int LLVMFuzzerTestOneInput(const uint8_t *packed, size_t size)
{
    struct loong_game game;
    if (read_game(packed, size, &game) && size % 64 == 0)
        fit(&game, 1, 12, 0.02);
    free(game.tiles);
    return 0;
}

#ifndef COVERAGE_GUIDED
/* Gives how many were refused. Each copy has an allocation of just its size, so that reading past it is caught. */
static int damage(const uint8_t *packed, size_t size, int copies, struct twister *random)
{
    int refused = 0;
    while (copies--) {
        size_t kept = next_draw(random) % 16 ? size : 1 + next_draw(random) % size;
        uint8_t *copy = memcpy(malloc(kept), packed, kept);
        for (int changes = 1 + next_draw(random) % 3; changes--;)
            copy[next_draw(random) % (next_draw(random) % 4 || kept < 64 ? kept : 64)] ^= 1 << next_draw(random) % 8;
        struct loong_game game;
        bool is_sound = read_game(copy, kept, &game);
        if (is_sound && copies % 64 == 0)
            fit(&game, 1, 30, 0.02);
        refused += !is_sound;
        free(game.tiles);
        free(copy);
    }
    return refused;
}

int main(int count, char **arguments)
{
    static uint8_t packed[FILE_BYTES_MAX];
    struct loong_game games[GAMES_MAX] = {{0}};
    struct twister random;
    int game_count = 0, refused = 0;
    seed_twister(&random, 1);
    for (; game_count < count - 1 && game_count < GAMES_MAX; game_count++) {
        FILE *file = fopen(arguments[game_count + 1], "rb");
        size_t size = fread(packed, 1, sizeof packed, file);
        fclose(file);
        if (!read_game(packed, size, &games[game_count]))
            return 1;
        refused += damage(packed, size, 60000000 / size, &random);
    }
    int explained = fit(games, 5, 4096, 100);
    for (int first = 0; first + 1 < game_count; first++) /* Few games, wrong mixtures, and too little time. */
        fit(games + first, 1 + first % 2, first ? 400 : 65535, first % 3 ? 0.3 : 0.001);
    printf("%d %d\n", explained, refused);
    while (game_count)
        free(games[--game_count].tiles);
    return 0;
}
#endif
