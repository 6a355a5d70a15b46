"""What is wrong with this process just now, part by part. It is ready when nothing is."""

from emlin.contracts.base import Scope
from emlin.eventlog.store import EventLog

_problems: dict[str, str] = {}
_stuck: dict[str, int] = {}
_progress: dict[tuple[str, Scope], int] = {}


def report(part: str, cause: str) -> None:
    """Record what is wrong with a part. The cause is shown to operators, so it must hold no secret."""
    _problems[part] = cause


def clear(part: str) -> None:
    _problems.pop(part, None)
    _stuck.pop(part, None)


def note_stuck(part: str, position: int) -> None:
    _stuck[part] = position


def stuck() -> dict[str, int]:
    return dict(_stuck)


def problems() -> dict[str, str]:
    return dict(_problems)


def note_progress(reader: str, scope: Scope, position: int) -> None:
    _progress[reader, scope] = position


async def lag(log: EventLog, service: str) -> dict[str, int]:
    """Count the unhandled events by arena. Stored checkpoints would overstate it: they move only now and then."""
    readings = [(scope, position) for (reader, scope), position in _progress.items() if reader == service]
    return {scope.arena: await log.count_after(scope, position) for scope, position in readings}
