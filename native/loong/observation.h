/* What one game shows of one timer, which a tile shares with its mirror. */
#pragma once
#include "loong/rounds.h"

struct observation {
    struct loong_rounds spawned;  /* It attempted. */
    struct loong_rounds possible; /* It attempted, or it may have done so unseen. */
    int first_spawn;
};

static inline struct observation observation_of(const struct loong_game *game, int cell, int mirror)
{
    const struct loong_tile *one = &game->tiles[cell], *other = &game->tiles[mirror];
    struct observation observation;
    for (int word = 0; word < LOONG_ROUND_WORDS; word++) {
        uint64_t here = one->spawned.words[word], there = other->spawned.words[word];
        observation.spawned.words[word] = here | there;
        observation.possible.words[word] = (here | one->occupied.words[word]) & (there | other->occupied.words[word]);
    }
    observation.first_spawn = next_round(&observation.spawned, 0);
    return observation;
}

/* Whether the next attempt may come in round `due`, if the next spawn is in round `spawn`, which may be NEVER. */
static inline bool allows(const struct observation *observation, int rounds, int spawn, int due)
{
    return due >= rounds ? spawn == NEVER : due <= spawn && has_round(&observation->possible, due);
}
