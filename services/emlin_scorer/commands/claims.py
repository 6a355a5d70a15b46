"""Rating many claims on every core, with progress on a terminal."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from emlin.cli.progress import with_bar
from emlin.contracts.sudoku.jobs import PuzzleRated, RatePuzzle
from emlin.patterns.verification import verify_rating
from emlin.platform.threads import Cancel, all_cores


def rate_all(tasks: Sequence[RatePuzzle]) -> list[PuzzleRated]:
    cancel = Cancel()
    with ThreadPoolExecutor(all_cores()) as pool:
        try:
            return list(with_bar(pool.map(lambda task: verify_rating(task, cancel), tasks), "Rating", len(tasks)))
        finally:
            cancel.set()
