"""Moving a whole log out of Postgres and into it, in constant memory."""

from collections.abc import AsyncIterator, Iterable
from typing import BinaryIO

from emlin.contracts.base import audiences_of
from emlin.errors import BadInput
from emlin.eventlog.archive import ArchiveReader, ArchiveWriter, Checkpoint
from emlin.eventlog.blobs import get_blob, put_blob
from emlin.eventlog.directory import listed_in
from emlin.eventlog.record import Record
from emlin.eventlog.store import APPENDED_CHANNEL, EventLog
from emlin.platform.plugins import parts

PAGE = 200


async def scan(log: EventLog, after: int = 0, until: int | None = None) -> AsyncIterator[Record]:
    """Yield every event in a range of positions, whatever its scope."""
    until = await log.last_position() if until is None else until
    for start in range(after, until, PAGE):
        query = "SELECT * FROM events WHERE position > $1 AND position <= $2 ORDER BY position"
        for record in await log.select(query, start, min(start + PAGE, until)):
            yield record


async def export_log(log: EventLog, file: BinaryIO, *, public: bool) -> int:
    """Write the log to a file, and return the number of events."""
    # Events never change, so only the head and the checkpoints need to be read at one moment.
    rows = await log.database.fetch(
        "SELECT head, reader, scope, position FROM (SELECT coalesce(max(position), 0) AS head FROM events) log"
        " LEFT JOIN checkpoints ON position > 0 AND NOT starts_with(reader, 'projection:')"
        ' ORDER BY reader COLLATE "C", scope COLLATE "C"'
    )
    archive = ArchiveWriter(file, public=public)
    written: set[str] = set()
    async for record in scan(log, until=rows[0]["head"]):
        if not public or record.audience in audiences_of(None):
            for name in record.named_blobs:
                if name not in written:
                    archive.add_blob(name, await get_blob(log, name))
                    written.add(name)
            archive.add(record)
    for _, *checkpoint in rows:
        if not public and checkpoint[0]:
            archive.add(Checkpoint(*checkpoint))
    return archive.finish()


async def import_log(log: EventLog, archive: ArchiveReader) -> int:
    """Load an export into an empty log, all or nothing, and return the number of events.

    The scopes that plug-ins declare as `paused_on_import` start paused.
    """
    if archive.public:
        raise BadInput("a public export lacks the private events and the checkpoints, so it cannot be imported")
    async with log.transaction() as within:
        database = within.database
        await database.execute("LOCK TABLE events IN EXCLUSIVE MODE")
        if count := await within.last_position():
            raise BadInput(f"this installation already holds {count} events; import into an empty one")
        await database.execute("SET LOCAL emlin.importing = on")  # For plug-ins' triggers on `events`.
        await database.copy_records_to_table("events", records=_readable(archive), timeout=86_400)
        for content in archive.blobs.values():
            await put_blob(within, content)
        await database.execute("DELETE FROM checkpoints WHERE NOT starts_with(reader, 'projection:')")
        await database.executemany("INSERT INTO checkpoints VALUES ($1, $2, $3)", archive.checkpoints)
        for listing in parts("paused_on_import"):
            await database.execute(
                "INSERT INTO imported_arenas SELECT unnest($1::text[]),"
                " (SELECT at FROM events ORDER BY position DESC LIMIT 1)",
                [str(listing.scope_of(listed)) for listed in (await listed_in(within, listing)).values()],
            )
        await database.execute(f"ANALYZE events; NOTIFY {APPENDED_CHANNEL}", timeout=86_400)
        return await within.last_position()


def _readable(records: Iterable[Record]) -> Iterable[Record]:
    for record in records:
        record.event()  # An event that this release cannot read would stop its services later.
        yield record
