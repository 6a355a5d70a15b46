"""Folding streams into a state, reading only the events that are new."""

import asyncio
import time
from collections.abc import Callable, Iterable, Sequence
from typing import Generic, NamedTuple

from emlin.contracts.base import Event
from emlin.eventlog.record import Record
from emlin.platform.decider import State

TURN_SECONDS = 0.003  # How long one scope's rules may hold the event loop, while other scopes wait for theirs.


class Head(NamedTuple):
    """The last event of a stream that has gone into a state."""

    version: int
    position: int
    hash: bytes


class Snapshot(NamedTuple, Generic[State]):
    state: State
    heads: dict[str, Head]

    @property
    def event_count(self) -> int:
        return sum(head.version for head in self.heads.values())


class Fold(Generic[State]):
    """A state and the heads of its streams, which advance together even if folding is cancelled."""

    def __init__(self, start: Snapshot[State], evolve: Callable[[State, Event], State]) -> None:
        self.state, self.heads, self._evolve = start.state, dict(start.heads), evolve

    def snapshot(self) -> Snapshot[State]:
        return Snapshot(self.state, dict(self.heads))

    def versions_to_read(self, streams: Iterable[str]) -> dict[str, int]:
        """Say where to read each stream from. Its head is read again, to show that the log still holds it."""
        return {stream: self.heads[stream].version if stream in self.heads else 1 for stream in streams}

    def unseen(self, records: Sequence[Record]) -> Sequence[Record] | None:
        """Drop the heads from what was read. None if it does not follow on from them, as after a restore."""
        known = {head.hash for head in self.heads.values()}
        reached = max((head.position for head in self.heads.values()), default=0)
        is_continuous = known == {record.hash for record in records if record.position <= reached}
        return records[len(known) :] if is_continuous else None

    def apply(self, event: Event, stream: str, head: Head) -> None:
        self.state = self._evolve(self.state, event)
        self.heads[stream] = head

    async def apply_all(self, records: Sequence[Record]) -> None:
        """Fold the records in, letting other tasks run every few milliseconds."""
        turn_ends = time.monotonic() + TURN_SECONDS
        for record in records:
            self.apply(record.event(), record.stream, Head(record.version, record.position, record.hash))
            if time.monotonic() > turn_ends:
                await asyncio.sleep(0)
                turn_ends = time.monotonic() + TURN_SECONDS
