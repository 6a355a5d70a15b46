"""Following one arena: its public events bring the tables and the live pages up to date."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import NoReturn

from emlin.bus.follow import follow
from emlin.contracts.base import audiences_of
from emlin.contracts.directory import arena_scope
from emlin.projections import catch_up
from emlin.projections.story import Story
from emlin.runtime.service import first_of, persist
from emlin_web.limits import Busy
from emlin_web.site import Site

REST_SECONDS = 0.25
REST_FACTOR = 5  # However busy the game, each duty leaves most of the time to the referee.
RECHECK_SECONDS = 3  # For what no event tells of: a rebuild that has ended, an import, or a bus that is away.


async def attend(site: Site, arena: str) -> None:
    broadcast, unprojected = site.broadcasts[arena], asyncio.Event()
    story: Story | None = None

    async def listen() -> None:
        after = await site.log.head_position(scope := arena_scope(arena))
        async with follow(site.context.jetstream, scope, after) as batches:
            async for batch in batches:
                if any(record.audience in audiences_of(None) for record in batch):
                    unprojected.set()
                    broadcast.stale.set()

    async def project() -> None:
        nonlocal story
        story = await catch_up(site.log, arena, story)

    async def draw() -> None:
        if broadcast.viewers:
            with suppress(Busy):
                regions = (await site.games.page(arena)).regions
                broadcast.publish(regions if broadcast.viewers else {})

    await first_of(
        persist(f"web {arena}", listen),
        persist(f"projection {arena}", lambda: _whenever(unprojected, project)),
        persist(f"live {arena}", lambda: _whenever(broadcast.stale, draw)),
    )


async def _whenever(due: asyncio.Event, duty: Callable[[], Awaitable[None]]) -> NoReturn:
    while True:
        due.clear()
        began = time.monotonic()
        await duty()
        await asyncio.sleep(min(RECHECK_SECONDS, max(REST_SECONDS, REST_FACTOR * (time.monotonic() - began))))
        with suppress(TimeoutError):
            async with asyncio.timeout(RECHECK_SECONDS):
                await due.wait()
