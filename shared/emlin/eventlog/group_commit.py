"""Group commit: appends that would only queue for the lock share a round trip and a write to the disk."""

import asyncio
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import asyncpg

from emlin.eventlog.connection import Connection, Database, connect

# A group must reach Postgres in one piece, or a process that stopped while sending it would hold the lock.
GROUP_BYTES_MAX = 16_000

_APPEND = "SELECT * FROM append_events($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15)"
# What the append function would otherwise set at every call.
_PRESET = {
    "enable_seqscan": "off",
    "plan_cache_mode": "force_generic_plan",
    "idle_in_transaction_session_timeout": "3s",
}

Arguments = Sequence[object]
Rows = list[asyncpg.Record]


async def send_appends(database: "Database | Connection", calls: list[Arguments]) -> Rows:
    """Append several callers' events in one transaction, and return where each was placed."""
    return await (database.fetchmany(_APPEND, calls) if calls[1:] else database.fetch(_APPEND, *calls[0]))


class _Call(NamedTuple):
    arguments: Arguments
    rows: int
    size: int
    outcome: "asyncio.Future[Rows]"


class GroupCommitter:
    """Sends the calls that arrive during one commit together. It has its own connection, so none waits for the pool."""

    def __init__(self, url: str) -> None:
        self._url = url
        self._connection: Connection | None = None
        self._waiting: deque[_Call] = deque()
        self._sending: asyncio.Task[None] | None = None

    async def call(self, arguments: Arguments, rows: int, size: int) -> Rows:
        """Queue a call that takes `size` bytes and gives that many `rows`, and return those once it is committed."""
        self._waiting.append(call := _Call(arguments, rows, size, asyncio.get_running_loop().create_future()))
        if not self._sending or self._sending.done():
            self._sending = asyncio.create_task(self._send_all())
        return await call.outcome

    def close(self) -> None:
        if self._connection:
            self._connection.terminate()

    async def _send_all(self) -> None:
        while self._waiting:
            group = [self._waiting.popleft()]
            size = group[0].size
            while self._waiting and (size := size + self._waiting[0].size) <= GROUP_BYTES_MAX:
                group.append(self._waiting.popleft())
            await self._commit(group)

    async def _commit(self, group: list[_Call]) -> None:
        if not (group := [call for call in group if not call.outcome.cancelled()]):
            return
        try:
            rows = await self._send([call.arguments for call in group])
        except Exception as error:
            # Only a refusal shows that nothing was committed. Each call then gets its own verdict.
            is_refusal = isinstance(error, ValueError) or getattr(error, "severity_en", None) == "ERROR"
            for call in group:
                if is_refusal and len(group) > 1:
                    await self._commit([call])
                elif not call.outcome.done():
                    call.outcome.set_exception(error)
        else:
            for call in group:
                own, rows = rows[: call.rows], rows[call.rows :]
                if not call.outcome.done():
                    call.outcome.set_result(own)

    async def _send(self, calls: list[Arguments]) -> Rows:
        if not self._connection or self._connection.is_closed():
            self._connection = await connect(self._url, _PRESET)
        try:
            return await send_appends(self._connection, calls)
        except BaseException:
            self.close()  # It may be stuck, or lead to a server that is no longer the primary.
            raise
