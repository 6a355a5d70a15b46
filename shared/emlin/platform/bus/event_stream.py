"""Checking, limiting and rebuilding the JetStream stream EVENTS, which holds the log's latest events with no gaps.

An event's sequence number is its position, less the number of events that were skipped when the stream was created.
That number is kept in the stream's description.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import NamedTuple

import structlog
from nats.js import JetStreamContext
from nats.js.api import StreamConfig, StreamInfo
from nats.js.errors import APIError, NotFoundError

from emlin.eventlog.lost import save_lost_events
from emlin.eventlog.record import Record
from emlin.eventlog.store import BusDiverged, EventLog
from emlin.platform.bus.streams import STORE_FULL_CODES, StoreFull, create_stream
from emlin.platform.bus.wire import EVENTS_STREAM, decode

STREAM_SIZES = [2**power for power in range(27, 19, -1)]  # From 128 MB down to 1 MB, which holds the largest event.
REFILL_EVENTS = 500  # A new stream begins this far from the log's end. Readers get earlier events from Postgres.
DUPLICATE_SECONDS = 2  # Long enough for a second relay's copies to pass without an error.

_READS_AT_ONCE = 32  # Of the largest events, a quarter of the backlog at which NATS drops a connection.
_STREAM_LOCK = 7301009
_UNLIMITED = -1
_SKIPPED = "The log after position "

logger = structlog.get_logger()


class CheckedStream(NamedTuple):
    """A stream that agrees with the log."""

    skipped: int
    last: Record | None  # The event after which copying goes on, unless it is to start with the first.
    info: StreamInfo


async def prepare_stream(log: EventLog, jetstream: JetStreamContext, replicas: int) -> CheckedStream:
    """Make sure that there is a stream of limited size that agrees with the log."""
    try:
        checked = await _check(log, jetstream)
    except (NotFoundError, BusDiverged):
        checked = await _rebuild(log, jetstream, replicas)
    if checked.info.config.max_bytes == _UNLIMITED:
        await _limit_size(jetstream, checked.info.config)
    return checked


async def _rebuild(log: EventLog, jetstream: JetStreamContext, replicas: int) -> CheckedStream:
    """Replace the stream, unless another relay has just done so. What only the stream holds is saved first."""
    while True:
        async with log.transaction() as within:
            # One relay at a time: NATS loses the files of a stream that is made while its namesake is being deleted.
            await within.database.execute("SELECT pg_advisory_xact_lock($1)", _STREAM_LOCK)
            with suppress(NotFoundError):
                try:
                    return await _check(within, jetstream)
                except BusDiverged:
                    if await save_lost_events(within, _newest_first(jetstream)):
                        continue  # They must be committed before the stream is deleted.
                    logger.warning("the stream differs from the log; making it again")
                    await jetstream.delete_stream(EVENTS_STREAM)
            config = StreamConfig(
                name=EVENTS_STREAM,
                description=f"{_SKIPPED}{max(0, await within.last_position() - REFILL_EVENTS)}",
                subjects=["events.>"],
                duplicate_window=DUPLICATE_SECONDS,
            )
            await create_stream(jetstream, config, replicas)
            return await _check(within, jetstream)


@asynccontextmanager
async def purging_when_full(log: EventLog, jetstream: JetStreamContext) -> AsyncIterator[None]:
    """If the block fails with StoreFull, drop half of the events and return, so that the caller can try again."""
    try:
        yield
    except StoreFull:
        state = (await _check(log, jetstream)).info.state
        if state.messages < 2:  # The last event always stays, since it shows whether the log has gone back.
            raise
        await jetstream.purge_stream(EVENTS_STREAM, seq=state.first_seq + state.messages // 2)


async def last_position_on_bus(jetstream: JetStreamContext) -> int:
    try:
        info = await jetstream.stream_info(EVENTS_STREAM)
    except NotFoundError:
        return 0
    return _skipped_by(info) + info.state.last_seq


async def _check(log: EventLog, jetstream: JetStreamContext) -> CheckedStream:
    """Compare the stream with the log. Raises NotFoundError, or BusDiverged if it has gaps or a wrong end."""
    info = await jetstream.stream_info(EVENTS_STREAM)
    state, skipped = info.state, _skipped_by(info)
    if not state.last_seq:
        last = await log.at(skipped)
        if skipped and not last:
            raise BusDiverged("the stream begins after the log's end")
        return CheckedStream(skipped, last, info)
    if state.messages != state.last_seq - state.first_seq + 1:
        raise BusDiverged("the stream has gaps")
    # Once old events are being discarded, the first may go at any moment.
    for sequence in (1, state.last_seq) if state.first_seq == 1 else (state.last_seq,):
        last = await _event_at(jetstream, sequence)
        if not last or last != await log.at(skipped + sequence):
            raise BusDiverged(f"event {skipped + sequence} on the bus is not the one in the log")
    return CheckedStream(skipped, last, info)


async def _limit_size(jetstream: JetStreamContext, config: StreamConfig) -> None:
    """Have the stream discard old events before it takes half of the store, since a full cluster elects no leaders.

    NATS does not tell its clients how large the store is, but it refuses a limit that is larger.
    """
    for size in STREAM_SIZES:
        try:
            await jetstream.update_stream(config, max_bytes=2 * size)
        except APIError as error:
            if error.err_code not in STORE_FULL_CODES:
                raise
        else:
            await jetstream.update_stream(config, max_bytes=size)
            return


async def _newest_first(jetstream: JetStreamContext) -> AsyncIterator[list[Record]]:
    """Yield every event in the stream that can be read, a few at a time."""
    state = (await jetstream.stream_info(EVENTS_STREAM)).state
    sequences = range(state.last_seq, max(0, state.first_seq - 1), -1)
    for start in range(0, len(sequences), _READS_AT_ONCE):
        reads = (_event_at(jetstream, sequence) for sequence in sequences[start : start + _READS_AT_ONCE])
        yield [record for record in await asyncio.gather(*reads) if record]


async def _event_at(jetstream: JetStreamContext, sequence: int) -> Record | None:
    """Read one event from the stream. Return None if the message is missing, or is not an event."""
    with suppress(NotFoundError, BusDiverged):
        return decode((await jetstream.get_msg(EVENTS_STREAM, sequence)).data or b"")[0]
    return None


def _skipped_by(info: StreamInfo) -> int:
    number = (info.config.description or "").removeprefix(_SKIPPED)
    return int(number) if number.isdecimal() else 0
