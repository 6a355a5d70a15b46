"""Copies the log to JetStream. It keeps no cursor, and two may run at once."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from typing import NoReturn

import asyncpg
from nats.js import JetStreamContext
from nats.js.api import Header
from nats.js.errors import BadRequestError

from emlin.eventlog.record import Record
from emlin.eventlog.store import APPENDED_CHANNEL, BusDiverged, EventLog
from emlin.platform.bus.event_stream import Checked, last_position_on_bus, making_room, prepare_stream
from emlin.platform.bus.pull import client_of
from emlin.platform.bus.streams import store
from emlin.platform.bus.wire import encode, events_subject

BATCH = 500
POLL_SECONDS = 0.5
CHECK_SECONDS = 1

_ID, _ID_BEFORE = Header.MSG_ID.value, Header.EXPECTED_LAST_MSG_ID.value
_SEQUENCE_BEFORE = Header.EXPECTED_LAST_SEQUENCE.value


@asynccontextmanager
async def appends(log: EventLog, channel: str = APPENDED_CHANNEL) -> AsyncIterator[Callable[[], Awaitable[bool]]]:
    """A function that waits until something is appended, or else returns False after a short while."""
    appended = asyncio.Event()

    def ring(*_: object) -> None:
        appended.set()

    assert isinstance(log.database, asyncpg.Pool)
    async with log.database.acquire() as connection:

        async def wait() -> bool:
            try:
                async with asyncio.timeout(POLL_SECONDS):
                    await appended.wait()
            except TimeoutError:
                await connection.execute("SELECT")  # Raises if the connection, and so the listening, has ended.
                return False
            appended.clear()
            return True

        await connection.add_listener(channel, ring)
        try:
            yield wait
        finally:
            with suppress(asyncpg.InterfaceError):
                await connection.remove_listener(channel, ring)


async def relay(log: EventLog, jetstream: JetStreamContext, replicas: int = 1) -> NoReturn:
    async with appends(log) as wait_for_append:
        while True:
            stream = await prepare_stream(log, jetstream, replicas)  # Again and again: NATS may be wiped or damaged.
            async with making_room(log, jetstream):
                await _copy_for_a_while(log, jetstream, stream, wait_for_append)


async def _copy_for_a_while(
    log: EventLog, jetstream: JetStreamContext, stream: Checked, wait_for_append: Callable[[], Awaitable[bool]]
) -> None:
    """Copy events until the stream is due to be checked again.

    Once an event is refused, the rest of its batch is only out of sequence. So the first is sent alone, which
    raises the cause.
    """
    last, check_at = stream.last, time.monotonic() + CHECK_SECONDS
    while time.monotonic() < check_at:
        batch = await _events_after(log, last)
        alone = 1 if last is stream.last else 0
        await _publish(jetstream, batch[:alone], stream.skipped)
        try:
            await _publish(jetstream, batch[alone:], stream.skipped)
        except BadRequestError:
            return
        last = batch[-1][0] if batch else last
        if len(batch) < BATCH:
            await wait_for_append()


async def _events_after(log: EventLog, last: Record | None) -> list[tuple[Record, int]]:
    rows = await log.database.fetch(
        "SELECT e.*, coalesce((SELECT position FROM events WHERE (scope, position) < (e.scope, e.position)"
        "  AND scope >= e.scope ORDER BY scope DESC, position DESC LIMIT 1), 0)"
        " FROM events e WHERE position >= $1 ORDER BY position LIMIT $2",
        last.position if last else 0,
        BATCH + 1,
    )
    batch = [(Record(*fields), previous) for *fields, previous in rows]
    if last and (not batch or batch.pop(0)[0].hash != last.hash):
        raise BusDiverged(f"event {last.position} has left the log")
    return batch


async def _publish(jetstream: JetStreamContext, batch: list[tuple[Record, int]], skipped: int) -> None:
    """Each event is taken only straight after the one before, so the last one's acknowledgement speaks for all."""
    follows: dict[str, str] = {}
    for record, previous in batch:
        subject, message, cursor = events_subject(record.scope), encode(record, previous), record.cursor
        headers = {_SEQUENCE_BEFORE: str(record.position - skipped - 1), _ID: cursor, **follows}
        if record is batch[-1][0]:
            await store(jetstream, subject, message, headers)
        else:
            await client_of(jetstream).publish(subject, message, headers=headers)
        follows = {_ID_BEFORE: cursor}  # By sequence alone, it could follow a stranger in that event's place.


async def relay_lag(log: EventLog, jetstream: JetStreamContext) -> int:
    """Events that are in the log and not yet on the bus."""
    return max(0, await log.last_position() - await last_position_on_bus(jetstream))
