"""Waking a task when an event is appended: by the bus for one scope, or by Postgres's notice for the whole log.

Either only says when to look. What the task then finds always comes from the log.
"""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import NoReturn, TypeVar

import asyncpg

from emlin.contracts.base import Scope
from emlin.eventlog.record import Record
from emlin.eventlog.store import APPENDED_CHANNEL, EventLog
from emlin.platform.bus.following import follow
from emlin.platform.service import Context, run_with_restart

POLL_SECONDS = 0.5

Found = TypeVar("Found")
Matters = Callable[[Record], bool]


class Watch:
    """Sets flags when events arrive in a scope. Nobody is woken unless `run` is running."""

    def __init__(self, context: Context, scope: Scope) -> None:
        self.scope, self._context = scope, context
        self._flags: dict[asyncio.Event, Matters] = {}

    async def run(self, on_event: Callable[[Record], Awaitable[object]] | None = None) -> NoReturn:
        """Follow the scope, through any outage. `on_event` may miss or repeat an event."""

        async def listen() -> None:
            after = await self._context.log.head_position(self.scope)
            for flag in self._flags:  # For whatever came while nobody was listening.
                flag.set()
            async with follow(self._context, self.scope, after) as batches:
                async for batch in batches:
                    for record in batch:
                        for flag, matters in self._flags.items():
                            if matters(record):
                                flag.set()
                        if on_event:
                            await on_event(record)

        await run_with_restart(f"watch {self.scope}", listen)

    @contextmanager
    def watching(self, matters: Matters = bool, flag: asyncio.Event | None = None) -> Iterator[asyncio.Event]:
        """Give a flag that is set at each event that matters. Clear it, read the log, and only then wait."""
        self._flags[flag := flag or asyncio.Event()] = matters
        try:
            yield flag
        finally:
            del self._flags[flag]

    async def wait_for(self, matters: Matters, look: Callable[[], Awaitable[Found]], seconds: float) -> Found:
        """Call `look`, and while it finds nothing, call it again at each event that matters until the time is up."""
        now = asyncio.get_running_loop().time
        deadline = now() + seconds
        with self.watching(matters) as arrived:
            while not (found := await look()) and now() < deadline and await wait_for_flag(arrived, deadline - now()):
                arrived.clear()
        return found


async def wait_for_flag(flag: asyncio.Event, seconds: float) -> bool:
    """Wait until the flag is set or the time is up, and return whether it is set."""
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await flag.wait()
    return flag.is_set()


@asynccontextmanager
async def listen_for_appends(
    log: EventLog, channel: str = APPENDED_CHANNEL
) -> AsyncIterator[Callable[[], Awaitable[bool]]]:
    """Listen for Postgres's notice of appends. Yield a function that waits for one, or soon returns False."""
    appended = asyncio.Event()

    def on_notification(*_: object) -> None:
        appended.set()

    assert isinstance(log.database, asyncpg.Pool)
    async with log.database.acquire() as connection:

        async def wait() -> bool:
            if not await wait_for_flag(appended, POLL_SECONDS):
                await connection.execute("SELECT")  # Raises if the connection, and so the listening, has ended.
                return False
            appended.clear()
            return True

        await connection.add_listener(channel, on_notification)
        try:
            yield wait
        finally:
            with suppress(asyncpg.InterfaceError):
                await connection.remove_listener(channel, on_notification)
