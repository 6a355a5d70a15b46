"""The decider: a service's rules, as pure functions over immutable state."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Generic, TypeVar

from emlin.contracts.base import Event

State = TypeVar("State")


@dataclass(frozen=True)
class Decider(Generic[State]):
    """A service's state is the fold of its own events, and it answers other events with more of its own."""

    initial: State
    streams: Callable[[State], list[str]]  # What to read to rebuild this state; reading them may reveal others.
    evolve: Callable[[State, Event], State]
    reacts_to: tuple[type[Event], ...]
    decide: Callable[[State, Event, datetime], list[Event]]  # The time is when the log took the event.


class Draft(Generic[State]):
    """A decision in the making: the events so far, and the state that they lead to."""

    def __init__(self, state: State, evolve: Callable[[State, Event], State]) -> None:
        self.state = state
        self.events: list[Event] = []
        self._evolve = evolve

    def add(self, *events: Event) -> None:
        for event in events:
            self.state = self._evolve(self.state, event)
            self.events.append(event)
