"""Whether an arena's venue must stand still: by the host's order, or because the log has just been imported."""

from emlin.contracts.directory import ArenaCreated, arena_scope
from emlin.contracts.host import ArenaPaused, ArenaResumed
from emlin.contracts.venue import VenueInterrupted
from emlin.eventlog.store import EventLog


async def is_paused(log: EventLog, arena: str) -> bool:
    paused: bool = await log.database.fetchval(
        "SELECT coalesce((SELECT type = $2 FROM events WHERE scope = $1 AND stream = 'pause'"
        "  ORDER BY version DESC LIMIT 1), false) OR EXISTS (SELECT FROM imported_arenas WHERE scope = $1)",
        str(arena_scope(arena)),
        ArenaPaused.__name__,
    )
    return paused


async def end_pause(log: EventLog, arena: ArenaCreated, resumed: ArenaResumed) -> None:
    """On the bus, the time that the arena stood still is taken off its clock."""
    scope = arena_scope(arena.arena)
    async with log.transaction() as within:
        imported_at = await within.database.fetchval(
            "DELETE FROM imported_arenas WHERE scope = $1 RETURNING stopped_at", str(scope)
        )
        last = await within.last_in(scope, "pause")
        paused_at = last.at if last and last.is_a(ArenaPaused) else None
        since = min(filter(None, (paused_at, imported_at)), default=None)
        placed = await within.append(scope, resumed)
        if since and arena.venue == "bus":
            await within.append(scope, VenueInterrupted(since=since, until=placed.at))
