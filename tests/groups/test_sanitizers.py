import random
import subprocess
from itertools import chain
from pathlib import Path

from emlin import groups
from tests.groups import boards
from tests.native.conftest import COMPILER
from tests.native.test_sanitizers import FLAGS, NATIVE

OUTCOMES = {"broken": "0", "unique": "1", "ambiguous": "2"}


def as_numbers(puzzle):
    sizes = puzzle.symbols, len(puzzle.cells), len(puzzle.groups)
    return " ".join(map(str, chain(sizes, *puzzle.groups, puzzle.givens)))


def test_the_native_code_runs_clean_under_asan_and_ubsan(tmp_path):
    sources = [Path(__file__).with_name("exercise.c"), *NATIVE.glob("groups/*.c")]
    subprocess.run(
        [*COMPILER, *FLAGS, "-DRESTART_UNIT=1", f"-I{NATIVE}", *sources, "-o", tmp_path / "exercise"], check=True
    )
    rng = random.Random(7)
    puzzles = [boards.random_puzzle(rng) for _ in range(300)] + boards.minimal_nines(30)
    puzzles += [boards.random_jigsaw(size, rng) for size in (6, 8, 9)]
    sixteen = groups.minimize(boards.filled(boards.empty_grid(16), rng), seed=7).puzzle
    puzzles += [sixteen.with_values({cell: rng.randint(0, 16)}) for cell in range(0, 256, 8)]
    puzzles += [boards.puzzle_of(64, [range(64), range(32, 96)]), boards.pigeonhole(12), boards.pandiagonal(12)]

    run = subprocess.run(
        tmp_path / "exercise", input="\n".join(map(as_numbers, puzzles)), capture_output=True, text=True
    )

    assert (run.returncode, run.stderr) == (0, "")
    assert run.stdout.split() == [OUTCOMES[groups.check(puzzle).verdict] for puzzle in puzzles]
