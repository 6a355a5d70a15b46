"""Runs a service's rules again beside its record."""

from collections import deque
from datetime import datetime
from functools import reduce
from typing import Generic

from emlin.contracts.base import Event
from emlin.decider import Decider, State
from emlin.patterns.audit import Wrong, compare


class Shadow(Generic[State]):
    def __init__(self, decider: Decider[State], compared: tuple[type[Event], ...]) -> None:
        self._decider, self._compared = decider, compared
        self._state = decider.initial
        self._due: deque[tuple[int, Event]] = deque()

    def see(self, event: Event, position: int, cause: int | None, at: datetime) -> list[Event]:
        """What the service should have made of this event. Raises Wrong if it is the service's own, and not due."""
        if isinstance(event, self._compared):
            due_cause, due = self._due.popleft() if self._due else (cause, None)
            if due_cause != cause:
                raise Wrong(f"comes before the {type(due).__name__} that event {due_cause} calls for")
            compare(event, due)
        if not isinstance(event, self._decider.hears):
            return []
        decided = self._decider.decide(self._state, event, at)
        self._state = reduce(self._decider.evolve, decided, self._state)
        self._due.extend((position, each) for each in decided if isinstance(each, self._compared))
        return decided
