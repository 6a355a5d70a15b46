"""Follows each arena's public events, and keeps the tables and the live pages up to date."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import NoReturn

from emlin.contracts.base import audiences_of
from emlin.contracts.patterns.arenas import ARENAS, arena_scope
from emlin.eventlog.record import Record
from emlin.platform.runner import for_each_listed
from emlin.platform.service import first_of, run_with_restart
from emlin.platform.watch import Watch
from emlin.platform.web.limits import Busy
from emlin.platform.web.site import Site
from emlin_scorer.pages.game_cache import GameCache
from emlin_scorer.projections.game_history import GameHistory
from emlin_scorer.projections.projector import arenas_behind, catch_up

REST_SECONDS = 0.25
REST_FACTOR = 5  # However busy the game, each task leaves most of the time to the referee.
RECHECK_SECONDS = 3


async def follow_arenas(site: Site) -> None:
    behind: dict[str, asyncio.Event] = defaultdict(asyncio.Event)

    async def recheck() -> NoReturn:
        """Look for what no event tells of: a rebuild that has ended, an import, or a bus that is away."""
        while True:
            await asyncio.sleep(RECHECK_SECONDS)
            for arena in await arenas_behind(site.log, list(behind)):
                behind[arena].set()
            for broadcast in site.broadcasts.values():
                if broadcast.viewers:
                    broadcast.stale.set()

    await first_of(
        run_with_restart("projections", recheck),
        for_each_listed(
            site.context, ARENAS, lambda created: _follow_arena(site, created.arena, behind[created.arena])
        ),
    )


async def _follow_arena(site: Site, arena: str, behind: asyncio.Event) -> None:
    broadcast, watch = site.broadcasts[arena], Watch(site.context, arena_scope(arena))
    history: GameHistory | None = None

    async def project() -> None:
        nonlocal history
        history = await catch_up(site.log, arena, history)

    async def render() -> None:
        if broadcast.viewers:
            with suppress(Busy):
                regions = (await site.state(GameCache).page(arena)).regions
                broadcast.publish(regions if broadcast.viewers else {})

    with watch.watching(_is_public, behind), watch.watching(_is_public, broadcast.stale):
        await first_of(
            watch.run(),
            run_with_restart(f"projection {arena}", lambda: _whenever(behind, project)),
            run_with_restart(f"live {arena}", lambda: _whenever(broadcast.stale, render)),
        )


def _is_public(record: Record) -> bool:
    return record.audience in audiences_of(None)


async def _whenever(due: asyncio.Event, task: Callable[[], Awaitable[None]]) -> NoReturn:
    while True:
        due.clear()
        began = time.monotonic()
        await task()
        await asyncio.sleep(min(RECHECK_SECONDS, max(REST_SECONDS, REST_FACTOR * (time.monotonic() - began))))
        await due.wait()
