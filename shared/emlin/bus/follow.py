"""Reading one scope of the log from the bus, in order and with no gaps."""

from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import asynccontextmanager, suppress

from nats.js import JetStreamContext
from nats.js.api import AckPolicy, ConsumerConfig, DeliverPolicy

from emlin.bus.connection import NATS_TROUBLE
from emlin.bus.wire import EVENTS_STREAM, decode, events_subject
from emlin.contracts.base import Scope
from emlin.eventlog.record import Record
from emlin.eventlog.store import BusDiverged

BATCH = 100
IDLE_SECONDS = 2


@asynccontextmanager
async def follow(jetstream: JetStreamContext, scope: Scope, after: int) -> AsyncIterator[AsyncIterator[list[Record]]]:
    """Batches of the scope's events after a position, without end. On any doubt it raises; start again then."""
    config = ConsumerConfig(
        deliver_policy=DeliverPolicy.BY_START_SEQUENCE,
        opt_start_seq=after + 1,
        ack_policy=AckPolicy.NONE,
        inactive_threshold=30,
        mem_storage=True,
        num_replicas=1,
    )
    subscription = await jetstream.pull_subscribe(events_subject(str(scope)), stream=EVENTS_STREAM, config=config)

    async def batches(position: int) -> AsyncGenerator[list[Record]]:
        received = 0
        while True:
            try:
                messages = await subscription.fetch(BATCH, timeout=IDLE_SECONDS)
            except TimeoutError:
                # This also raises if the consumer has gone, which older servers let pass as silence.
                delivered = (await subscription.consumer_info()).delivered
                if delivered and delivered.consumer_seq > received:
                    raise BusDiverged(f"the latest events of {scope} did not arrive") from None
                continue
            received += len(messages)
            batch = []
            for record, previous in (decode(message.data) for message in messages):
                if previous > position:
                    raise BusDiverged(f"event {previous} of {scope} did not arrive")
                if record.position > position:  # A stream that is being refilled starts sooner than asked.
                    batch.append(record)
                    position = record.position
            if batch:
                yield batch

    try:
        yield batches(after)
    finally:
        with suppress(*NATS_TROUBLE):
            await subscription.unsubscribe()
