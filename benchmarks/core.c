/* Times the sudoku core on the puzzles of standard input, beside the peers whose shared libraries it is given: tdoku,
 * and swb01's minlex. benchmarks/core.py builds and runs it. */
#include <dlfcn.h>
#include <stdio.h>
#include <time.h>

#include "sudoku/minimal.h"
#include "sudoku/pattern.h"
#include "sudoku/solver.h"

#define MAX_PUZZLES 10000
#define TURNS 5
#define SWB01_LINE 83 /* It writes lines of this length, and reads lines of twice that. */

/* A job returns whether the puzzle passed, so that two programs can be seen to agree. */
struct job {
    const char *name;
    bool (*run)(char *puzzle);
    bool is_absent;
    double best_seconds;
    int passed;
};

static size_t (*tdoku_solve)(const char *puzzle, size_t limit, uint32_t mode, char *solution, size_t *guesses);
static int (*swb01_minlex)(char *puzzles, int bytes, char *forms, int first_form);
static char output[CELL_COUNT + 1], puzzles[MAX_PUZZLES][2 * SWB01_LINE], swb01_forms[MAX_PUZZLES][SWB01_LINE];
static int count;

static bool is_unique(char *puzzle)
{
    return sudoku_solve(puzzle, 2, output) == 1;
}

static bool is_minimal(char *puzzle)
{
    return is_unique(puzzle) && next_removable_clue(puzzle, output, 0) < 0;
}

static bool tdoku_is_unique(char *puzzle)
{
    size_t guesses;
    return tdoku_solve(puzzle, 2, 0, output, &guesses) == 1;
}

static bool tdoku_is_minimal(char *puzzle)
{
    bool minimal = tdoku_is_unique(puzzle);
    for (int cell = 0; cell < CELL_COUNT && minimal; cell++) {
        char clue = puzzle[cell];
        puzzle[cell] = '.';
        minimal = !is_clue(clue) || !tdoku_is_unique(puzzle);
        puzzle[cell] = clue;
    }
    return minimal;
}

static bool is_minlex(char *puzzle)
{
    sudoku_minlex(puzzle, output);
    return !memcmp(puzzle, output, CELL_COUNT);
}

/* It is made for batches, so it gets all the puzzles at once. */
static bool swb01_is_minlex(char *puzzle)
{
    if (puzzle == puzzles[0])
        swb01_minlex(puzzle, count * sizeof *puzzles, swb01_forms[0], 0);
    return !memcmp(puzzle, swb01_forms[(puzzle - puzzles[0]) / sizeof *puzzles], CELL_COUNT);
}

static int count_equal_forms(void)
{
    int equal = 0;
    for (int index = 0; index < count; index++) {
        sudoku_minlex(puzzles[index], output);
        equal += !memcmp(output, swb01_forms[index], CELL_COUNT);
    }
    return equal;
}

static bool has_maximal_symmetry(char *puzzle)
{
    struct sudoku_facts facts;
    sudoku_check(puzzle, &facts);
    return facts.symmetry == facts.best_symmetry;
}

static void take_turn(struct job *job)
{
    clock_t start = clock();
    job->passed = 0;
    for (int index = 0; index < count; index++)
        job->passed += job->run(puzzles[index]);
    double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
    if (!job->best_seconds || seconds < job->best_seconds)
        job->best_seconds = seconds;
}

static bool load_peer(const char *path)
{
    void *library = dlopen(path, RTLD_NOW);
    void *solve = library ? dlsym(library, "TdokuSolverDpllTriadSimd") : NULL;
    void *minlex = library ? dlsym(library, "_Z12MinLex9X9SR1PciS_i") : NULL;
    if (solve)
        tdoku_solve = solve;
    if (minlex)
        swb01_minlex = minlex;
    return solve || minlex;
}

int main(int argument_count, char **arguments)
{
    for (int index = 1; index < argument_count; index++) {
        if (!load_peer(arguments[index])) {
            fprintf(stderr, "%s is not a shared library of tdoku or of swb01's minlex\n", arguments[index]);
            return 2;
        }
    }
    while (count < MAX_PUZZLES && scanf("%81s%*[^\n]", puzzles[count]) == 1)
        count++;
    struct job jobs[] = {
        {"unique", .run = is_unique},
        {"unique, tdoku", .run = tdoku_is_unique, .is_absent = !tdoku_solve},
        {"unique and minimal", .run = is_minimal},
        {"unique and minimal, tdoku once for each clue", .run = tdoku_is_minimal, .is_absent = !tdoku_solve},
        {"minlex form", .run = is_minlex},
        {"minlex form, swb01", .run = swb01_is_minlex, .is_absent = !swb01_minlex},
        {"all of `check`", .run = has_maximal_symmetry},
    };
    struct job *end = jobs + sizeof jobs / sizeof *jobs;
    for (int turn = 0; turn < TURNS; turn++)
        for (struct job *job = jobs; job < end; job++)
            if (!job->is_absent)
                take_turn(job);
    printf("| Job | µs a puzzle | Passed, of %d |\n| --- | --- | --- |\n", count);
    for (struct job *job = jobs; job < end; job++)
        if (job->best_seconds)
            printf("| %s | %.2f | %d |\n", job->name, job->best_seconds * 1e6 / count, job->passed);
    if (swb01_minlex)
        printf("\nswb01 gives the same form for %d of %d.\n", count_equal_forms(), count);
    return 0;
}
