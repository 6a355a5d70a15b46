import subprocess
from random import Random

from emlin.sudoku import canonical, canonical_pattern, check
from tests.grids import MOTIONS, isomorph, junk, on_cells, rated, solved_grid, symmetric_cells

GROUPS = [
    *([motion] for motion in MOTIONS),
    ["left to right", "top to bottom"],
    ["diagonal", "antidiagonal"],
    ["diagonal", "left to right"],
]


def samples(random):
    for motions in GROUPS:
        for clues in (random.randint(4, 14), random.randint(19, 45)):
            yield isomorph(on_cells(solved_grid(random), symmetric_cells(random, motions, clues)), random)
    yield from (isomorph(puzzle, random) for puzzle in random.sample(list(rated()), 4))
    yield from (junk(random, clues) for clues in (2, 5, 12, 20, 30, 50, 75))
    yield solved_grid(random)


def test_minlex_and_best_symmetry_agree_with_trying_every_permutation(compile_program):
    puzzles = list(samples(Random(1)))

    brute_force = subprocess.check_output(compile_program("brute_force", ["-O3"]), input="\n".join(puzzles), text=True)

    ours = [f"{canonical(puzzle)} {canonical_pattern(puzzle)} {check(puzzle).best_symmetry}" for puzzle in puzzles]
    assert ours == brute_force.splitlines()
