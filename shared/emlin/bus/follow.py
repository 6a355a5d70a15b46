"""Reading one scope of the log from the bus, in order and with no gaps."""

from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import asynccontextmanager

from nats.js import JetStreamContext
from nats.js.api import AckPolicy, ConsumerConfig, DeliverPolicy

from emlin.bus.pull import Puller, pull
from emlin.bus.wire import EVENTS_STREAM, decode, events_subject
from emlin.contracts.base import Scope
from emlin.eventlog.record import Record
from emlin.eventlog.store import BusDiverged

BATCH = 100


@asynccontextmanager
async def follow(jetstream: JetStreamContext, scope: Scope, after: int) -> AsyncIterator[AsyncIterator[list[Record]]]:
    """Batches of the scope's events after a position, without end. On any doubt it raises; start again then."""
    config = ConsumerConfig(
        filter_subject=events_subject(str(scope)),
        deliver_policy=DeliverPolicy.BY_START_SEQUENCE,
        opt_start_seq=after + 1,
        ack_policy=AckPolicy.NONE,
        inactive_threshold=10,
        mem_storage=True,
        num_replicas=1,
    )
    consumer = await jetstream.add_consumer(EVENTS_STREAM, config)

    async def batches(puller: Puller, position: int) -> AsyncGenerator[list[Record]]:
        while True:
            messages = await puller.take()
            batch = []
            for record, previous in (decode(message.data) for message in messages):
                if previous > position:
                    raise BusDiverged(f"event {previous} of {scope} did not arrive")
                if record.position > position:  # A stream that is being refilled starts sooner than asked.
                    batch.append(record)
                    position = record.position
            if batch:
                yield batch

    async with pull(jetstream, EVENTS_STREAM, consumer.name, BATCH) as puller:
        yield batches(puller, after)
