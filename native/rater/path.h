/* The solving path, and the rating that it gives. This is the top of the engine. */
#pragma once
#include "aligned.h"
#include "bug.h"
#include "explain.h"
#include "early_exit.h"
#include "sudoku/random.h"
#include "sudoku/solver.h"
#include "unique_loops.h"
#include "wings.h"

enum { UNRATED = 200 };

struct path {
    struct board board;
    struct tallied_grid grid; /* The board as the chains see it, */
    bool grid_is_fresh;       /* unless a step was taken since. */
    struct candidate_graph *graph;
    struct aligned_memory aligned[2]; /* For pairs and for triplets. */
    struct chain chain;               /* The last one found. */
    struct chain_finder *finder;
    struct early_exit early_exit;
    struct worker worker;
    const char *puzzle;
    bool is_checked;
    char solution[CELLS];
    struct views solved; /* Once it is checked. */
    uint8_t victim_rank[CELLS];
    double er, ep, ed; /* 0 until known. */
    bool order_dependent;
    const struct rater_step **tail; /* Where the next step is published, or NULL. */
    _Alignas(64) atomic_int status; /* Apart from the rest, since every thread keeps reading it. */
};

/* The techniques in the reference's order of priority, which is not quite the order of their ratings. */
static const struct technique {
    enum rater_technique kind;
    int variant;  /* A size or a family. */
    double floor; /* The lowest rating that it gives. */
} techniques[] = {
    {RATER_HIDDEN_SINGLE, 0, 1.0},
    {RATER_DIRECT_POINTING, 0, 1.7},
    {RATER_DIRECT_HIDDEN_SET, 2, 2.0},
    {RATER_NAKED_SINGLE, 0, 2.3},
    {RATER_DIRECT_HIDDEN_SET, 3, 2.5},
    {RATER_POINTING, 0, 2.6},
    {RATER_NAKED_SET, 2, 3.0},
    {RATER_FISH, 2, 3.2},
    {RATER_HIDDEN_SET, 2, 3.4},
    {RATER_NAKED_SET, 3, 3.6},
    {RATER_FISH, 3, 3.8},
    {RATER_HIDDEN_SET, 3, 4.0},
    {RATER_XY_WING, 2, 4.2},
    {RATER_XYZ_WING, 3, 4.4},
    {RATER_UNIQUE_LOOP, 0, 4.5},
    {RATER_NAKED_SET, 4, 5.0},
    {RATER_FISH, 4, 5.2},
    {RATER_HIDDEN_SET, 4, 5.4},
    {RATER_BUG, 0, 5.6},
    {RATER_ALIGNED_EXCLUSION, 2, 6.2},
    {RATER_CHAIN, RATER_STATIC, 6.5},
    {RATER_ALIGNED_EXCLUSION, 3, 7.5},
    {RATER_CHAIN, RATER_NISHIO, 7.5},
    {RATER_CHAIN, RATER_MULTIPLE, 8.0},
    {RATER_CHAIN, RATER_DYNAMIC, 8.5},
    {RATER_CHAIN, RATER_LEVEL_1, 9.0},
    {RATER_CHAIN, RATER_LEVEL_2, 9.5},
    {RATER_CHAIN, RATER_LEVEL_3, 10.0},
    {RATER_CHAIN, RATER_LEVEL_4, 10.5},
    {RATER_CHAIN, RATER_LEVEL_5, 11.0},
};

/* Aborts the rating unless the puzzle has one solution. Techniques up to the wings assume nothing, so a puzzle that
 * they solve is valid and needs no such check. */
static void require_one_solution(struct path *path)
{
    if (path->is_checked)
        return;
    int solutions = sudoku_solve(path->puzzle, 2, path->solution);
    if (solutions != 1)
        abort_rating(&path->worker, solutions ? RATER_SEVERAL_SOLUTIONS : RATER_NO_SOLUTION);
    path->is_checked = true;
    FOR_EACH_CELL(cell, path->board.empty)
        toggle_in_views(&path->solved, cell, path->solution[cell] - '1');
}

static void refresh_grid(struct path *path)
{
    assert(path->is_checked);
    if (path->grid_is_fresh)
        return;
    if (path->graph) {
        update_graph(path->graph, &path->board);
    } else {
        path->worker.graph = path->graph = allocate_for_rating(&path->worker, sizeof *path->graph);
        build_graph(path->graph, &path->board, path->solution);
    }
    path->grid.grid = path->graph->grid;
    count_members(path->graph, &path->grid.grid, &path->grid.tallies);
    path->grid_is_fresh = true;
}

static void prepare_for_nesting(struct worker *worker)
{
    if (worker->options->shallow)
        abort_rating(worker, RATER_TOO_DEEP);
    if (worker->options->plain || worker->cache)
        return;
    worker->cache = allocate_cleared(worker, sizeof *worker->cache);
    start_pool(worker);
}

static bool find_chain(struct path *path, enum rater_family family, struct step *step)
{
    if (family >= RATER_LEVEL_1) {
        path->order_dependent = true;
        prepare_for_nesting(&path->worker);
    }
    check_cancel(&path->worker);
    refresh_grid(path);
    if (family == RATER_STATIC)
        path->finder = begin_finder(&path->worker, 0, &path->grid);
    struct chain_finder *finder = path->finder;
    rank_chains(&path->worker, finder, family);
    if (!finder->ranking.count)
        return false;
    path->chain = finder->ranking.chains[0];
    describe_chain(path->graph, &path->chain, &path->grid, step);
    return true;
}

static bool try_technique(struct path *path, const struct technique *technique, struct step *step)
{
    const struct board *board = &path->board;
    bool plain = path->worker.options->plain;
    switch (technique->kind) {
    case RATER_HIDDEN_SINGLE:
        return find_hidden_single(board, step);
    case RATER_DIRECT_POINTING:
        return find_direct_intersection(board, step);
    case RATER_DIRECT_HIDDEN_SET:
        return find_direct_hidden_set(board, technique->variant, step);
    case RATER_NAKED_SINGLE:
        return find_naked_single(board, step);
    case RATER_POINTING:
        return find_intersection(board, step);
    case RATER_NAKED_SET:
        return find_locked_set(board, NAKED_VIEW, technique->variant, step);
    case RATER_FISH:
        return find_locked_set(board, FISH_VIEW, technique->variant, step);
    case RATER_HIDDEN_SET:
        return find_locked_set(board, HIDDEN_VIEW, technique->variant, step);
    case RATER_XY_WING:
    case RATER_XYZ_WING:
        return find_wing(board, technique->variant, step);
    case RATER_UNIQUE_LOOP:
        require_one_solution(path);
        return find_unique_loop(board, plain, step);
    case RATER_BUG:
        return find_bug(board, step);
    case RATER_ALIGNED_EXCLUSION:
        return find_aligned_exclusion(board, technique->variant, plain ? NULL : &path->aligned[technique->variant - 2],
                                      step);
    default:
        return find_chain(path, technique->variant, step);
    }
}

static _Noreturn void stop_early(struct path *path, enum rater_status why)
{
    require_one_solution(path);
    abort_rating(&path->worker, why);
}

static inline bool passes(double rating, int max) { return max && tenths(rating) > max; }
static inline bool falls_short(double rating, int min) { return tenths(rating) < min; }

/* Ends the rating if a step of this rating, or of any higher, would break the mode or an upper limit. */
static inline void check_ceilings(struct path *path, double rating)
{
    const struct rater_options *options = path->worker.options;
    double mode_ceiling = options->mode == RATER_DIAMOND ? path->ed : options->mode == RATER_PEARL ? path->ep : 0;
    if (mode_ceiling && rating > mode_ceiling)
        stop_early(path, RATER_WRONG_MODE);
    if (passes(rating, options->max.er) || (!path->ep && passes(rating, options->max.ep)) ||
        (!path->ed && passes(rating, options->max.ed))) {
        path->er = rating > path->er ? rating : path->er;
        path->ep = path->ep ? path->ep : path->er;
        path->ed = path->ed ? path->ed : path->er;
        stop_early(path, RATER_ABOVE_MAX);
    }
}

/* The techniques that cannot have a step. Naked and hidden sets are complements, so one test serves both. */
static unsigned ruled_out_techniques(const struct path *path)
{
    const struct matrices *views = path->board.views.of, *solved = path->solved.of;
    unsigned ruled_out = 0;
    if (!path->is_checked || path->worker.options->plain)
        return 0;
    if (!has_locked_set(&views[HIDDEN_VIEW], &solved[HIDDEN_VIEW], lane_count(HIDDEN_VIEW)))
        ruled_out |= bit(RATER_DIRECT_HIDDEN_SET) | bit(RATER_HIDDEN_SET) | bit(RATER_NAKED_SET);
    if (!has_locked_set(&views[FISH_VIEW], &solved[FISH_VIEW], lane_count(FISH_VIEW)))
        ruled_out |= bit(RATER_FISH);
    return ruled_out;
}

static void find_step(struct path *path, struct step *step)
{
    unsigned ruled_out = ruled_out_techniques(path);
    for (size_t i = 0; i < sizeof techniques / sizeof *techniques; i++) {
        if (techniques[i].floor > path->er)
            check_ceilings(path, techniques[i].floor);
        if (!(ruled_out & bit(techniques[i].kind)) && try_technique(path, &techniques[i], step))
            return;
    }
    abort_rating(&path->worker, RATER_UNSOLVED);
}

static void count_step(struct path *path, const struct step *step)
{
    const struct rater_rating *min = &path->worker.options->min;
    if (step->rating > path->er) {
        check_ceilings(path, step->rating);
        path->er = step->rating;
    }
    if (!path->ed)
        path->ed = path->er;
    if (!path->ep && step->places)
        path->ep = path->er;
    if (falls_short(path->ed, min->ed) || (path->ep && falls_short(path->ep, min->ep)))
        stop_early(path, RATER_BELOW_MIN);
}

static void record_step(struct path *path, const struct step *step)
{
    struct rater_step *published = publish_step(&path->worker, step);
    if (step->technique == RATER_CHAIN)
        published->chain = publish_chain(&path->worker, &path->chain, 0, &path->grid);
    *path->tail = published;
    path->tail = &published->next;
}

/* Whether the step does something, and agrees with the solution if that is known. The shortcuts rely on both. */
static inline bool is_sound(const struct path *path, const struct step *step)
{
    if (step->places)
        return !path->is_checked || path->solution[step->cell] == '1' + step->digit;
    cell_set any = 0;
    for (int digit = 0; digit < 9; digit++) {
        any |= step->removed[digit] & path->board.places[digit];
        FOR_EACH_CELL(cell, step->removed[digit])
            if (path->is_checked && path->solution[cell] == '1' + digit)
                return false;
    }
    return any;
}

/* Whether the rest of the path can change nothing. */
static bool is_rating_final(struct path *path)
{
    const struct rater_options *options = path->worker.options;
    int ceiling = tenths(path->er);
    if (options->mode != RATER_ANY_PUZZLE)
        ceiling--; /* The modes can tell apart two steps that print alike. */
    else if (ceiling < options->min.er)
        ceiling = options->min.er - 1;
    if (ceiling < tenths(base_rating(RATER_STATIC, RATER_XY_CHAIN)) || !path->board.empty)
        return false;
    refresh_grid(path);
    return stays_within(&path->worker, &path->early_exit, ceiling, path->chain.family);
}

/* Takes steps until the grid is full or the rating is final. Not inlined, since the compiler optimizes a function that
 * calls setjmp less. */
static __attribute__((noinline)) void follow_path(struct path *path)
{
    const struct rater_options *options = path->worker.options;
    bool skips_steps = !options->plain && !path->tail;
    check_cancel(&path->worker);
    if (!load_board(&path->board, path->puzzle))
        abort_rating(&path->worker, RATER_NO_SOLUTION);
    if (!skips_steps)
        require_one_solution(path);
    while (path->board.empty) {
        struct step step;
        find_step(path, &step);
        assert(is_sound(path, &step));
        count_step(path, &step);
        if (path->tail)
            record_step(path, &step);
        apply_step(&path->board, &step);
        path->grid_is_fresh = false;
        if (!skips_steps || !path->ep || path->er < 1.2)
            continue;
        place_all_singles(&path->board, path->er);
        if (step.technique == RATER_CHAIN && is_rating_final(path))
            break;
    }
    const struct rater_rating *min = &options->min;
    if (falls_short(path->er, min->er) || falls_short(path->ep, min->ep) || falls_short(path->ed, min->ed))
        abort_rating(&path->worker, RATER_BELOW_MIN);
}

static void shuffle_cells(uint8_t *rank, uint64_t seed)
{
    for (int cell = 0; cell < CELLS; cell++) {
        int other = random_below(&seed, cell + 1);
        rank[cell] = rank[other];
        rank[other] = cell;
    }
}

static struct rater_result result_of(const struct path *path)
{
    struct rater_result result = {
        path->status, {tenths(path->er), tenths(path->ep), tenths(path->ed)}, path->order_dependent};
    if (result.status == RATER_NO_SOLUTION || result.status == RATER_SEVERAL_SOLUTIONS)
        result.rating = (struct rater_rating){0};
    if (result.status == RATER_SEVERAL_SOLUTIONS || result.status == RATER_WRONG_MODE ||
        result.status == RATER_UNSOLVED)
        result.rating.er = UNRATED;
    return result;
}

/* Follows the path, and catches an abort. Kept apart from the owner of `path`, whose own variables a jump could leave
 * stale. */
static __attribute__((noinline)) void follow_path_to_any_end(struct path *path)
{
    if (!setjmp(path->worker.abort_point))
        follow_path(path);
    end_rating(&path->worker, RATER_RATED);
    join_pool(&path->worker);
}

struct rater_result ENGINE(struct rater *rater, const char *puzzle, const struct rater_options *options,
                           const struct rater_step **steps) {
    struct path path = {
        .worker = {.nesting = {extend_stalled_run, compute_inner_premises},
                   .options = options,
                   .board = &path.board,
                   .memory = &rater->threads[0],
                   .status = &path.status},
        .status = STILL_RATING,
        .puzzle = puzzle,
        .tail = steps,
    };
    reset_arena(&path.worker.memory->per_rating);
    if (steps)
        *steps = NULL;
    if (options->victim_order) {
        shuffle_cells(path.victim_rank, options->victim_order);
        path.worker.victim_rank = path.victim_rank;
    }
    follow_path_to_any_end(&path);
    return result_of(&path);
}
