/* The spawn rules, run forward from a table and a seed, and held against a game. */
#include <stdlib.h>

#include "loong/observation.h"
#include "loong/twister.h"

struct timer {
    int cell, mirror;
    struct loong_gaps gaps;
    int64_t due;
    double chance; /* What is left of it after the halvings that are counted as bits. */
};

struct run {
    const struct loong_game *game;
    struct loong_schedule *schedule;
    struct twister twister;
    struct loong_verdict verdict;
    struct loong_surprise *surprises;
};

static void contradict(struct run *run, enum loong_rule rule, int round, int cell)
{
    if (round < run->verdict.round || (round == run->verdict.round && cell < run->verdict.cell))
        run->verdict = (struct loong_verdict){rule, round, cell};
}

/* The share of this timer's countdowns that the game would have allowed. */
static void add_surprise(struct run *run, struct timer *timer, int round)
{
    struct observation observation = observation_of(run->game, timer->cell, timer->mirror);
    int64_t first = round + (int64_t)timer->gaps.lo, end = round + (int64_t)timer->gaps.hi + 1;
    int64_t rounds = run->game->rounds, spawn = next_round(&observation.spawned, round + 1);
    int64_t allowed = first < rounds ? count_rounds(&observation.possible, first, end <= spawn ? end : spawn + 1) : 0;
    if (spawn == NEVER && end > rounds)
        allowed += end - (first > rounds ? first : rounds);
    for (timer->chance *= (double)allowed / (end - first); allowed && timer->chance <= 0.5; timer->chance *= 2)
        run->surprises[timer->cell].bits++;
    run->surprises[timer->cell].spawns += round >= 0 && has_round(&observation.spawned, round);
}

/* Draws a timer's next countdown, and notes what the game contradicts: this attempt, or a spawn that the countdown
 * would skip. An attempt in round -1 stands for the first draw. */
static void attempt(struct run *run, struct timer *timer, int round)
{
    uint64_t draw = next_draw(&run->twister), width = (uint64_t)timer->gaps.hi - timer->gaps.lo + 1;
    timer->due = round + (int64_t)timer->gaps.lo + (int64_t)(width > 1 ? draw % width : 0);
    if (run->surprises)
        add_surprise(run, timer, round);
    for (int side = 0; side <= (timer->mirror != timer->cell); side++) {
        int cell = side ? timer->mirror : timer->cell;
        const struct loong_tile *tile = &run->game->tiles[cell];
        if (round >= 0 && !has_round(&tile->occupied, round) && !has_round(&tile->spawned, round))
            contradict(run, LOONG_MISSING_PEARL, round, cell);
        int spawn = timer->due > round + 1 ? next_round(&tile->spawned, round + 1) : NEVER;
        if (spawn != NEVER && spawn < timer->due)
            contradict(run, LOONG_UNEXPECTED_PEARL, spawn, cell);
        if (run->schedule && round >= 0)
            flip_round(&run->schedule->attempts[cell], round);
        if (run->schedule)
            run->schedule->beyond[cell] = timer->due;
    }
}

static void play(struct run *run, struct loong_board board, const struct loong_gaps *table)
{
    int cells = board.width * board.height, count = 0, rounds = run->game->rounds;
    struct timer *timers = malloc(cells * sizeof *timers);
    run->verdict = (struct loong_verdict){LOONG_CONSISTENT, NEVER, 0};
    for (int cell = 0; timers && cell < cells; cell++) {
        int spawn = table[cell].hi ? NEVER : next_round(&run->game->tiles[cell].spawned, 0);
        if (spawn != NEVER)
            contradict(run, LOONG_UNEXPECTED_PEARL, spawn, cell);
        if (table[cell].hi && cell <= mirror_of(board, cell))
            timers[count++] = (struct timer){cell, mirror_of(board, cell), table[cell], -1, 1};
    }
    int words = count / 64 + 1;
    uint64_t *calendar = calloc((size_t)(rounds + 1) * words, sizeof *calendar); /* From round -1, a bit a timer. */
    if (!timers || !calendar)
        run->verdict = (struct loong_verdict){LOONG_UNCHECKED, -2, 0};
    for (int index = 0; calendar && index < count; index++)
        calendar[index / 64] |= 1ull << index % 64;
    seed_twister(&run->twister, run->game->seed);
    for (int round = -1; round < rounds && round <= run->verdict.round; round++) {
        for (int word = 0; word < words; word++) {
            for (uint64_t due = calendar[(round + 1) * words + word]; due; due &= due - 1) {
                struct timer *timer = &timers[word * 64 + __builtin_ctzll(due)];
                attempt(run, timer, round);
                if (timer->due < rounds)
                    calendar[(timer->due + 1) * words + word] |= due & -due;
            }
        }
    }
    free(timers);
    free(calendar);
}

struct loong_verdict loong_check(struct loong_board board, const struct loong_gaps *table,
                                 const struct loong_game *game, struct loong_schedule *schedule)
{
    struct run run = {.game = game, .schedule = schedule};
    play(&run, board, table);
    return run.verdict;
}

void loong_measure_surprise(struct loong_board board, const struct loong_gaps *table, const struct loong_game *game,
                            struct loong_surprise *surprises)
{
    struct run run = {.game = game, .surprises = surprises};
    play(&run, board, table);
}
