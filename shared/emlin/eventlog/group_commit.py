"""Group commit: appends that would only queue for the lock share a round trip and a write to the disk."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from typing import NamedTuple

import asyncpg

# A group must reach Postgres in one piece, or a process that stopped while sending it would hold the lock.
GROUP_BYTES_MAX = 16_000

Arguments = Sequence[object]
Rows = list[asyncpg.Record]


class _Call(NamedTuple):
    arguments: Arguments
    rows: int
    size: int
    outcome: "asyncio.Future[Rows]"


class GroupCommitter:
    """Sends the calls that arrive during one commit together, as the next."""

    def __init__(self, send: Callable[[list[Arguments]], Awaitable[Rows]]) -> None:
        """`send` makes the calls in one transaction, and gives all their rows in order."""
        self._send = send
        self._waiting: deque[_Call] = deque()
        self._sending: asyncio.Task[None] | None = None

    async def call(self, arguments: Arguments, rows: int, size: int) -> Rows:
        """Queue a call that takes `size` bytes and gives that many `rows`, and return those once it is committed."""
        self._waiting.append(call := _Call(arguments, rows, size, asyncio.get_running_loop().create_future()))
        if not self._sending or self._sending.done():
            self._sending = asyncio.create_task(self._send_all())
        return await call.outcome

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
