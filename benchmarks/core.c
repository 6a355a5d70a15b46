/* Times the sudoku core on the puzzles of standard input, beside tdoku if it is given that shared library.
 *
 *     cc -O3 -Inative benchmarks/core.c native/sudoku/[a-z]*.c -o build/core && build/core [libtdoku.so] < FILE */
#include <dlfcn.h>
#include <stdio.h>
#include <time.h>

#include "sudoku/check.h"
#include "sudoku/pattern.h"
#include "sudoku/solver.h"

#define MAX_PUZZLES 10000
#define TURNS 5

/* A job returns whether the puzzle passed, so that two programs can be seen to agree. */
struct job {
    const char *name;
    bool (*run)(char *puzzle);
    bool needs_tdoku;
    double best_seconds;
    int passed;
};

static size_t (*tdoku_solve)(const char *puzzle, size_t limit, uint32_t mode, char *solution, size_t *guesses);
static char output[CELL_COUNT + 1];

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

static bool has_maximal_symmetry(char *puzzle)
{
    struct sudoku_facts facts;
    sudoku_check(puzzle, &facts);
    return facts.symmetry == facts.best_symmetry;
}

static void take_turn(struct job *job, char puzzles[][CELL_COUNT + 1], int count)
{
    clock_t start = clock();
    job->passed = 0;
    for (int index = 0; index < count; index++)
        job->passed += job->run(puzzles[index]);
    double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
    if (!job->best_seconds || seconds < job->best_seconds)
        job->best_seconds = seconds;
}

int main(int argument_count, char **arguments)
{
    void *tdoku = argument_count > 1 ? dlopen(arguments[1], RTLD_NOW) : NULL;
    if (argument_count > 1 && !(tdoku && (tdoku_solve = dlsym(tdoku, "TdokuSolverDpllTriadSimd")))) {
        fprintf(stderr, "%s\n", dlerror());
        return 2;
    }
    static char puzzles[MAX_PUZZLES][CELL_COUNT + 1];
    int count = 0;
    while (count < MAX_PUZZLES && scanf("%81s%*[^\n]", puzzles[count]) == 1)
        count++;
    struct job jobs[] = {
        {"unique", .run = is_unique},
        {"unique, tdoku", .run = tdoku_is_unique, .needs_tdoku = true},
        {"unique and minimal", .run = is_minimal},
        {"unique and minimal, tdoku once for each clue", .run = tdoku_is_minimal, .needs_tdoku = true},
        {"minlex form", .run = is_minlex},
        {"all of `check`", .run = has_maximal_symmetry},
    };
    struct job *end = jobs + sizeof jobs / sizeof *jobs;
    for (int turn = 0; turn < TURNS; turn++)
        for (struct job *job = jobs; job < end; job++)
            if (tdoku || !job->needs_tdoku)
                take_turn(job, puzzles, count);
    printf("| Job | µs a puzzle | Passed, of %d |\n| --- | --- | --- |\n", count);
    for (struct job *job = jobs; job < end; job++)
        if (job->best_seconds)
            printf("| %s | %.2f | %d |\n", job->name, job->best_seconds * 1e6 / count, job->passed);
    return 0;
}
