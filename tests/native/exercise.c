/* Runs all of the native code on the puzzles of standard input and on seeded junk, for the sanitizers to watch.
 * Each line is a puzzle and its ER/EP/ED. Prints how many puzzles it rated. */
#undef NDEBUG
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

#include "batch/api.h"
#include "sudoku/kernel.h"
#include "sudoku/random.h"

#define MAX_PUZZLES 1000
#define JUNK_COUNT 400

static char puzzles[MAX_PUZZLES][CELL_COUNT];
static struct rater_rating labels[MAX_PUZZLES];

static int read_puzzles(void)
{
    int count = 0;
    for (float er, ep, ed; scanf(" %81c %f/%f/%f", puzzles[count], &er, &ep, &ed) == 4; count++)
        labels[count] = (struct rater_rating){er * 10 + 0.5, ep * 10 + 0.5, ed * 10 + 0.5};
    return count;
}

static void assert_label(struct rater_result result, struct rater_rating label)
{
    assert(result.status == RATER_RATED && !memcmp(&result.rating, &label, sizeof label));
}

/* Reads all that a step points to. */
static int count_statements(const struct rater_step *step)
{
    int count = step->placement.on;
    for (int index = 0; index < step->elimination_count; index++)
        count += step->eliminations[index].digit != 0;
    for (int index = 0; step->chain && index < step->chain->branch_count; index++) {
        struct rater_branch branch = step->chain->branches[index];
        for (const struct rater_implication *at = branch.implications; at < branch.implications + branch.length; at++) {
            for (int parent = 0; parent < at->parent_count; parent++)
                assert(at->parents[parent].cell < CELL_COUNT);
            count += at->reason ? count_statements(at->reason) : 1;
        }
    }
    return count;
}

static void exercise_rater(struct rater *rater, int index)
{
    struct rater_options options = {.vectors = 1 + index % 3, .threads = 1 + index % 2};
    const struct rater_step *path;
    assert_label(rater_explain(rater, puzzles[index], &options, &path), labels[index]);
    for (; path; path = path->next)
        assert(count_statements(path) > 0);
    if (labels[index].er < 85)
        assert_label(rater_rate(rater, puzzles[index], &(struct rater_options){.plain = true}), labels[index]);
}

static void assert_kernel_agrees(const struct kernel *kernel, const char *puzzle, const struct sudoku_facts *facts)
{
    char solution[CELL_COUNT];
    struct candidates grid = candidates_of(puzzle);
    struct solution_search search = {.limit = 2, .solution = solution};
    kernel->solve(&grid, &search);
    assert(search.found == facts->solutions);
    assert(search.found != 1 || !memcmp(solution, facts->solution, CELL_COUNT));
    assert(kernel->narrow(&grid) || !search.found);
}

/* With too little room for what it finds, and a memory so small that classes keep losing their slots. */
static void exercise_relabelling(const char *puzzle)
{
    static uint32_t slots[7];
    uint8_t cells[CELL_COUNT];
    struct sudoku_move move = {puzzle, cells, .spare_limit = 2, .measures_resistance = true, .ignored = {slots, 7}};
    struct sudoku_neighbour *found = malloc(2 * sizeof *found);
    for (int clues = list_clues(puzzle, cells); move.changes <= 3; move.changes++) {
        move.choice_count = move.changes ? clues / move.changes : 1;
        int count = sudoku_relabel(&move, found, 2);
        assert(sudoku_keep_new(move.ignored, found, count < 2 ? count : 2) <= count);
    }
    free(found);
}

static void exercise_core(const char *puzzle)
{
    /* On the heap and of the exact size, so that one byte too far is caught. */
    char *cells = memcpy(malloc(CELL_COUNT), puzzle, CELL_COUNT), *form = malloc(CELL_COUNT);
    struct sudoku_facts facts;
    sudoku_check(cells, &facts);
    assert(facts.symmetry <= facts.best_symmetry);
    assert_kernel_agrees(&sudoku_baseline_kernel, cells, &facts);
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2"))
        assert_kernel_agrees(&sudoku_avx2_kernel, cells, &facts);
#endif
    sudoku_minlex(cells, form);
    sudoku_minlex_pattern(cells, form);
    exercise_relabelling(cells);
    free(cells);
    free(form);
}

/* From a few changed cells, which may leave a sound puzzle, to any bytes at all. */
static void spoil(uint64_t *random, char *puzzle)
{
    for (int changes = 1 << random_below(random, 9); changes; changes--)
        puzzle[random_below(random, CELL_COUNT)] =
            random_below(random, 2) ? '0' + random_below(random, 10) : random_below(random, 256);
}

/* Puts the puzzles `rounds` times over, and checks that each round gives the results of the first. */
static char *run_batch(enum batch_task task, int count, int rounds)
{
    size_t size = batch_result_size(task);
    char *first = malloc(count * size), *later = malloc(count * size);
    struct batch *batch = batch_new(task, NULL, 3);
    for (int round = 0; round < rounds; round++) {
        assert(batch_put(batch, puzzles[0], count) == count);
        for (int taken = 0; taken < count;)
            taken += batch_take(batch, (round ? later : first) + taken * size, count - taken, 5);
        assert(!round || !memcmp(first, later, count * size));
    }
    batch_put(batch, puzzles[0], count); /* Left to be cancelled. */
    batch_free(batch);
    free(later);
    return first;
}

static void exercise_batches(int count)
{
    struct batch_rating *ratings = (struct batch_rating *)run_batch(BATCH_RATE, count, 1);
    for (int index = 0; index < count; index++) {
        struct batch_rating rated = ratings[index];
        assert_label((struct rater_result){.status = rated.status, .rating = {rated.er, rated.ep, rated.ed}},
                     labels[index]);
    }
    free(ratings);
    free(run_batch(BATCH_CHECK, count, 2));
    free(run_batch(BATCH_MINLEX_PATTERN, count, 2));
    free(run_batch(BATCH_MINLEX, count, BATCH_CAPACITY / count + 2));
}

int main(void)
{
    int count = read_puzzles();
    struct rater *rater = rater_new();
    for (int index = 0; index < count; index++) {
        exercise_core(puzzles[index]);
        exercise_rater(rater, index);
    }
    uint64_t random = 1;
    char junk[CELL_COUNT];
    for (int index = 0; index < JUNK_COUNT; index++) {
        memcpy(junk, puzzles[index % count], CELL_COUNT);
        spoil(&random, junk);
        exercise_core(junk);
        rater_rate(rater, junk, &(struct rater_options){.shallow = true, .mode = index % 3});
    }
    for (int seed = 0; seed < 20; seed++)
        if (sudoku_draw_pattern(seed, (struct sudoku_deal_ranges){0, seed % 4 ? 30 : CELL_COUNT, 1, 8}, junk))
            sudoku_fill_pattern(seed, junk);
    rater_free(rater);
    exercise_batches(count);
    printf("%d\n", count);
    return 0;
}
