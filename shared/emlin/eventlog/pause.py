"""Whether an arena's venue must stand still: by the host's order, or because the log has just been imported."""

from emlin.contracts.directory import arena_scope
from emlin.contracts.host import ArenaPaused
from emlin.eventlog.store import EventLog


async def is_paused(log: EventLog, arena: str) -> bool:
    paused: bool = await log.database.fetchval(
        "SELECT coalesce((SELECT type = $2 FROM events WHERE scope = $1 AND stream = 'pause'"
        "  ORDER BY version DESC LIMIT 1), false) OR EXISTS (SELECT FROM imported_arenas WHERE scope = $1)",
        str(arena_scope(arena)),
        ArenaPaused.__name__,
    )
    return paused
