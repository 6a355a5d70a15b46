"""Running emlin and its peers as whole processes, and timing them."""

import os
import resource
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

TRIVIAL_PUZZLE = ".23456789456789123789123456231564897564897231897231564312645978645978312978312645"


@dataclass(frozen=True)
class Run:
    cpu: float
    wall: float
    lines: list[str]


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def timed(command: list[str], puzzles: list[str], output: str = "stdout.txt") -> Run:
    """Run a command in a folder of its own, with the puzzles in puzzles.txt and on standard input."""
    with TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "puzzles.txt").write_text("".join(f"{puzzle}\n" for puzzle in puzzles))
        with (folder / "puzzles.txt").open() as stdin, (folder / "stdout.txt").open("w") as stdout:
            environment = {**os.environ, "OMP_NUM_THREADS": "1"}
            cpu, wall = _children_cpu(), perf_counter()
            subprocess.run(command, stdin=stdin, stdout=stdout, cwd=folder, env=environment, check=True)
            cpu, wall = _children_cpu() - cpu, perf_counter() - wall
        return Run(cpu, wall, (folder / output).read_text().splitlines())


@dataclass(frozen=True)
class Rater:
    name: str
    command: list[str]
    output: str = "stdout.txt"

    @cached_property
    def start_up(self) -> Run:
        runs = [timed(self.command, [TRIVIAL_PUZZLE]) for _ in range(7)]
        return Run(median(run.cpu for run in runs), median(run.wall for run in runs), [])

    def rate(self, puzzles: list[str]) -> Run:
        """The times are net of start-up, and each line is an ER/EP/ED."""
        run = timed(self.command, puzzles, self.output)
        ratings = [line.rpartition("=")[2].strip() for line in run.lines]
        return Run(run.cpu - self.start_up.cpu, run.wall - self.start_up.wall, ratings)

    def rate_for(self, seconds: float, puzzles: list[str]) -> tuple[Run, int]:
        """Repeat the puzzles until the run is long enough to time. Returns it, and the number of repeats."""
        repeats = 1
        while (run := self.rate(puzzles * repeats)).cpu < seconds:
            repeats = int(repeats * min(10, 1.3 * seconds / max(run.cpu, 1e-3))) + 1
        return run, repeats


def emlin(threads: int = 1) -> Rater:
    return Rater("emlin", [str(Path(sys.executable).with_name("emlin")), "rate", f"--threads={threads}"])


PEERS: dict[str, Callable[[str], Rater]] = {
    "forge": lambda path: Rater("sukaku-forge", [path, "--allow-uniqueness"]),
    "skfr": lambda path: Rater("skfr", [path, "-ipuzzles"], "puzzles_rat.txt"),
    "serate": lambda path: Rater("serate", ["java", "-cp", path, "diuf.sudoku.test.serate", "--input=-"]),
}
