"""Reading one scope of the log in order and with no gaps, as its events arrive on the bus.

A process has one consumer for each domain, however many of the domain's scopes it reads. The consumer starts at the
end of the stream. A reader takes from Postgres whatever came before it began, and whatever the bus fails to bring.
"""

import asyncio
from collections import deque
from collections.abc import AsyncGenerator, AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Any, NoReturn

from nats.js.api import AckPolicy, ConsumerConfig, DeliverPolicy

from emlin.contracts.base import Scope
from emlin.eventlog.record import Record
from emlin.eventlog.store import EventLog
from emlin.platform import health
from emlin.platform.bus.pull import Puller, pull
from emlin.platform.bus.wire import EVENTS_STREAM, decode, events_subject
from emlin.platform.service import Context, first_of, run_with_restart

BATCH = 100
WAITING_MAX = 500  # Events held for a slow reader, which then reads the rest from Postgres.
CHECK_SECONDS = 2


@asynccontextmanager
async def follow(context: Context, scope: Scope, after: int) -> AsyncIterator[AsyncIterator[list[Record]]]:
    """Yield batches of the scope's events after a position, without end. It raises only if Postgres is down."""
    if not (consumer := context.consumers.get(scope.domain)):
        consumer = context.consumers[scope.domain] = DomainConsumer(context, scope.domain)
    reader = _Reader(context.log, scope, after)
    consumer.readers.setdefault(str(scope), set()).add(reader)
    try:
        yield reader.batches()
    finally:
        consumer.readers[str(scope)].remove(reader)
        if not consumer.readers[str(scope)]:
            del consumer.readers[str(scope)]
        if not consumer.readers:
            await context.consumers.pop(scope.domain).stop()


class _Reader:
    def __init__(self, log: EventLog, scope: Scope, after: int) -> None:
        self._log, self._scope, self._position = log, scope, after
        self._waiting: deque[tuple[Record, int]] = deque(maxlen=WAITING_MAX)  # Each with the position before its own.
        self._is_behind = True
        self._wake = asyncio.Event()

    def receive(self, record: Record, previous: int) -> None:
        self._waiting.append((record, previous))
        self._wake.set()

    def catch_up_to(self, position: int) -> None:
        if position > self._position:
            self._is_behind = True
            self._wake.set()

    async def batches(self) -> AsyncGenerator[list[Record]]:
        while True:
            self._wake.clear()
            if batch := await self._from_log() if self._is_behind else self._from_bus():
                yield batch
            elif not (self._is_behind or self._waiting):
                await self._wake.wait()

    async def _from_log(self) -> list[Record]:
        self._is_behind = False  # Before the query, during which the consumer may find this reader behind again.
        batch = await self._log.read_after(self._scope, self._position, limit=BATCH)
        self._is_behind |= len(batch) == BATCH
        self._position = batch[-1].position if batch else self._position
        return batch

    def _from_bus(self) -> list[Record]:
        batch: list[Record] = []
        while self._waiting and len(batch) < BATCH and not self._is_behind:
            record, previous = self._waiting.popleft()
            if previous > self._position:
                self._is_behind = True
            elif record.position > self._position:
                batch.append(record)
                self._position = record.position
        return batch


class DomainConsumer:
    """Passes each of a domain's events from the bus to this process's readers of its scope."""

    def __init__(self, context: Context, domain: str) -> None:
        self.readers: dict[str, set[_Reader]] = {}
        self._context, self._domain = context, domain
        self._checked: int | None = None  # The readers have been told of every event up to this position.
        self._name = f"{domain} events"
        self._task = asyncio.create_task(run_with_restart(self._name, self._consume))

    async def stop(self) -> None:
        self._task.cancel()
        await asyncio.wait([self._task])
        health.clear(self._name)

    async def _consume(self) -> None:
        config = ConsumerConfig(
            filter_subject=events_subject(f"{self._domain}/>"),
            deliver_policy=DeliverPolicy.NEW,
            ack_policy=AckPolicy.NONE,
            inactive_threshold=10,
            mem_storage=True,
            num_replicas=1,
        )
        consumer = await self._context.jetstream.add_consumer(EVENTS_STREAM, config)
        async with pull(self._context.jetstream, EVENTS_STREAM, consumer.name, BATCH) as puller:
            await first_of(self._deliver(puller), self._look_for_missed_events())

    async def _deliver(self, puller: Puller) -> NoReturn:
        while True:
            for message in await puller.take():
                record, previous = decode(message.data)
                for reader in self.readers.get(record.scope, ()):
                    reader.receive(record, previous)

    async def _look_for_missed_events(self) -> NoReturn:
        """Tell readers of events that the bus has lost. By itself, a reader sees a gap only at the event after it."""
        log = self._context.log
        while True:
            head = await log.last_position()
            latest: Sequence[Any] = []
            if self._checked is None or self._checked > head:
                latest = [(scope, head) for scope in self.readers]
            elif self._checked < head:
                query = "SELECT scope, max(position) FROM events WHERE position > $1 AND position <= $2 GROUP BY scope"
                latest = await log.database.fetch(query, self._checked, head)
            for scope, position in latest:
                for reader in self.readers.get(scope, ()):
                    reader.catch_up_to(position)
            self._checked = head
            await asyncio.sleep(CHECK_SECONDS)
