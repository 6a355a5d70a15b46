"""Bounds on the work that a stranger can ask for. Past one, a request is refused at once."""

import asyncio
from collections import OrderedDict
from collections.abc import AsyncIterable, Callable, Coroutine, Hashable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, Generic, TypeVar

from starlette.exceptions import HTTPException
from starlette.responses import StreamingResponse
from starlette.types import Receive, Scope, Send

from emlin.platform.threads import give_way

RETRY_SECONDS = 5

Answer = TypeVar("Answer")


class Busy(HTTPException):
    def __init__(self, cause: str) -> None:
        super().__init__(503, f"{cause}; try again in a few seconds", {"Retry-After": str(RETRY_SECONDS)})


class Slots:
    def __init__(self, count: int, what: str) -> None:
        self.taken, self._count, self._what = 0, count, what

    @contextmanager
    def one(self) -> Iterator[None]:
        if self.taken >= self._count:
            raise Busy(f"the site is at its limit of {self._count} {self._what} at once")
        self.taken += 1
        try:
            yield
        finally:
            self.taken -= 1


class Worker:
    """One thread beside the event loop, with a short queue."""

    def __init__(self, waiting: Slots, niceness: int = 0) -> None:
        self._waiting = waiting
        self._thread = ThreadPoolExecutor(1, initializer=give_way, initargs=(niceness,))

    async def __call__(self, work: Callable[[], Answer], /) -> Answer:
        with self._waiting.one():
            return await asyncio.wrap_future(self._thread.submit(work))

    def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)


class Memo(Generic[Answer]):
    """Remembers the latest answers. Those who ask together share one computation, which outlives their requests."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._tasks: OrderedDict[Hashable, asyncio.Task[Answer]] = OrderedDict()

    async def get(self, key: Hashable, make: Callable[[], Coroutine[Any, Any, Answer]]) -> Answer:
        if key not in self._tasks:
            self._tasks[key] = task = asyncio.create_task(make())
            task.add_done_callback(lambda _: self._settle(key, task))
        self._tasks.move_to_end(key)
        return await asyncio.shield(self._tasks[key])

    def close(self) -> None:
        for task in self._tasks.values():
            task.cancel()

    def _settle(self, key: Hashable, task: asyncio.Task[Answer]) -> None:
        if task.cancelled() or task.exception():
            self._tasks.pop(key, None)
        for oldest in [each for each, kept in self._tasks.items() if kept.done()][: -self._size]:
            del self._tasks[oldest]


class BoundedStream(StreamingResponse):
    """Holds a slot while it lasts, and is cut off after a time, so that a reader who stalls gives it up."""

    def __init__(
        self, content: AsyncIterable[str | bytes], slots: Slots, seconds: float, headers: Mapping[str, str]
    ) -> None:
        super().__init__(content, headers=headers)
        self._slots, self._seconds = slots, seconds

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with self._slots.one():
            try:
                async with asyncio.timeout(self._seconds):
                    await super().__call__(scope, receive, send)
            except TimeoutError:
                return  # With the body unfinished, which tells the reader that it is not whole.
