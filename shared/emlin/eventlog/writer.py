"""Calling `append_events` in Postgres."""

from typing import TYPE_CHECKING

import asyncpg

from emlin.eventlog.connection import connect
from emlin.eventlog.group_commit import Arguments, Rows

if TYPE_CHECKING:
    from emlin.eventlog.store import Database

_APPEND = "SELECT * FROM append_events($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15)"
# What the append function would otherwise set at every call.
_PRESET = {
    "enable_seqscan": "off",
    "plan_cache_mode": "force_generic_plan",
    "idle_in_transaction_session_timeout": "3s",
}


async def send_appends(database: "Database | asyncpg.Connection[asyncpg.Record]", calls: list[Arguments]) -> Rows:
    """Append several callers' events in one transaction, and return where each was placed."""
    return await (database.fetchmany(_APPEND, calls) if calls[1:] else database.fetch(_APPEND, *calls[0]))


class AppendConnection:
    """A connection for appends alone, so that they never wait for the pool. It takes one caller at a time."""

    def __init__(self, url: str) -> None:
        self._url = url
        self._connection: asyncpg.Connection[asyncpg.Record] | None = None

    async def send(self, calls: list[Arguments]) -> Rows:
        if not self._connection or self._connection.is_closed():
            self._connection = await connect(self._url, _PRESET)
        try:
            return await send_appends(self._connection, calls)
        except BaseException:
            self.close()  # It may be stuck, or lead to a server that is no longer the primary.
            raise

    def close(self) -> None:
        if self._connection:
            self._connection.terminate()
