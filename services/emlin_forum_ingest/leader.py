"""The lock by which only one of several replicas talks to an arena's board."""

import asyncio
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import asynccontextmanager
from typing import NoReturn

from emlin.eventlog.connection import connect

LEADER_LOCK = 7301004
LOCK_CHECK_SECONDS = 1


@asynccontextmanager
async def become_leader(url: str | None, arena: str) -> AsyncIterator[Callable[[], Coroutine[None, None, NoReturn]]]:
    """Wait for the arena's lock, and yield a function that raises once it is lost.

    It is an advisory lock on a Postgres connection of its own, and so ends with the process however that ends.
    """
    keepalive = {"tcp_keepalives_idle": "10", "tcp_keepalives_interval": "5", "tcp_keepalives_count": "3"}
    connection = await connect(url or "", keepalive | {"idle_session_timeout": "10s"})

    async def until_lost() -> NoReturn:
        while True:
            await asyncio.sleep(LOCK_CHECK_SECONDS)
            await connection.execute("SELECT", timeout=10)

    try:
        while not await connection.fetchval("SELECT pg_try_advisory_lock($1, hashtext($2))", LEADER_LOCK, arena):
            await asyncio.sleep(LOCK_CHECK_SECONDS)
        yield until_lost
    finally:
        connection.terminate()
