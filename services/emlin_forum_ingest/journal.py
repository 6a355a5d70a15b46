"""One arena's ledger in the log, and the right to write it."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import NoReturn, Self

import asyncpg

from emlin.contracts.base import Event
from emlin.contracts.patterns.arenas import arena_scope
from emlin.contracts.patterns.forum import LEDGER_STREAM, Ledger, LedgerEvent, LedgerSaved
from emlin.eventlog.connection import connect
from emlin.eventlog.store import Caused, CheckpointMoved, EventLog
from emlin_forum_ingest.ledger import evolve

SAVE_EVERY = 200  # Steps. It says where saved ledgers lie in existing logs, so it cannot change.
LEAD_LOCK = 7301004
LEAD_CHECK_SECONDS = 1


class Journal:
    def __init__(self, log: EventLog, arena: str) -> None:
        self.log, self.arena, self.scope = log, arena, arena_scope(arena)
        self.ledger, self._step = Ledger(), 0

    async def load(self) -> Self:
        last = await self.log.last_in(self.scope, LEDGER_STREAM)
        saved = last.version - last.version % SAVE_EVERY if last else 0
        for record in await self.log.read_streams(self.scope, {LEDGER_STREAM: saved}):
            event = record.event()
            assert isinstance(event, LedgerEvent)
            self.ledger, self._step = evolve(self.ledger, event), event.step
        return self

    async def record(self, step: Event, *reports: Event) -> None:
        """All or nothing. Raises CheckpointMoved if another replica has written since the ledger was loaded."""
        assert isinstance(step, LedgerEvent)
        steps = [step] if (self._step + 1) % SAVE_EVERY else [LedgerSaved(ledger=self.ledger), step]
        numbered = [each.model_copy(update={"step": number}) for number, each in enumerate(steps, self._step + 1)]
        async with self.log.transaction() as log:
            placed = await log.append_all(self.scope, [Caused(event) for event in (*numbered, *reports)])
            if not placed[0].is_new:
                raise CheckpointMoved(f"another replica attends the forum of {self.arena}")
        self.ledger, self._step = evolve(self.ledger, step), numbered[-1].step


class Lead:
    """Of several replicas, only the one that holds this talks to an arena's board."""

    def __init__(self, connection: "asyncpg.Connection[asyncpg.Record]") -> None:
        self._connection = connection

    async def until_lost(self) -> NoReturn:
        while True:
            await asyncio.sleep(LEAD_CHECK_SECONDS)
            await self._connection.execute("SELECT", timeout=10)


@asynccontextmanager
async def take_lead(postgres_url: str | None, arena: str) -> AsyncIterator[Lead]:
    """Waits for its turn. The lock has a connection to itself, and so ends with the process however that ends."""
    keepalive = {"tcp_keepalives_idle": "10", "tcp_keepalives_interval": "5", "tcp_keepalives_count": "3"}
    connection = await connect(postgres_url or "", keepalive | {"idle_session_timeout": "10s"})
    try:
        while not await connection.fetchval("SELECT pg_try_advisory_lock($1, hashtext($2))", LEAD_LOCK, arena):
            await asyncio.sleep(LEAD_CHECK_SECONDS)
        yield Lead(connection)
    finally:
        connection.terminate()
