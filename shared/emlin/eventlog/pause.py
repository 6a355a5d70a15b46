"""Whether play in a scope must stand still: by the host's order, or because the log has just been imported."""

from collections.abc import Iterable

from emlin.contracts.base import Scope
from emlin.contracts.pause import ArenaPaused
from emlin.eventlog.store import EventLog


async def is_paused(log: EventLog, scope: Scope) -> bool:
    return bool(await paused_among(log, [scope]))


async def paused_among(log: EventLog, scopes: Iterable[Scope]) -> set[Scope]:
    rows = await log.database.fetch(
        "SELECT name FROM unnest($1::text[]) name WHERE EXISTS (SELECT FROM imported_arenas WHERE scope = name)"
        " OR (SELECT type = $2 FROM events WHERE scope = name AND stream = 'pause' ORDER BY version DESC LIMIT 1)",
        list(map(str, scopes)),
        ArenaPaused.__name__,
    )
    return {Scope.parse(scope) for (scope,) in rows}
