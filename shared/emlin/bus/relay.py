"""Copies the log to JetStream, so that sequence equals position. It keeps no cursor, and two may run at once."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from typing import NoReturn

import asyncpg
import structlog
from nats.js import JetStreamContext
from nats.js.api import Header
from nats.js.errors import BadRequestError, NotFoundError

from emlin.bus.pull import client_of
from emlin.bus.streams import set_replicas, store
from emlin.bus.wire import EVENTS_STREAM, decode, encode, events_subject
from emlin.eventlog.record import Record
from emlin.eventlog.store import APPENDED_CHANNEL, BusDiverged, EventLog

BATCH = 500
POLL_SECONDS = 0.5
CHECK_SECONDS = 1
DUPLICATE_SECONDS = 2  # Long enough for a second relay's copies to pass without an error.
READERS_MAX = 100_000  # From NATS 2.15 the default is 1,000, and no value means "any number".

_STREAM_LOCK = 7301009
_ID, _ID_BEFORE = Header.MSG_ID.value, Header.EXPECTED_LAST_MSG_ID.value
_SEQUENCE_BEFORE = Header.EXPECTED_LAST_SEQUENCE.value

logger = structlog.get_logger()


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
    with suppress(NotFoundError):
        await set_replicas(jetstream, EVENTS_STREAM, replicas)
    async with appends(log) as wait_for_append:
        while True:
            last = await _last_on_bus(log, jetstream, replicas)  # Again and again: NATS may be wiped or damaged.
            check_at = time.monotonic() + CHECK_SECONDS
            while time.monotonic() < check_at:
                batch = await _events_after(log, last)
                try:
                    await _publish(jetstream, batch)
                except BadRequestError:
                    await _explain(log, jetstream)
                    raise
                last = batch[-1][0] if batch else last
                if len(batch) < BATCH:
                    await wait_for_append()


async def _last_on_bus(log: EventLog, jetstream: JetStreamContext, replicas: int) -> Record | None:
    """The stream's last event, once the stream is known to be a beginning of the log."""
    with suppress(NotFoundError, BusDiverged):
        return await _check_stream(log, jetstream)
    # One relay at a time: NATS loses the files of a stream that is made while its namesake is being deleted.
    async with log.transaction() as within:
        await within.database.execute("SELECT pg_advisory_xact_lock($1)", _STREAM_LOCK)
        with suppress(NotFoundError):
            try:
                return await _check_stream(within, jetstream)
            except BusDiverged:
                logger.warning("the stream differs from the log; copying the log again")
                await jetstream.delete_stream(EVENTS_STREAM)
        await jetstream.add_stream(
            name=EVENTS_STREAM,
            subjects=["events.>"],
            num_replicas=replicas,
            duplicate_window=DUPLICATE_SECONDS,
            max_consumers=READERS_MAX,
        )
    return None


async def _check_stream(log: EventLog, jetstream: JetStreamContext) -> Record | None:
    """Gives its last event. Raises NotFoundError if there is no stream, and BusDiverged if either end is wrong."""
    state, record = (await jetstream.stream_info(EVENTS_STREAM)).state, None
    if state.messages != state.last_seq:
        raise BusDiverged("the stream has gaps")
    for position in (1, state.last_seq) if state.last_seq else ():
        try:
            record = decode((await jetstream.get_msg(EVENTS_STREAM, position)).data or b"")[0]
        except NotFoundError:
            raise BusDiverged(f"event {position} cannot be read from the stream") from None
        if record != await log.at(position):
            raise BusDiverged(f"event {position} on the bus is not the one in the log")
    return record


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


async def _publish(jetstream: JetStreamContext, batch: list[tuple[Record, int]]) -> None:
    """Each event is taken only straight after the one before, so the last one's acknowledgement speaks for all."""
    follows: dict[str, str] = {}
    for record, previous in batch:
        subject, message, cursor = events_subject(record.scope), encode(record, previous), record.cursor
        headers = {_SEQUENCE_BEFORE: str(record.position - 1), _ID: cursor, **follows}
        if record is batch[-1][0]:
            await store(jetstream, subject, message, headers)
        else:
            await client_of(jetstream).publish(subject, message, headers=headers)
        follows = {_ID_BEFORE: cursor}  # By sequence alone, it could follow a stranger in that event's place.


async def _explain(log: EventLog, jetstream: JetStreamContext) -> None:
    """Once an event is refused, the rest of its batch is only out of sequence. Sent alone, it raises the cause."""
    await _publish(jetstream, (await _events_after(log, await _check_stream(log, jetstream)))[:1])


async def relay_lag(log: EventLog, jetstream: JetStreamContext) -> int:
    """Events that are in the log and not yet on the bus."""
    head = await log.last_position()
    try:
        return max(0, head - (await jetstream.stream_info(EVENTS_STREAM)).state.last_seq)
    except NotFoundError:
        return head
