"""Tracks the log's time, and records each outage: a time during which no bot could reach any gateway."""

import asyncio
from datetime import UTC, datetime, timedelta
from typing import NoReturn

from nats.aio.client import Client

from emlin.contracts.base import Scope
from emlin.contracts.patterns.arenas import ARENAS, arena_scope
from emlin.contracts.patterns.venue import VenueInterrupted
from emlin.errors import Unreachable
from emlin.eventlog.clock import uptime
from emlin.eventlog.directory import listed_in
from emlin.eventlog.pause import paused_among
from emlin.eventlog.store import EventLog

BEAT_SECONDS = 0.5
OUTAGE = timedelta(seconds=1.25)  # A longer gap between beats is an outage.
OUTAGES_RECORDED_A_BEAT = 20


class Heartbeat:
    def __init__(self, log: EventLog, edge: Client) -> None:
        self._log, self._edge = log, edge
        self._lock = asyncio.Lock()
        self._beaten_at = -float("inf")
        self._last_seen = datetime.now(UTC), uptime()
        self._unrecorded: list[str] = []  # The scopes that have an unrecorded outage, as of the last beat.

    def now(self) -> datetime:
        """Give the time by the log's clock, and never ahead of it."""
        log_time, seen_at = self._last_seen
        return log_time + timedelta(seconds=uptime() - seen_at)

    async def keep_beating(self) -> NoReturn:
        while True:
            await self.account_for_outage(tolerance=0)
            await asyncio.sleep(BEAT_SECONDS)

    async def keep_recording_outages(self) -> NoReturn:
        """Record outages in the arenas where nothing happens, a few at a time, so that their deadlines show right."""
        while True:
            for scope in self._unrecorded[:OUTAGES_RECORDED_A_BEAT]:
                await self._record_outage(Scope.parse(scope))
            await asyncio.sleep(BEAT_SECONDS)

    async def account_for_outage(self, scope: Scope | None = None, tolerance: float = 2 * BEAT_SECONDS) -> None:
        """Record any outage in a scope. Do so before moving its clock, so that no deadline passes in an outage."""
        recent = uptime() - tolerance
        if self._beaten_at < recent:
            async with self._lock:
                if self._beaten_at < recent:
                    await self._beat()
        if scope and str(scope) in self._unrecorded:
            await self._record_outage(scope)

    async def _beat(self) -> None:
        began = uptime()
        if not self._edge.is_connected:
            raise Unreachable("bots cannot reach the gateway")
        await self._edge.flush(timeout=1)
        # As a rule one statement, so that a gateway which is stopped here holds no lock.
        since, until = await self._advance(self._log, OUTAGE)
        if until - since > OUTAGE:
            await self._note_outage()
        self._unrecorded = await self._log.database.fetchval("SELECT ARRAY(SELECT scope FROM unrecorded_outages)")
        self._beaten_at = began

    async def _note_outage(self) -> None:
        async with self._log.transaction() as log:
            since, until = await self._advance(log, None)
            if until - since <= OUTAGE:  # Another gateway has just done it.
                return
            arenas = await listed_in(log, ARENAS)
            on_bus = {arena_scope(name) for name, created in arenas.items() if created.venue == "bus"}
            await log.database.execute(
                "INSERT INTO unrecorded_outages SELECT unnest($1::text[]), $2, $3"
                " ON CONFLICT (scope) DO UPDATE SET until = $3",
                [str(scope) for scope in on_bus - await paused_among(log, on_bus)],
                since,
                until,
            )

    async def _record_outage(self, scope: Scope) -> None:
        async with self._log.transaction() as log:
            await log.database.execute("SELECT take_append_lock()")  # Before the row's, as when it was written.
            query = "DELETE FROM unrecorded_outages WHERE scope = $1 RETURNING since, until"
            for since, until in await log.database.fetch(query, str(scope)):
                await log.append(scope, VenueInterrupted(since=since, until=until))

    async def _advance(self, log: EventLog, gap_max: timedelta | None) -> tuple[datetime, datetime]:
        ((since, until),) = await log.database.fetch("SELECT * FROM beat_pulse($1)", gap_max)
        self._last_seen = until, uptime()
        return since, until
