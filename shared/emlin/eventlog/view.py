"""A decider's state, folded from the log and kept up to date by reading only what is new."""

import asyncio
from collections.abc import Sequence
from typing import Generic

from emlin.contracts.base import Scope
from emlin.decider import Decider, State
from emlin.eventlog.record import Record
from emlin.eventlog.store import EventLog


class View(Generic[State]):
    def __init__(
        self, log: EventLog, scope: Scope, decider: Decider[State], audiences: Sequence[str] | None = None
    ) -> None:
        self._log, self._scope, self._decider, self._audiences = log, scope, decider, audiences
        self._lock = asyncio.Lock()
        self._start_over(decider.streams(decider.initial))

    async def current(self) -> State:
        async with self._lock:
            while True:
                versions = {name: self._heads[name].version if name in self._heads else 1 for name in self._streams}
                records = await self._log.read_streams(self._scope, versions, self._audiences)
                if not self._fold(records):
                    self._start_over(self._decider.streams(self._decider.initial))
                elif (streams := self._decider.streams(self._state)) != self._streams:
                    self._start_over(streams)
                else:
                    return self._state

    def _start_over(self, streams: list[str]) -> None:
        self._streams = streams
        self._state = self._decider.initial
        self._heads: dict[str, Record] = {}

    def _fold(self, records: list[Record]) -> bool:
        """False if what was folded earlier is no longer in the log, which has been restored since."""
        known = {head.hash for head in self._heads.values()}
        if not known <= {record.hash for record in records}:
            return False
        for record in records:
            if record.hash not in known:
                self._state = self._decider.evolve(self._state, record.event())
                self._heads[record.stream] = record
        return True
