"""What audits share: their base class, and comparing a recorded event with the one that the rules derive."""

from abc import ABC, abstractmethod
from collections import Counter, deque
from collections.abc import Mapping
from datetime import datetime
from functools import reduce
from typing import Generic, NamedTuple

from emlin.contracts.base import Event
from emlin.platform.decider import Decider, State

# Not compared, so that a later release can word things otherwise.
_WORDING = {"detail": True, "body": True, "scores": {"__all__": {"notes"}}}


class AuditFailure(Exception):
    """The event being checked does not follow from those before it."""


def compare(recorded: Event, derived: Event | None) -> None:
    """Raise AuditFailure if the two events differ other than in wording, naming the first field that does."""
    if type(derived) is not type(recorded):
        raise AuditFailure(f"should be {type(derived).__name__}" if derived else "follows from nothing before it")
    assert derived
    if derived != recorded:
        found, due = (each.model_dump(mode="json", exclude=_WORDING) for each in (recorded, derived))  # type: ignore[arg-type]
        for field in found:
            if found[field] != due[field]:
                raise AuditFailure(f"has {field} {found[field]!r:.400}, but it should be {due[field]!r:.400}")


class AuditOptions(NamedTuple):
    public: bool  # The export has only public events.
    blobs: Mapping[str, bytes]
    rerate: bool  # Work ratings out again, however long that takes.


class Envelope(NamedTuple):
    """Where and when the log took an event."""

    position: int
    cause: int | None
    origin: int
    at: datetime


class ScopeAudit(ABC):
    """Checks one scope's events in order. A plug-in names its subclass in `Plugin.audits`."""

    def __init__(self, options: AuditOptions) -> None:
        self.options = options
        # What it has checked, by a plural noun. "rulings", "finished games", "ratings" and "host ratings" have their
        # own places in the output of `emlin log verify`, which lists any others after them.
        self.counts = Counter[str]()

    @abstractmethod
    def check(self, event: Event, envelope: Envelope) -> None:
        """Raise AuditFailure if the event does not follow from those before it."""


class DeciderAudit(Generic[State]):
    """Runs a decider again, and checks that the recorded events of the `compared` kinds are those that it decides."""

    def __init__(self, decider: Decider[State], compared: tuple[type[Event], ...]) -> None:
        self._decider, self._compared = decider, compared
        self._state = decider.initial
        self._due: deque[tuple[int, Event]] = deque()

    def check(self, event: Event, envelope: Envelope) -> list[Event]:
        """Take the next event, and return what the decider makes of it. Raises AuditFailure if it was not due."""
        if isinstance(event, self._compared):
            due_cause, due = self._due.popleft() if self._due else (envelope.cause, None)
            if due_cause != envelope.cause:
                raise AuditFailure(f"comes before the {type(due).__name__} that event {due_cause} calls for")
            compare(event, due)
        if not isinstance(event, self._decider.reacts_to):
            return []
        decided = self._decider.decide(self._state, event, envelope.at)
        self._state = reduce(self._decider.evolve, decided, self._state)
        self._due.extend((envelope.position, each) for each in decided if isinstance(each, self._compared))
        return decided
