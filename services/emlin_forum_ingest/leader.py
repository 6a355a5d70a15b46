"""The lock by which only one of several replicas talks to an arena's board."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import NoReturn

import asyncpg

from emlin.eventlog.connection import connect

LEADER_LOCK = 7301004
LOCK_CHECK_SECONDS = 1


class LeaderLock:
    """An advisory lock in Postgres, held for as long as its connection lasts."""

    def __init__(self, connection: "asyncpg.Connection[asyncpg.Record]") -> None:
        self._connection = connection

    async def until_lost(self) -> NoReturn:
        while True:
            await asyncio.sleep(LOCK_CHECK_SECONDS)
            await self._connection.execute("SELECT", timeout=10)


@asynccontextmanager
async def become_leader(postgres_url: str | None, arena: str) -> AsyncIterator[LeaderLock]:
    """Wait for the arena's lock. It has a connection to itself, and so ends with the process however that ends."""
    keepalive = {"tcp_keepalives_idle": "10", "tcp_keepalives_interval": "5", "tcp_keepalives_count": "3"}
    connection = await connect(postgres_url or "", keepalive | {"idle_session_timeout": "10s"})
    try:
        while not await connection.fetchval("SELECT pg_try_advisory_lock($1, hashtext($2))", LEADER_LOCK, arena):
            await asyncio.sleep(LOCK_CHECK_SECONDS)
        yield LeaderLock(connection)
    finally:
        connection.terminate()
