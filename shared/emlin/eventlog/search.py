"""Finding the events that match an operator's filter."""

from datetime import datetime
from typing import NamedTuple

from emlin.eventlog.record import Record
from emlin.eventlog.store import EventLog


class Filter(NamedTuple):
    arena: str | None = None
    stream: str | None = None
    types: list[str] | None = None
    player: str | None = None
    origin: int | None = None
    since: datetime | None = None


_MATCHES = """
    SELECT * FROM events
    WHERE ($1::text IS NULL OR split_part(scope, '/', 2) = $1)
      AND ($2::text IS NULL OR stream = $2 OR starts_with(stream, $2 || '/'))
      AND ($3::text[] IS NULL OR type = ANY($3))
      AND ($4::text IS NULL OR without_nul(data) ->> 'player' = $4)
      AND ($5::bigint IS NULL OR origin = $5) AND position >= coalesce($5, 0)
      AND ($6::timestamptz IS NULL OR at >= $6)
"""


async def last_matches(log: EventLog, wanted: Filter, until: int, count: int) -> list[Record]:
    query = _MATCHES + "AND position <= $7 ORDER BY position DESC LIMIT $8"
    return (await log.select(query, *wanted, until, count))[::-1]


async def matches_between(log: EventLog, wanted: Filter, after: int, until: int) -> list[Record]:
    query = _MATCHES + "AND position > $7 AND position <= $8 ORDER BY position"
    return await log.select(query, *wanted, after, until)
