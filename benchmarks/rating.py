"""Times `emlin rate` beside whichever peers it is given, prints Markdown tables, and draws a chart.

    python -m benchmarks.rating --bands DIR --forge PATH --skfr PATH --serate CLASSPATH

Each option can also be set in the environment: BENCH_BANDS, BENCH_FORGE, BENCH_SKFR, BENCH_SERATE.
"""

import os
import sys
from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median
from time import process_time
from timeit import timeit

from benchmarks.chart import draw_chart
from benchmarks.raters import PEERS, Rater, emlin, timed
from benchmarks.reporting import ROOT, describe_machine, put_figures, show_seconds, table
from emlin import rate_many
from emlin.platform.threads import all_cores

PAGE, CHART = ROOT / "docs" / "benchmarks.md", ROOT / "docs" / "rating-speed.svg"

# Each band's highest ER, by which the test fixture is cut up when no band files are given.
BANDS = {"easy": 4.4, "unique": 6.2, "chains": 7.9, "dynamic": 9.4, "plus": 10.2, "nested": 13.0}
NESTED_PUZZLES = 20
SERATE_PUZZLES = {"easy": 900, "unique": 400, "chains": 25, "dynamic": 4}  # The whole bands would take it hours.
TURNS = 3
SHORTEST_RUN_SECONDS = 0.4

Band = list[tuple[str, str]]
"""Puzzles and their labels."""


@dataclass
class Score:
    cpu: float = 0
    puzzles: int = 0
    exact: int = 0

    @property
    def seconds(self) -> float:
        return self.cpu / self.puzzles

    @property
    def agreement(self) -> str:
        return "100%" if self.exact == self.puzzles else f"{1000 * self.exact // self.puzzles / 10}%"

    def add(self, rater: Rater, part: Band) -> None:
        run, repeats = rater.rate_for(SHORTEST_RUN_SECONDS, cells_of(part))
        self.cpu += run.cpu / repeats
        self.puzzles += len(part)
        self.exact += sum(label == rating for (_, label), rating in zip(part, run.lines[: len(part)], strict=True))


def cells_of(band: Band) -> list[str]:
    return [puzzle for puzzle, _ in band]


def read_band(path: Path) -> Band:
    return [(line[:81], line[81:].strip()) for line in path.read_text().splitlines()]


def read_bands(folder: Path | None) -> dict[str, Band]:
    if folder:
        bands = {name: read_band(folder / f"{name}.txt") for name in BANDS}
    else:
        bands = {name: [] for name in BANDS}
        for puzzle, label in read_band(ROOT / "tests" / "fixtures" / "sudoku" / "rated.txt"):
            er = float(label.partition("/")[0])
            bands[next(name for name, top in BANDS.items() if er <= top)].append((puzzle, label))
    return bands | {"nested": bands["nested"][:NESTED_PUZZLES]}


def race(name: str, band: Band, raters: list[Rater]) -> dict[str, Score]:
    """The raters take turns on parts of the band, so that a slow spell of the machine hits them alike."""
    print(f"timing the {name} band", file=sys.stderr)
    scores: dict[str, Score] = {}
    for turn in range(min(TURNS, len(band))):
        for rater in raters:
            if rater.name != "serate":
                scores.setdefault(rater.name, Score()).add(rater, band[turn::TURNS])
            elif turn == 0 and name in SERATE_PUZZLES:
                scores.setdefault(rater.name, Score()).add(rater, band[: SERATE_PUZZLES[name]])
    return scores


def speed_tables(scores: dict[str, dict[str, Score]], names: list[str]) -> Iterator[str]:
    times, ratios = [], []
    for band, by_rater in scores.items():
        ours, every = by_rater["emlin"], [by_rater.get(name) for name in names]
        cells = [f"{show_seconds(score.seconds)}, {score.agreement}" if score else "not timed" for score in every]
        times.append([band, f"{ours.puzzles:,}", *cells])
        ratios.append([band, *(f"{score.seconds / ours.seconds:,.1f}x" if score else "" for score in every[1:])])
    yield "CPU time for each puzzle on one thread, and the share of ratings that equal the label:"
    yield table(["Band", "Puzzles", *names], times)
    if names[1:]:
        yield "How many times faster emlin is:"
        yield table(["Band", *(f"than {name}" for name in names[1:])], ratios)


def thread_table(bands: dict[str, Band]) -> str:
    counts = sorted({1, 2, max(2, all_cores())})

    def row(name: str, wall_time: Callable[[int], float], turns: int) -> list[str]:
        one, *several = map(min, zip(*([*map(wall_time, counts)] for _ in range(turns)), strict=True))
        return [name, show_seconds(one), *(f"{show_seconds(wall)}, {one / wall:.2f}x" for wall in several)]

    def batch_row(name: str) -> list[str]:
        raters = {threads: emlin(threads) for threads in counts}
        puzzles = cells_of(bands[name]) * raters[1].rate_for(1.0, cells_of(bands[name]))[1]
        return row(f"the {name} band, repeated", lambda threads: raters[threads].rate(puzzles).wall, TURNS)

    def alone(puzzle: str, threads: int = 1) -> float:
        """In this process, since one puzzle is too quick to be told from the start-up of another."""
        return timeit(lambda: list(rate_many([puzzle], threads=threads)), number=1)

    slowest = max(cells_of(bands["nested"]), key=alone)
    rows = [batch_row("easy"), batch_row("dynamic"), row("the slowest nested puzzle", partial(alone, slowest), 15)]
    return table(["Wall time", *(f"{threads} thread{'s' * (threads > 1)}" for threads in counts)], rows)


def start_up_table(puzzle: str, peers: list[Rater]) -> str:
    commands = {"`python -c pass`": [sys.executable, "-c", "pass"], "`emlin rate`": emlin().command[:-1]}
    commands |= {peer.name: peer.command for peer in peers if peer.name == "serate"}
    turns = [[timed(command, [puzzle]).wall for command in commands.values()] for _ in range(15)]
    walls = list(map(median, zip(*turns, strict=True)))
    rows = [[name, show_seconds(wall), f"{wall / walls[0]:.1f}x"] for name, wall in zip(commands, walls, strict=True)]
    return table(["Whole process, one easy puzzle", "Wall time", "Against bare Python"], rows)


def python_table(bands: dict[str, Band]) -> str:
    def in_python(puzzles: list[str]) -> float:
        start = process_time()
        deque(rate_many(puzzles, threads=1), maxlen=0)
        return process_time() - start

    rater, rows = emlin(), []
    for name in ("easy", "dynamic"):
        puzzles = cells_of(bands[name]) * rater.rate_for(SHORTEST_RUN_SECONDS, cells_of(bands[name]))[1]
        turns = [(rater.rate(puzzles).cpu, in_python(puzzles)) for _ in range(TURNS)]
        command, library = (len(puzzles) / min(times) for times in zip(*turns, strict=True))
        rows.append([name, f"{command:,.0f}", f"{library:,.0f}", f"{library / command:.0%}"])
    return table(["Puzzles a second", "`emlin rate`", "`emlin.rate_many`", "Share"], rows)


def parse_options() -> Namespace:
    parser = ArgumentParser(description=__doc__, formatter_class=RawDescriptionHelpFormatter)
    paths = {
        "bands": f"a folder with {', '.join(f'{name}.txt' for name in BANDS)} (default: the small test fixture)",
        "forge": "the program sukaku-forge-rate",
        "skfr": "the program skfr",
        "serate": "the class path of Sudoku Explainer 1.2.1.3",
    }
    for name, text in paths.items():
        default = os.environ.get(f"BENCH_{name.upper()}") or None
        parser.add_argument(f"--{name}", type=lambda path: Path(path).resolve(), default=default, help=text)
    parser.add_argument("--update-docs", action="store_true", help="also put the tables in docs/benchmarks.md")
    options = parser.parse_args()
    for name in paths:
        if (path := getattr(options, name)) and not path.exists():
            parser.error(f"--{name}: {path} does not exist")
    return options


def main() -> int:
    options = parse_options()
    bands = read_bands(options.bands)
    peers = [make(str(path)) for name, make in PEERS.items() if (path := getattr(options, name))]
    names = ["emlin", *(peer.name for peer in peers)]
    scores = {name: race(name, band, [emlin(), *peers]) for name, band in bands.items()}
    print("timing threads, start-up and the Python API", file=sys.stderr)
    extras = [thread_table(bands), start_up_table(bands["easy"][0][0], peers), python_table(bands)]
    report = "\n\n".join([describe_machine(), *speed_tables(scores, names), *extras]) + "\n"
    print(report, end="")
    if peers:
        bars = {
            band: [(name, score.seconds, f"{score.agreement} exact") for name, score in by_rater.items()]
            for band, by_rater in scores.items()
        }
        CHART.write_text(draw_chart("CPU time for each puzzle, one thread (logarithmic)", bars), encoding="utf-8")
    if options.update_docs:
        put_figures(PAGE, report.rstrip())
    return int(any(by_rater["emlin"].agreement != "100%" for by_rater in scores.values()))


if __name__ == "__main__":
    sys.exit(main())
