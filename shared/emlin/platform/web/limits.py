"""Bounds the work that visitors can ask for. A request that is over a bound is refused at once, with 503."""

import asyncio
from collections.abc import AsyncIterable, Callable, Coroutine, Hashable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any, Generic, TypeVar

from cachetools import LRUCache
from starlette.exceptions import HTTPException
from starlette.responses import StreamingResponse
from starlette.types import Receive, Scope, Send

from emlin.platform.threads import lower_priority

RETRY_SECONDS = 5

Answer = TypeVar("Answer")


class Busy(HTTPException):
    def __init__(self, cause: str) -> None:
        super().__init__(503, f"{cause}; try again in a few seconds", {"Retry-After": str(RETRY_SECONDS)})


class Slots:
    """Limits how many things of one kind go on at once."""

    def __init__(self, count: int, what: str) -> None:
        self._taken, self._count, self._what = 0, count, what

    @contextmanager
    def one(self) -> Iterator[None]:
        if self._taken >= self._count:
            raise Busy(f"the site is at its limit of {self._count} {self._what} at once")
        self._taken += 1
        try:
            yield
        finally:
            self._taken -= 1


class Worker:
    """Runs functions on one thread beside the event loop, with a bounded queue."""

    def __init__(self, waiting: Slots, niceness: int = 0) -> None:
        self._waiting = waiting
        self._thread = ThreadPoolExecutor(1, initializer=lower_priority, initargs=(niceness,))

    async def __call__(self, work: Callable[[], Answer], /) -> Answer:
        with self._waiting.one():
            return await asyncio.wrap_future(self._thread.submit(work))

    def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)


class Memo(Generic[Answer]):
    """Caches the latest results. Concurrent callers share one computation, which outlives their requests."""

    def __init__(self, size: int) -> None:
        self._results = LRUCache[Hashable, Answer](size)
        self._running: dict[Hashable, asyncio.Task[Answer]] = {}

    async def get(self, key: Hashable, make: Callable[[], Coroutine[Any, Any, Answer]]) -> Answer:
        if key in self._results:
            return self._results[key]
        if key not in self._running:
            self._running[key] = asyncio.create_task(make())
            self._running[key].add_done_callback(lambda _: self._store_result(key))
        return await asyncio.shield(self._running[key])

    def close(self) -> None:
        for task in self._running.values():
            task.cancel()

    def _store_result(self, key: Hashable) -> None:
        if not (task := self._running.pop(key)).cancelled() and not task.exception():
            self._results[key] = task.result()


class BoundedStream(StreamingResponse):
    """Streams a response while it holds a slot. It has a time limit, so that a stalled reader gives the slot up."""

    def __init__(
        self, content: AsyncIterable[str | bytes], slots: Slots, seconds: float, headers: Mapping[str, str]
    ) -> None:
        super().__init__(content, headers=headers)
        self._slots, self._seconds = slots, seconds

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # A timeout leaves the body unfinished, which tells the reader that it is not whole.
        with self._slots.one(), suppress(TimeoutError):
            async with asyncio.timeout(self._seconds):
                await super().__call__(scope, receive, send)
