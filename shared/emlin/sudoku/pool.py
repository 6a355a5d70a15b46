"""Runs a Python function that spends its time in C on several threads."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from emlin.platform.threads import Cancel

AHEAD_PER_THREAD = 4  # A result can take megabytes.

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


def in_order(
    work: Callable[[_Item], _Result], items: Iterable[_Item], threads: int, cancel: Cancel | None = None
) -> Iterator[_Result]:
    """Map `work` over the items on several threads. `cancel` is set at the end, so that no work is left to wait for."""
    if threads == 1:
        yield from map(work, items)
        return
    results = deque[Future[_Result]]()
    with ThreadPoolExecutor(threads) as pool:
        try:
            for item in items:
                results.append(pool.submit(work, item))
                while results and (results[0].done() or len(results) > AHEAD_PER_THREAD * threads):
                    yield results.popleft().result()
            while results:
                yield results.popleft().result()
        finally:
            if cancel:
                cancel.set()
