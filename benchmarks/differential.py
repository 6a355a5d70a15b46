"""Checks that no shortcut, instruction level or thread count changes a rating.

    python -m benchmarks.differential FILE [--paths]

Each line of FILE is a puzzle, optionally followed by a space and its ER/EP/ED. Exits 1 if anything differs.
"""

import argparse
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import track

from emlin.sudoku.rater import explain, rate, vector_levels


def disagreements(solve: Callable[..., object]) -> Iterator[str]:
    """The ways of calling `solve` whose answer is not that of the plain path."""
    variants: dict[str, dict[str, Any]] = {level: {"vectors": level} for level in vector_levels()}
    variants["two threads"] = {"threads": 2}
    expected = solve(plain=True)
    return (name for name, options in variants.items() if solve(**options) != expected)


def differences(puzzle: str, label: list[str], *, paths: bool, victim_order: int) -> Iterator[str]:
    if label and (rating := str(rate(puzzle, victim_order=victim_order).rating)) != label[0]:
        yield f"rates {rating}, but is labelled {label[0]}"
    for variant in disagreements(partial(rate, puzzle, victim_order=victim_order)):
        yield f"the rating with {variant} is not that of the plain path"
    if paths:
        for variant in disagreements(partial(explain, puzzle, victim_order=victim_order)):
            yield f"the steps with {variant} are not those of the plain path"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", type=Path)
    parser.add_argument("--paths", action="store_true", help="also compare every step and implication")
    parser.add_argument("--victim-order", type=int, default=0, metavar="SEED")
    arguments = parser.parse_args()

    lines = [line.split() for line in arguments.file.read_text().splitlines() if line.strip()]
    bands: Counter[int] = Counter()
    faults = 0
    for puzzle, *label in track(lines, "Comparing", console=Console(stderr=True), disable=not sys.stderr.isatty()):
        bands[rate(puzzle).rating.er // 10] += 1
        for difference in differences(puzzle, label, paths=arguments.paths, victim_order=arguments.victim_order):
            print(f"{puzzle}: {difference}", flush=True)
            faults += 1

    print("by ER:", ", ".join(f"{count} at {band}.x" for band, count in sorted(bands.items())))
    print(f"{len(lines)} puzzles, with {', '.join(vector_levels())} and two threads: {faults} differences")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
