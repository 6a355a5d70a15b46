"""The solving paths of many puzzles."""

from collections.abc import Iterable, Iterator
from functools import partial

from emlin.platform.threads import Cancel
from emlin.sudoku.batch import thread_count
from emlin.sudoku.pool import in_order
from emlin.sudoku.rater import explain
from emlin.sudoku.steps import Step


def explain_many(puzzles: Iterable[str], *, threads: int | None = None) -> Iterator[list[Step]]:
    """`explain` for each puzzle, in order. A puzzle that has no path raises ValueError when its turn comes.

    The searches run on `threads` threads (default: all cores), but the steps are built in Python.
    """
    cancel = Cancel()
    return in_order(partial(explain, cancel=cancel), puzzles, thread_count(threads), cancel)
