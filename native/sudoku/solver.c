#include "sudoku/solver.h"

#include "sudoku/kernel.h"

static const struct kernel *kernel = &sudoku_baseline_kernel;

__attribute__((constructor)) static void choose_kernel(void)
{
#ifdef __x86_64__
    __builtin_cpu_init();
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2"))
        kernel = __builtin_cpu_supports("avx512vl") ? &sudoku_avx512_kernel : &sudoku_avx2_kernel;
#endif
}

bool narrow_candidates(struct candidates *grid)
{
    return kernel->narrow(grid);
}

int count_solutions(const struct candidates *grid, int limit, char solution[CELL_COUNT])
{
    struct solution_search search = {.limit = limit, .solution = solution};
    if (limit > 0)
        kernel->solve(grid, &search);
    return search.found;
}

bool has_solution(const struct candidates *grid, const char guide[CELL_COUNT])
{
    struct solution_search search = {.limit = 1, .guide = guide};
    kernel->solve(grid, &search);
    return search.found;
}

int sudoku_solve(const char puzzle[CELL_COUNT], int limit, char solution[CELL_COUNT])
{
    struct candidates grid = candidates_of(puzzle);
    return count_solutions(&grid, limit, solution);
}
