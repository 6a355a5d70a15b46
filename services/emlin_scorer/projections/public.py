"""Reads an arena's public events. The projections read no others, so they cannot show a secret."""

from emlin.contracts.base import audiences_of
from emlin.contracts.patterns.arenas import arena_scope
from emlin.contracts.patterns.game import SERIES_STREAM, GameStarted, RulesAdopted
from emlin.contracts.patterns.rules import Rules
from emlin.eventlog.record import EventType, Record
from emlin.eventlog.store import EventLog


async def public_records(log: EventLog, arena: str, clauses: str, *arguments: object) -> list[Record]:
    """Read an arena's public events. `clauses` is a condition with any ORDER BY and LIMIT, and parameters from $3."""
    query = f"SELECT * FROM events WHERE scope = $1 AND audience = ANY($2) AND {clauses}"
    rows = await log.database.fetch(query, str(arena_scope(arena)), audiences_of(None), *arguments)
    return [Record(*row) for row in rows]


async def series_record(log: EventLog, arena: str, kind: EventType, number: int) -> Record | None:
    """Find one game's event of this type in the series' stream."""
    clauses = f"stream = '{SERIES_STREAM}' AND type = $3 AND data ->> 'game' = $4"
    found = await public_records(log, arena, clauses, kind.__name__, str(number))
    return found[-1] if found else None


async def present_game(log: EventLog, arena: str) -> int | None:
    clauses = f"stream = '{SERIES_STREAM}' AND type = $3 ORDER BY version DESC LIMIT 1"
    events = [record.event() for record in await public_records(log, arena, clauses, GameStarted.__name__)]
    return next((event.game for event in events if isinstance(event, GameStarted)), None)


async def next_rules(log: EventLog, arena: str) -> Rules:
    clauses = f"stream = '{SERIES_STREAM}' AND type = $3 AND data ->> 'game' IS NULL ORDER BY position DESC LIMIT 1"
    events = [record.event() for record in await public_records(log, arena, clauses, RulesAdopted.__name__)]
    return next((event.rules for event in events if isinstance(event, RulesAdopted)), Rules.standard())
