"""A decider's state, folded from the log and kept up to date by reading only what is new."""

import asyncio
from collections.abc import Sequence
from typing import Generic

from emlin.contracts.base import Scope
from emlin.eventlog.fold import Fold, Snapshot
from emlin.eventlog.record import Record
from emlin.eventlog.snapshot import SnapshotStore
from emlin.eventlog.store import EventLog
from emlin.platform.decider import Decider, State

SNAPSHOT_EVERY = 100  # Events in the permanent streams.


class View(Generic[State]):
    """Keeps a decider's state in memory, and brings it up to date when asked for it.

    The permanent streams are those that the initial state reads. Others, such as a game's, come and go, and folding
    then starts again from the base snapshot: the state just before the first event of any such stream.
    """

    def __init__(
        self, log: EventLog, scope: Scope, decider: Decider[State], audiences: Sequence[str] | None = None
    ) -> None:
        self._log, self._scope, self._decider, self._audiences = log, scope, decider, audiences
        self.permanent_streams = decider.streams(decider.initial)
        self._snapshots = SnapshotStore(log, scope, decider, audiences)
        self._lock = asyncio.Lock()
        self._is_new = True
        self._reset(None)

    async def current(self) -> State:
        """Read what is new, and return the state."""
        async with self._lock:
            if self._is_new:
                self._reset(await self._snapshots.load())
                self._is_new = False
            while True:
                versions = self._fold.versions_to_read(self._streams)
                unseen = self._fold.unseen(await self._log.read_streams(self._scope, versions, self._audiences))
                if unseen is None:  # The log has been restored, or a stream begins before the base snapshot.
                    self._reset(None)
                    continue
                await self._apply(unseen)
                if (streams := self._decider.streams(self._fold.state)) == self._streams:
                    await self._advance_base_snapshot()
                    return self._fold.state
                self._restart_from_base(streams)

    def _reset(self, base_snapshot: Snapshot[State] | None) -> None:
        self._base_snapshot = base_snapshot or Snapshot(self._decider.initial, {})
        self._saved_count = self._base_snapshot.event_count
        self._restart_from_base(self.permanent_streams)

    def _restart_from_base(self, streams: list[str]) -> None:
        self._streams, self._fold = streams, Fold(self._base_snapshot, self._decider.evolve)
        self._next_base: Snapshot[State] | None = None

    async def _apply(self, records: Sequence[Record]) -> None:
        """Fold the records in, and note the state before the first that is not of a permanent stream."""
        temporary = (index for index, record in enumerate(records) if record.stream not in self.permanent_streams)
        if not self._next_base and (first := next(temporary, None)) is not None:
            await self._fold.apply_all(records[:first])
            self._next_base, records = self._fold.snapshot(), records[first:]
        await self._fold.apply_all(records)

    async def _advance_base_snapshot(self) -> None:
        self._base_snapshot = self._next_base or self._fold.snapshot()
        if self._base_snapshot.event_count >= self._saved_count + SNAPSHOT_EVERY:
            self._saved_count = self._base_snapshot.event_count
            await self._snapshots.save(self._base_snapshot)
