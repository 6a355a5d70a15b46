"""A decider's state, folded from the log and kept up to date by reading only what is new."""

import asyncio
import time
from collections.abc import Sequence
from typing import Generic

from emlin.contracts.base import Scope
from emlin.eventlog.record import Record
from emlin.eventlog.snapshot import Folded, Head, Snapshots
from emlin.eventlog.store import EventLog
from emlin.platform.decider import Decider, State

SNAPSHOT_EVERY = 100  # Events in the lasting streams.
TURN_SECONDS = 0.003  # How long one scope's rules may hold the event loop, while other scopes wait for theirs.


class View(Generic[State]):
    """The lasting streams are those that the initial state reads; others, such as a game's, come and go.

    When they do, folding starts over from the footing: the state just before the first event of any such stream.
    """

    def __init__(
        self, log: EventLog, scope: Scope, decider: Decider[State], audiences: Sequence[str] | None = None
    ) -> None:
        self._log, self._scope, self._decider, self._audiences = log, scope, decider, audiences
        self.lasting = decider.streams(decider.initial)
        self._snapshots = Snapshots(log, scope, decider, audiences)
        self._lock = asyncio.Lock()
        self._is_new = True
        self._stand_on(None)

    async def current(self) -> State:
        async with self._lock:
            if self._is_new:
                self._stand_on(await self._snapshots.load())
                self._is_new = False
            while True:
                versions = {name: self._heads[name].version if name in self._heads else 1 for name in self._streams}
                records = await self._log.read_streams(self._scope, versions, self._audiences)
                if not await self._fold(records):
                    self._stand_on(None)
                elif (streams := self._decider.streams(self._state)) != self._streams:
                    self._start_over(streams)
                else:
                    await self._move_footing()
                    return self._state

    def _stand_on(self, footing: Folded[State] | None) -> None:
        self._footing = footing or Folded(self._decider.initial, {})
        self._saved_events = self._footing.events
        self._start_over(self.lasting)

    def _start_over(self, streams: list[str]) -> None:
        self._streams = streams
        self._state, self._heads = self._footing.state, dict(self._footing.heads)
        self._next_footing: Folded[State] | None = None

    async def _fold(self, records: list[Record]) -> bool:
        """False if they do not follow on: the log has been restored, or a stream begins before the footing."""
        known = {head.hash for head in self._heads.values()}
        reached = max((head.position for head in self._heads.values()), default=0)
        if known != {record.hash for record in records if record.position <= reached}:
            return False
        last: dict[str, Record] = {}
        turn_ends = time.monotonic() + TURN_SECONDS
        try:
            for record in records[len(known) :]:
                if not self._next_footing and record.stream not in self.lasting:
                    self._next_footing = Folded(self._state, self._heads | _heads_of(last))
                self._state = self._decider.evolve(self._state, record.event())
                last[record.stream] = record
                if time.monotonic() > turn_ends:
                    await asyncio.sleep(0)
                    turn_ends = time.monotonic() + TURN_SECONDS
        finally:
            self._heads |= _heads_of(last)
        return True

    async def _move_footing(self) -> None:
        self._footing = self._next_footing or Folded(self._state, dict(self._heads))
        if self._footing.events >= self._saved_events + SNAPSHOT_EVERY:
            self._saved_events = self._footing.events
            await self._snapshots.save(self._footing)


def _heads_of(last: dict[str, Record]) -> dict[str, Head]:
    return {stream: Head(record.version, record.position, record.hash) for stream, record in last.items()}
