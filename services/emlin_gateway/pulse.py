"""The bus's clock, and its account of the time during which no bot could reach any gateway."""

import asyncio
import time
from datetime import UTC, datetime, timedelta
from typing import NoReturn

from nats.aio.client import Client

from emlin.contracts.directory import arena_scope
from emlin.contracts.venue import VenueInterrupted
from emlin.errors import Unreachable
from emlin.eventlog.pause import is_paused
from emlin.eventlog.store import EventLog
from emlin.runtime.hosting import arenas

BEAT_SECONDS = 0.5
OUTAGE = timedelta(seconds=1.25)  # A longer gap between beats is an outage.


class Pulse:
    def __init__(self, log: EventLog, edge: Client) -> None:
        self._log, self._edge = log, edge
        self._lock = asyncio.Lock()
        self._beaten_at = -float("inf")
        self._offset = timedelta()

    def now(self) -> datetime:
        """By the log's clock, and never ahead of it."""
        return datetime.now(UTC) + self._offset

    async def keep_beating(self) -> NoReturn:
        while True:
            await self.account_for_outage(0)
            await asyncio.sleep(BEAT_SECONDS)

    async def account_for_outage(self, tolerance: float = 2 * BEAT_SECONDS) -> None:
        """Call this before anything that moves a game's clock, so that no deadline passes during an outage."""
        if time.time() - self._beaten_at <= tolerance:
            return
        async with self._lock:
            if time.time() - self._beaten_at > tolerance:
                await self._beat()

    async def _beat(self) -> None:
        began = time.time()  # Not the monotonic clock, which stands still while the machine sleeps.
        if not self._edge.is_connected:
            raise Unreachable("bots cannot reach the gateway")
        await self._edge.flush(timeout=1)
        # As a rule one statement, so that a gateway which is stopped here holds no lock.
        since, until = await self._move(self._log, OUTAGE)
        if until - since > OUTAGE:
            await self._record_outage()
        self._beaten_at = began

    async def _record_outage(self) -> None:
        async with self._log.transaction() as log:
            since, until = await self._move(log, None)
            if until - since > OUTAGE:  # Unless another gateway has just done so.
                for created in (await arenas(log)).values():
                    if created.venue == "bus" and not await is_paused(log, created.arena):
                        await log.append(arena_scope(created.arena), VenueInterrupted(since=since, until=until))

    async def _move(self, log: EventLog, gap_max: timedelta | None) -> tuple[datetime, datetime]:
        ((since, until),) = await log.database.fetch("SELECT * FROM beat_pulse($1)", gap_max)
        self._offset = until - datetime.now(UTC)
        return since, until
