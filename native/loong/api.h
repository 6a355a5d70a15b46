/* What Python may call for Loong. Every function is thread-safe. A replay is not trusted; all else is.
 * A cell is y * width + x. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define LOONG_ROUNDS 500
#define LOONG_ROUND_WORDS 8
#define LOONG_DRAGONS_MAX 262144
#define LOONG_UNPACKED_BYTES_MAX 268435456
#define LOONG_GAP_MAX 65535

struct loong_board {
    int width, height;
    bool flips_x, flips_y; /* The coordinates in which a tile differs from its mirror. */
};

struct loong_gaps {
    uint32_t lo, hi; /* Both are 0 on a disabled tile. */
};

/* Reading a replay. */

struct loong_replay {
    const char *fault; /* NULL while all is well. */
    int64_t event;     /* The number of the event at fault, from 0; or -1. */
    const char *texts[3]; /* The map, and the names of the two bots. */
    size_t text_sizes[3];
    uint32_t version;
    bool has_seed;
    uint64_t seed;
    int32_t result[11]; /* Finished, the reason, the winner or -1, and four numbers for each team. */
    int64_t *script;    /* If asked for: each event but logs and drawings, as its tag, a count and so many fields. */
    size_t script_size;
    void *message;
};

struct loong_rounds {
    uint64_t words[LOONG_ROUND_WORDS];
};

struct loong_tile {
    struct loong_rounds occupied, spawned; /* Occupied means at the round's start, before its spawns. */
};

struct loong_game {
    uint64_t seed;
    int rounds, spawns;
    struct loong_tile *tiles;
};

/* Unpacks a message and reads all but its events. Close it even if it has a fault. */
void loong_open(struct loong_replay *replay, const uint8_t *packed, size_t size);
void loong_close(struct loong_replay *replay);

/* Fills a game whose tiles are zeroed. `bodies` has each starting dragon's length and then its cells, head first. */
void loong_read_events(struct loong_replay *replay, struct loong_board board, const int32_t *bodies, int dragon_count,
                       bool with_script, const int *cancel, struct loong_game *game);

/* Checking a table, which has the gaps of every cell. */

enum loong_rule { LOONG_UNCHECKED = -1, LOONG_CONSISTENT, LOONG_MISSING_PEARL, LOONG_UNEXPECTED_PEARL };

struct loong_verdict {
    enum loong_rule rule; /* Unchecked if memory ran out. */
    int round, cell;
};

struct loong_schedule {
    struct loong_rounds *attempts; /* For each cell, zeroed by the caller. */
    int64_t *beyond;               /* For each enabled cell, the round of its first attempt after the game. */
};

/* Stops at the first contradiction. `schedule` may be NULL. */
struct loong_verdict loong_check(struct loong_board board, const struct loong_gaps *table,
                                 const struct loong_game *game, struct loong_schedule *schedule);

struct loong_surprise {
    int bits;   /* About -log2 of the chance that the timer would fit the game under another seed. */
    int spawns; /* Rounds in which it spawned. */
};

/* For a table that explains the game. It writes to each enabled owner's cell. */
void loong_measure_surprise(struct loong_board board, const struct loong_gaps *table, const struct loong_game *game,
                            struct loong_surprise *surprises);

/* Fitting one table to several games. */

enum loong_goal {
    LOONG_COMPARE, /* Only see whether the first draws allow the games to share a table. */
    LOONG_PROVE,   /* Also rule out what can be ruled out, and fill in the findings. */
    LOONG_FIND,    /* Also look for a table. */
};

struct loong_question {
    struct loong_board board;
    const struct loong_game *games;
    int game_count;
    const struct loong_gaps *hint; /* A table that is likely to be similar. It never rules anything out. */
    int max_gap, efforts, listed_max;
    enum loong_goal goal;
    double seconds;
    const int *cancel; /* If not NULL, another thread may store a non-zero value here to end the call. */
};

struct loong_finding {
    int seen_in;   /* Games in which the tile or its mirror spawned. */
    int survivors; /* Pairs that are not ruled out, for a tile that was seen. */
    bool is_disabled;
    struct loong_gaps rival; /* If one pair survives: another beyond the bounds that may fit too, or zeros. */
};

struct loong_answer {
    struct loong_finding *findings; /* For each cell, zeroed by the caller; only owners' are filled. */
    struct loong_gaps *listed;      /* Room for `listed_max` of each cell's survivors, the likeliest first. */
    struct loong_gaps *table;       /* The one that explains most games. */
    int explained;
    bool is_complete; /* The survivors include every pair within the bounds that could be the true one. */
    bool is_thorough; /* The proof stopped because it could rule out no more, and not at a limit. */
};

enum loong_outcome { LOONG_NO_MEMORY = -2, LOONG_OUT_OF_TIME = -1, LOONG_IMPOSSIBLE, LOONG_UNDECIDED, LOONG_FOUND };

enum loong_outcome loong_fit(const struct loong_question *question, struct loong_answer *answer);
