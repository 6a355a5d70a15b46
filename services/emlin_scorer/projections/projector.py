"""Fills the tables. A game that has any new event is worked out again from its whole stream."""

import asyncio

from emlin.contracts.base import audiences_of
from emlin.contracts.patterns.arenas import arena_scope
from emlin.contracts.patterns.game import PastGameListed, PatternDealt
from emlin.eventlog.schema import migrations
from emlin.eventlog.store import EventLog
from emlin_scorer.hosting import arenas
from emlin_scorer.projections.game_history import GameHistory, read_history
from emlin_scorer.projections.public import public_records, series_record
from emlin_scorer.projections.rows import Rows, rows_of, rows_of_listing

READER = "projection:games"
TABLES = (*Rows._fields, "careers")

_MIGRATION = 5
_THIRD_KEY = {"games": "phase", "results": "player", "puzzles": "line"}  # Each table's third column.
_CAREERS = """
    INSERT INTO careers
    SELECT arena, player, (array_agg(name ORDER BY game DESC))[1], count(*), sum(won::int), sum(dealt::int),
           sum(score), max(score), sum(entries), sum(standing), sum(diamonds), max(hardest)
    FROM results WHERE arena = $1 AND player = ANY($2) GROUP BY arena, player"""


async def arenas_behind(log: EventLog, arenas: list[str]) -> list[str]:
    """Return those of the arenas that have events which the tables have not taken in."""
    behind: list[str] = await log.database.fetchval(
        "SELECT ARRAY(SELECT arena FROM unnest($2::text[], $3::text[]) AS known (arena, name) WHERE"
        "  (SELECT position FROM checkpoints WHERE reader = $1 AND scope = name) IS DISTINCT FROM"
        "  (SELECT position FROM events WHERE scope BETWEEN name AND name ORDER BY scope DESC, position DESC LIMIT 1))",
        *(READER, arenas, [str(arena_scope(arena)) for arena in arenas]),
    )
    return behind


async def catch_up(log: EventLog, arena: str, earlier: GameHistory | None = None) -> GameHistory | None:
    """Bring an arena's rows up to date, unless another replica is doing so. Pass the result to the next call."""
    if not await arenas_behind(log, [arena]):
        return earlier
    async with log.transaction() as within:
        try_lock = "SELECT pg_try_advisory_xact_lock(hashtext($1), hashtext($2))"
        if await within.database.fetchval(try_lock, READER, arena):
            return await _project(within, arena, await within.checkpoint(READER, arena_scope(arena)), earlier)
    return earlier


async def rebuild(log: EventLog) -> None:
    """Make every projection anew. An arena is one transaction: readers see its old rows until the new are whole."""
    if await log.database.fetchval("SELECT bool_or(to_regclass(name) IS NULL) FROM unnest($1::text[]) name", TABLES):
        await log.database.execute(migrations()[_MIGRATION])
    for arena in await arenas(log):
        async with log.transaction() as within:
            await within.database.execute("SELECT pg_advisory_xact_lock(hashtext($1), hashtext($2))", READER, arena)
            for table in TABLES:
                await within.database.execute(f"DELETE FROM {table} WHERE arena = $1", arena)
            await within.checkpoint(READER, arena_scope(arena))
            await _project(within, arena, 0, None)


async def _project(log: EventLog, arena: str, stored: int, history: GameHistory | None) -> GameHistory | None:
    scope = arena_scope(arena)
    head = await log.head_position(scope)
    changed = await log.database.fetch(
        "SELECT stream FROM events WHERE scope = $1 AND position > $2 AND position <= $3 AND audience = ANY($4)"
        " AND stream ~ '^(game|past)/' GROUP BY stream ORDER BY max(position)",
        *(str(scope), stored, head, audiences_of(None)),
    )
    players: set[object] = set()
    for (stream,) in changed:
        kind, number = stream.partition("/")[0], int(stream.partition("/")[2])
        if kind == "past":
            rows = await _listing(log, arena, number, stream)
        else:
            earlier = history if history and history.game.number == number else None
            history = await read_history(log, arena, number, earlier)
            rows = await asyncio.to_thread(rows_of, history.game) if history else Rows()
        players |= await _store(log, arena, number, rows)
    if players:
        await log.database.execute("DELETE FROM careers WHERE arena = $1 AND player = ANY($2)", arena, players)
        await log.database.execute(_CAREERS, arena, players)
    await log.database.execute(
        "UPDATE checkpoints SET position = $3 WHERE reader = $1 AND scope = $2", READER, str(scope), head
    )
    return history


async def _listing(log: EventLog, arena: str, number: int, stream: str) -> Rows:
    (record,) = await public_records(log, arena, "stream = $3 ORDER BY version DESC LIMIT 1", stream)
    found = await series_record(log, arena, PatternDealt, number)
    listed, dealt = record.event(), found and found.event()
    assert isinstance(listed, PastGameListed)
    assert isinstance(dealt, PatternDealt)
    return await asyncio.to_thread(rows_of_listing, listed, dealt.deal)


async def _store(log: EventLog, arena: str, number: int, rows: Rows) -> set[object]:
    """Write those of a game's rows that differ, and return the players whose results have changed."""
    touched = {}
    for table, wanted in rows._asdict().items():
        where = f"{table} WHERE arena = $1 AND game = $2"
        old = {row[2]: tuple(row)[2:] for row in await log.database.fetch(f"SELECT * FROM {where}", arena, number)}
        new = {row[0]: row for row in wanted}
        touched[table] = keys = {key for key in old.keys() | new.keys() if old.get(key) != new.get(key)}
        if stale := keys & old.keys():
            await log.database.execute(f"DELETE FROM {where} AND {_THIRD_KEY[table]} = ANY($3)", arena, number, stale)
        if fresh := [(arena, number, *row) for key, row in new.items() if key in keys]:
            await log.database.copy_records_to_table(table, records=fresh)
    return touched["results"]
