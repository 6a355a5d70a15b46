/* Quadrature, by Mark Steere: the rules, a search, and the sandbox in which hosted bots play. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

#define QUADRATURE_SIZE 11
#define QUADRATURE_MEN_MAX 18
#define QUADRATURE_STEPS_MAX 90
#define QUADRATURE_DEPTH_MAX 12

/* What may not repeat. Side 0 is White; bit x of men[side][y] is the point (x, y). There is no padding to compare. */
struct quadrature_state {
    uint16_t men[2][11];
    uint16_t markers[2];
};

/* `seen` ends with the present state. Perft and the search write up to QUADRATURE_DEPTH_MAX more after it. */
struct quadrature_game {
    struct quadrature_state *seen;
    int seen_count;
    int mover;
    bool may_repeat;
};

enum quadrature_verdict {
    QUADRATURE_GOES_ON,
    QUADRATURE_REDUCTION,
    QUADRATURE_HOME_PLATE,
    QUADRATURE_DRAWS,
    /* The rest are illegal. */
    QUADRATURE_SUICIDE,
    QUADRATURE_MARKER,
    QUADRATURE_REPETITION
};

/* A step to an empty point. Points are numbered 11 * x + y. `after` is unset for a suicide. */
struct quadrature_step {
    struct quadrature_state after;
    uint8_t from, to, verdict;
};

/* Every step of the mover, legal or not. Returns how many. */
int quadrature_steps(const struct quadrature_game *game, struct quadrature_step *steps);

/* Writes three bytes for each legal step, from, to and verdict, and returns how many steps. */
int quadrature_legal(const struct quadrature_game *game, uint8_t *triples);

/* The state after a step that is known to be legal. */
void quadrature_play(const struct quadrature_game *game, int from, int to, struct quadrature_state *after);

/* Writes board[x][y] as 121 bytes. */
void quadrature_board(const struct quadrature_state *state, uint8_t *points);

uint64_t quadrature_perft(struct quadrature_game game, int depth);

/* What the position is worth to the mover, looking `depth` plies ahead. Values from `ceiling` up are not told apart. */
int quadrature_value(struct quadrature_game game, int depth, int ceiling);

/* The kernel's version of Landlock, or 0 if this machine cannot contain a bot. */
int quadrature_landlock_version(void);

/* Confines the calling process for good, with only what that version offers. Lists end with NULL. Gives an errno. */
int quadrature_contain(char **readable, char **writable, int landlock_version);

/* Makes the caller the parent of its orphaned descendants. */
void quadrature_adopt_orphans(void);
