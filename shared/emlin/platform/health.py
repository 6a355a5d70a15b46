"""What is wrong with this process just now, part by part. It is ready when nothing is."""

from emlin.contracts.base import Scope
from emlin.eventlog.store import EventLog

_troubles: dict[str, str] = {}
_stuck: dict[str, int] = {}
_progress: dict[tuple[str, Scope], int] = {}


def report(part: str, cause: str) -> None:
    """The cause is shown to operators, so it must hold no secret."""
    _troubles[part] = cause


def clear(part: str) -> None:
    _troubles.pop(part, None)
    _stuck.pop(part, None)


def note_stuck(part: str, position: int) -> None:
    _stuck[part] = position


def stuck() -> dict[str, int]:
    return dict(_stuck)


def troubles() -> dict[str, str]:
    return dict(_troubles)


def note_progress(reader: str, scope: Scope, position: int) -> None:
    _progress[reader, scope] = position


async def lag(log: EventLog, service: str) -> dict[str, int]:
    """Events yet to be handled, by arena. Stored checkpoints would overstate it: they move only now and then."""
    readings = [(scope, position) for (reader, scope), position in _progress.items() if reader == service]
    return {scope.arena: await log.count_after(scope, position) for scope, position in readings}
