"""Rating many claims on every core, with progress on a terminal."""

import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from emlin.contracts.jobs import PuzzleRated, RatePuzzle
from emlin.patterns.verification import verify
from emlin.sudoku.batch import all_cores
from emlin.sudoku.rater import Cancel


def rate_all(tasks: Sequence[RatePuzzle]) -> list[PuzzleRated]:
    cancel = Cancel()
    with ThreadPoolExecutor(all_cores()) as pool:
        try:
            results = pool.map(lambda task: verify(task, cancel), tasks)
            if not (tasks and sys.stderr.isatty()):
                return list(results)
            from rich.console import Console
            from rich.progress import track

            return list(track(results, "Rating", len(tasks), console=Console(stderr=True), transient=True))
        finally:
            cancel.set()
