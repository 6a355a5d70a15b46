"""The solving paths of many puzzles."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

from emlin.sudoku.batch import thread_count
from emlin.sudoku.rater import Cancel, explain
from emlin.sudoku.steps import Step

PATHS_AHEAD_PER_THREAD = 4  # A path can take megabytes.


def explain_many(puzzles: Iterable[str], *, threads: int | None = None) -> Iterator[list[Step]]:
    """`explain` for each puzzle, in order. A puzzle that has no path raises ValueError when its turn comes.

    The searches run on `threads` threads (default: all cores), but the steps are built in Python.
    """
    workers, cancel, paths = thread_count(threads), Cancel(), deque[Future[list[Step]]]()
    with ThreadPoolExecutor(workers) as pool:
        try:
            for puzzle in puzzles:
                paths.append(pool.submit(explain, puzzle, cancel=cancel))
                while paths and (paths[0].done() or len(paths) > PATHS_AHEAD_PER_THREAD * workers):
                    yield paths.popleft().result()
            while paths:
                yield paths.popleft().result()
        finally:
            cancel.set()
