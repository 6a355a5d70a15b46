"""Whether an arena's venue must stand still: by the host's order, or because the log has just been imported."""

from collections.abc import Iterable

from emlin.contracts.directory import ArenaCreated, arena_scope
from emlin.contracts.host import ArenaPaused, ArenaResumed
from emlin.contracts.venue import VenueInterrupted
from emlin.eventlog.store import EventLog


async def is_paused(log: EventLog, arena: str) -> bool:
    return bool(await paused_among(log, [arena]))


async def paused_among(log: EventLog, arenas: Iterable[str]) -> set[str]:
    by_scope = {str(arena_scope(arena)): arena for arena in arenas}
    rows = await log.database.fetch(
        "SELECT name FROM unnest($1::text[]) name WHERE EXISTS (SELECT FROM imported_arenas WHERE scope = name)"
        " OR (SELECT type = $2 FROM events WHERE scope = name AND stream = 'pause' ORDER BY version DESC LIMIT 1)",
        list(by_scope),
        ArenaPaused.__name__,
    )
    return {by_scope[scope] for (scope,) in rows}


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
