"""Events that the log once held and has lost, by a failover to a standby that was behind or by a restore."""

from collections.abc import AsyncIterator
from datetime import UTC, datetime

from emlin.eventlog.alerts import raise_alert
from emlin.eventlog.record import Record
from emlin.eventlog.store import EventLog

PAGE = 200

_KNOWN = """
    SELECT hash FROM events WHERE position = ANY($1) UNION ALL SELECT hash FROM lost_events WHERE position = ANY($1)
"""
_SAVE = f"""
    INSERT INTO lost_events VALUES ({", ".join(f"${number + 1}" for number in range(len(Record._fields)))})
    ON CONFLICT DO NOTHING
"""


async def save_lost_events(log: EventLog, newest_first: AsyncIterator[list[Record]]) -> int:
    """Save the events of a copy of the log that the log lacks, alert the host, and return how many were saved.

    Call it in a transaction. It stops once it meets an event that is in the log or saved, as all earlier ones then are.
    """
    positions: list[int] = []
    async for batch in newest_first:
        known = {row[0] for row in await log.database.fetch(_KNOWN, [record.position for record in batch])}
        lost = [record for record in batch if record.hash not in known]
        await log.database.executemany(_SAVE, lost)
        positions += [record.position for record in lost]
        if len(lost) < len(batch):
            break
    if positions:
        first, last = min(positions), max(positions)
        await raise_alert(
            log,
            f"lost events {first} to {last}",
            f"Postgres has gone back, by a failover or a restore, and has lost at least the acknowledged events"
            f" {first} to {last}; `emlin log lost` prints the copies that NATS held",
        )
    return len(positions)


async def read_lost_events(log: EventLog) -> AsyncIterator[Record]:
    """Yield every saved event: those of the earliest loss first, and in the order that the log had."""
    last = (datetime.min.replace(tzinfo=UTC), 0)
    query = "SELECT * FROM lost_events WHERE (saved_at, position) > ($1, $2) ORDER BY saved_at, position LIMIT $3"
    while rows := await log.database.fetch(query, *last, PAGE):
        for *fields, _ in rows:
            yield Record(*fields)
        last = rows[-1]["saved_at"], rows[-1]["position"]
