"""Waiting for something to turn up in one scope of the log."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from typing import NoReturn, TypeVar

from emlin.contracts.base import Scope
from emlin.eventlog.record import Record
from emlin.platform.bus.following import follow
from emlin.platform.service import Context, run_with_restart

Found = TypeVar("Found")
Matters = Callable[[Record], bool]


class Watch:
    """The bus only says when to look. What is found always comes from the log."""

    def __init__(self, context: Context, scope: Scope) -> None:
        self.scope, self._context = scope, context
        self._watchers: dict[asyncio.Event, Matters] = {}

    async def keep(self, pass_on: Callable[[Record], Awaitable[object]] | None = None) -> NoReturn:
        """Nobody is woken unless this runs. `pass_on` may miss or repeat an event."""

        async def listen() -> None:
            after = await self._context.log.head_position(self.scope)
            for flag in self._watchers:  # Whatever came while nobody was listening.
                flag.set()
            async with follow(self._context, self.scope, after) as batches:
                async for batch in batches:
                    for record in batch:
                        for flag, matters in self._watchers.items():
                            if matters(record):
                                flag.set()
                        if pass_on:
                            await pass_on(record)

        await run_with_restart(f"watch {self.scope}", listen)

    @contextmanager
    def watching(self, matters: Matters) -> Iterator[asyncio.Event]:
        """A flag that is set when such an event arrives. Clear it, read the log, and only then wait."""
        flag = asyncio.Event()
        self._watchers[flag] = matters
        try:
            yield flag
        finally:
            del self._watchers[flag]

    async def wait_for(self, matters: Matters, look: Callable[[], Awaitable[Found]], seconds: float) -> Found:
        """Look, and while there is nothing, look again at each event that matters until the time is up."""
        give_up = asyncio.get_running_loop().time() + seconds
        with self.watching(matters) as arrived:
            while not (found := await look()):
                with suppress(TimeoutError):
                    async with asyncio.timeout_at(give_up):
                        await arrived.wait()
                if not arrived.is_set():
                    break
                arrived.clear()
        return found
