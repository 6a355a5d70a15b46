"""The command handler: load a stream's state, decide, append at the expected version, and retry after a conflict."""

import asyncio
import random
from collections.abc import Awaitable, Callable, Sequence
from typing import Generic, NamedTuple

from emlin.contracts.base import Event, Scope
from emlin.contracts.requests import Refused
from emlin.eventlog.fold import Fold, Head, Snapshot
from emlin.eventlog.record import Record
from emlin.eventlog.store import BusDiverged, EventLog, VersionConflict
from emlin.platform.decider import State

APPEND_ATTEMPTS = 20
BACKOFF_SECONDS = 0.01  # Each conflict after the first lengthens the longest pause by this much.


class StreamBusy(Refused):
    """Other writers got in first at every attempt, and nothing was recorded."""

    def __init__(self, stream: str) -> None:
        message = f"another writer to {stream} got in first {APPEND_ATTEMPTS} times; nothing was recorded, so try again"
        super().__init__("unavailable", message, retry_after=1)


class Outcome(NamedTuple, Generic[State]):
    state: State  # After the events.
    events: Sequence[Event]


class CommandHandler(Generic[State]):
    """Caches the immutable state of one stream, and changes it by appending events. Its callers take turns."""

    def __init__(
        self,
        log: EventLog,
        scope: Scope,
        stream: str,
        initial: State,
        evolve: Callable[[State, Event], State],
        *,
        also_reads: Sequence[str] = (),
        given: Record | Head | None = None,
        saved_every: int | None = None,
    ) -> None:
        """Make a handler, without reading anything yet.

        `also_reads` names other writers' streams that go into the state. A write to one of them is no conflict.
        `given` is the event that `initial` was made from. Once a restore has taken it, calls raise BusDiverged.
        `saved_every` says that the event at each multiple of this version holds the whole state, so that loading can
        start at the last of them.
        """
        self._log, self._scope, self._stream, self._also_reads = log, scope, stream, also_reads
        self._initial, self._evolve, self._given, self._saved_every = initial, evolve, given, saved_every
        self._lock = asyncio.Lock()
        self._reset()

    @property
    def state(self) -> State:
        """The state as of the last load or append."""
        return self._fold.state

    @property
    def version(self) -> int:
        """The version of the stream that `state` reflects, which is 0 for an empty one."""
        head = self._fold.heads.get(self._stream)
        return head.version if head else 0

    @property
    def head(self) -> Record | Head | None:
        """The newest event that `state` depends on. While the log holds that, it holds all the others."""
        return max(self._fold.heads.values(), key=lambda head: head.position, default=self._given)

    async def load(self) -> State:
        """Read the events that are new, or all of them after a restore, and return the latest state."""
        async with self._lock:
            await self._catch_up()
            return self.state

    async def handle(
        self, decide: Callable[[State], Sequence[Event]], before_append: Callable[[], Awaitable[object]] | None = None
    ) -> Outcome[State]:
        """Decide on the latest state and record the events. Raises StreamBusy, or what `decide` raises to refuse.

        `decide` is pure, and may be called several times. `before_append` runs before each attempt to append, for
        instance to store a blob that the events name. Without `also_reads`, a decision that gives events usually
        costs one append and no read, since the log takes them only if the cached state was the latest.
        """
        async with self._lock:
            for conflicts in range(APPEND_ATTEMPTS):
                if not (events := await self._decide(decide)):
                    return Outcome(self.state, events)
                if before_append:
                    await before_append()
                try:
                    await self._append(events)
                except VersionConflict:
                    # A writer whose cache is fresh needs no read, so it would win every race that began at once.
                    await asyncio.sleep(random.uniform(0, conflicts * BACKOFF_SECONDS))
                else:
                    return Outcome(self.state, events)
            raise StreamBusy(self._stream)

    async def append(self, events: Sequence[Event]) -> State:
        """Record events that were decided on `state`, with no retry. Raises VersionConflict if that was out of date.

        Events of other streams in the scope may be among them, and are committed with the rest or not at all.
        """
        async with self._lock:
            await self._append(events)
            return self.state

    async def _decide(self, decide: Callable[[State], Sequence[Event]]) -> Sequence[Event]:
        """Try the cached state first. No append would check a refusal or an empty decision, so those need a read."""
        if self._is_fresh and not self._also_reads:
            cached = self.head
            try:
                if events := decide(self.state):
                    return events
            except Exception:
                await self._catch_up()
                if self.head == cached:
                    raise
                return decide(self.state)
        await self._catch_up()
        return decide(self.state)

    async def _append(self, events: Sequence[Event]) -> None:
        self._is_fresh = False  # Until the log has answered, it may hold the events or not.
        try:
            placed = await self._log.append_expecting(self._scope, self._stream, self.version, events, self.head)
        except BusDiverged as error:
            raise VersionConflict(f"{self._stream} has been restored from a backup") from error
        if self._also_reads:
            await self._catch_up()  # Others' events may have come first, and the fold keeps to the log's order.
            return
        for event, place in zip(events, placed, strict=True):
            if place.is_new and event.stream == self._stream:
                self._fold.apply(event, self._stream, Head(self.version + 1, place.position, place.hash))
        self._is_fresh = True

    async def _catch_up(self) -> None:
        while (unseen := await self._read_unseen()) is None:
            self._reset()
        await self._fold.apply_all(unseen)
        self._is_fresh = True

    async def _read_unseen(self) -> Sequence[Record] | None:
        versions = self._fold.versions_to_read([self._stream, *self._also_reads])
        if not self._fold.heads:
            if self._given and not await self._log.holds(self._given):
                raise BusDiverged(f"event {self._given.position} is not the one in the log")
            if self._saved_every and (last := await self._log.last_in(self._scope, self._stream)):
                versions[self._stream] = last.version - last.version % self._saved_every
        return self._fold.unseen(await self._log.read_streams(self._scope, versions))

    def _reset(self) -> None:
        self._fold, self._is_fresh = Fold(Snapshot(self._initial, {}), self._evolve), False
