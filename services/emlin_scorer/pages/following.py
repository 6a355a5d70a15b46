"""Following one arena: its public events bring the tables and the live pages up to date."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import NoReturn

from emlin.contracts.base import audiences_of
from emlin.contracts.patterns.arenas import ARENAS, arena_scope
from emlin.eventlog.store import EventLog
from emlin.platform.bus.following import follow
from emlin.platform.runner import for_each_listed
from emlin.platform.service import first_of, run_with_restart
from emlin.platform.web.limits import Busy
from emlin.platform.web.site import Site
from emlin_scorer.pages.games import Games
from emlin_scorer.projections import catch_up
from emlin_scorer.projections.projector import READER
from emlin_scorer.projections.story import Story

REST_SECONDS = 0.25
REST_FACTOR = 5  # However busy the game, each duty leaves most of the time to the referee.
RECHECK_SECONDS = 3


async def follow_arenas(site: Site) -> None:
    unprojected: dict[str, asyncio.Event] = defaultdict(asyncio.Event)

    async def recheck() -> NoReturn:
        """For what no event tells of: a rebuild that has ended, an import, or a bus that is away."""
        while True:
            await asyncio.sleep(RECHECK_SECONDS)
            for arena in await _arenas_behind(site.log, list(unprojected)):
                unprojected[arena].set()
            for broadcast in site.broadcasts.values():
                if broadcast.viewers:
                    broadcast.stale.set()

    await first_of(
        run_with_restart("projections", recheck),
        for_each_listed(
            site.context, ARENAS, lambda created: _follow_arena(site, created.arena, unprojected[created.arena])
        ),
    )


async def _follow_arena(site: Site, arena: str, unprojected: asyncio.Event) -> None:
    broadcast = site.broadcasts[arena]
    story: Story | None = None

    async def listen() -> None:
        after = await site.log.head_position(scope := arena_scope(arena))
        async with follow(site.context, scope, after) as batches:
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
                regions = (await site.state(Games).page(arena)).regions
                broadcast.publish(regions if broadcast.viewers else {})

    await first_of(
        run_with_restart(f"web {arena}", listen),
        run_with_restart(f"projection {arena}", lambda: _whenever(unprojected, project)),
        run_with_restart(f"live {arena}", lambda: _whenever(broadcast.stale, draw)),
    )


async def _whenever(due: asyncio.Event, duty: Callable[[], Awaitable[None]]) -> NoReturn:
    while True:
        due.clear()
        began = time.monotonic()
        await duty()
        await asyncio.sleep(min(RECHECK_SECONDS, max(REST_SECONDS, REST_FACTOR * (time.monotonic() - began))))
        await due.wait()


async def _arenas_behind(log: EventLog, arenas: list[str]) -> list[str]:
    """Those of the arenas that have events which their projections have not taken in."""
    behind: list[str] = await log.database.fetchval(
        "SELECT ARRAY(SELECT arena FROM unnest($2::text[], $3::text[]) AS known (arena, name) WHERE"
        "  (SELECT position FROM checkpoints WHERE reader = $1 AND scope = name) IS DISTINCT FROM"
        "  (SELECT position FROM events WHERE scope BETWEEN name AND name ORDER BY scope DESC, position DESC LIMIT 1))",
        READER,
        arenas,
        [str(arena_scope(arena)) for arena in arenas],
    )
    return behind
