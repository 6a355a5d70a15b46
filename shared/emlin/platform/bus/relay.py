"""The relay copies the log to JetStream. It keeps no cursor, and two may run at once."""

import time
from collections.abc import Awaitable, Callable
from typing import NoReturn

from nats.js import JetStreamContext
from nats.js.api import Header
from nats.js.errors import BadRequestError

from emlin.eventlog.record import Record
from emlin.eventlog.store import BusDiverged, EventLog
from emlin.platform.bus.event_stream import CheckedStream, last_position_on_bus, prepare_stream, purging_when_full
from emlin.platform.bus.pull import client_of
from emlin.platform.bus.streams import store
from emlin.platform.bus.wire import encode, events_subject
from emlin.platform.watch import listen_for_appends

BATCH = 500
CHECK_SECONDS = 1

_ID, _EXPECTED_ID = Header.MSG_ID.value, Header.EXPECTED_LAST_MSG_ID.value
_EXPECTED_SEQUENCE = Header.EXPECTED_LAST_SEQUENCE.value


async def relay(log: EventLog, jetstream: JetStreamContext, replicas: int = 1) -> NoReturn:
    """Copy events to the stream as they are appended, and rebuild the stream whenever it differs from the log."""
    async with listen_for_appends(log) as wait_for_append:
        while True:
            stream = await prepare_stream(log, jetstream, replicas)  # Each time, as NATS may be wiped or damaged.
            async with purging_when_full(log, jetstream):
                await _copy_until_next_check(log, jetstream, stream, wait_for_append)


async def _copy_until_next_check(
    log: EventLog, jetstream: JetStreamContext, stream: CheckedStream, wait_for_append: Callable[[], Awaitable[bool]]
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
    """Read the next batch, each event with the position of the one before it in its scope. Raises BusDiverged."""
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
    """Publish events in order. NATS takes each only straight after the one before, so only the last awaits its ack."""
    expected_id: dict[str, str] = {}
    for record, previous in batch:
        subject, message, cursor = events_subject(record.scope), encode(record, previous), record.cursor
        headers = {_EXPECTED_SEQUENCE: str(record.position - skipped - 1), _ID: cursor, **expected_id}
        if record is batch[-1][0]:
            await store(jetstream, subject, message, headers)
        else:
            await client_of(jetstream).publish(subject, message, headers=headers)
        expected_id = {_EXPECTED_ID: cursor}  # By sequence alone, it could follow a foreign message in that place.


async def relay_lag(log: EventLog, jetstream: JetStreamContext) -> int:
    """Count the events that are in the log and not yet on the bus."""
    return max(0, await log.last_position() - await last_position_on_bus(jetstream))
