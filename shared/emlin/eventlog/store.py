"""Appending to the log and reading it."""

from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from datetime import datetime
from itertools import starmap
from operator import attrgetter
from typing import NamedTuple

import asyncpg

from emlin.contracts.base import Event, Scope
from emlin.errors import Unreachable
from emlin.eventlog.connection import Database, connect
from emlin.eventlog.fold import Head
from emlin.eventlog.group_commit import GroupCommitter, send_appends
from emlin.eventlog.record import START, Record, cursor_at, decode_event
from emlin.eventlog.schema import migrate
from emlin.platform.addresses import without_password

EVENT_BYTES_MAX = 512_000  # Half of what NATS carries: an event that the relay could not publish would block it.
APPENDED_CHANNEL = "emlin_events"
_CALL_BYTES = 400  # Roughly what a call of append_events takes, but for its bodies.

_IDLE_MIGRATION = {"idle_in_transaction_session_timeout": "3s"}  # Every other service's start waits for it.

# With a plain equality the planner may walk the whole log by position, in search of a quiet scope's few events.
_IN_SCOPE = "scope BETWEEN $1 AND $1"
_NEWEST_FIRST = "ORDER BY scope DESC, position DESC"

# What an operation raises while Postgres is down, starting up, failing over, being restored, full or out of reach.
# Other kinds of OSError come from files and the like, and waiting for a server would not mend them.
POSTGRES_ERRORS = (
    ConnectionError,
    TimeoutError,
    asyncpg.PostgresConnectionError,
    asyncpg.OperatorInterventionError,
    asyncpg.InsufficientResourcesError,
    asyncpg.IdleInTransactionSessionTimeoutError,
    asyncpg.InvalidCatalogNameError,
    asyncpg.ObjectNotInPrerequisiteStateError,
    asyncpg.ReadOnlySQLTransactionError,
    asyncpg.TransactionRollbackError,
    asyncpg.InterfaceError,
    asyncpg.InternalClientError,
)


class CheckpointMoved(Exception):
    """Another replica has handled these events first."""


class VersionConflict(Exception):
    """The stream is not at the version that its writer expected, so nothing was appended."""


class BusDiverged(Exception):
    """The bus, or a service's memory, has an event that the log does not hold."""


class Caused(NamedTuple):
    """An event to append, with the one that it answers."""

    event: Event
    cause: Record | None = None


class Progress(NamedTuple):
    """A reader's step from its stored checkpoint to the last event that it has handled."""

    reader: str
    stored: int
    handled: Record


class Placed(NamedTuple):
    """Where the log has put an event."""

    position: int
    at: datetime
    hash: bytes
    is_new: bool  # If not, its key was taken, and the rest describes the event that took it.

    @property
    def cursor(self) -> str:
        return cursor_at(self.position, self.hash)


class EventLog:
    def __init__(self, database: Database, committer: GroupCommitter | None = None) -> None:
        self.database = database
        self._committer = committer

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator["EventLog"]:
        """Give a log whose calls make one transaction.

        Append last within it: from its first append until it commits, it holds up every other writer. For that reason
        Postgres ends it if it is left idle for 3 seconds after an append.
        """
        assert isinstance(self.database, asyncpg.Pool), "transactions do not nest"
        async with self.database.acquire() as connection, connection.transaction():
            yield EventLog(connection)

    async def append(
        self, scope: Scope, event: Event, cause: Record | None = None, *, given: Record | None = None
    ) -> Placed:
        """Append one event. Raises BusDiverged if a restore has taken `given`, by default the cause, from the log."""
        (placed,) = await self._append(scope, [Caused(event, cause)], given or cause)
        return placed

    async def append_all(self, scope: Scope, batch: Sequence[Caused], progress: Progress | None = None) -> list[Placed]:
        """Commit the events and the progress together. Raises CheckpointMoved, BusDiverged or ValueError."""
        if progress:
            return await self._append(scope, batch, progress.handled, progress.reader, progress.stored)
        return await self._append(scope, batch, batch[-1].cause if batch else None)

    async def append_expecting(
        self, scope: Scope, stream: str, version: int, events: Sequence[Event], given: Record | Head | None = None
    ) -> list[Placed]:
        """Append all the events if `stream` is still at `version`, which is 0 for an empty one.

        The events may belong to any streams of the scope. Raises VersionConflict, or BusDiverged as `append` does.
        """
        placed = await self._append(scope, [Caused(event) for event in events], given, expected=(stream, version))
        if placed and placed[0].position is None:
            raise VersionConflict(f"{stream} in {scope} is no longer at version {version}")
        return placed

    async def _append(
        self,
        scope: Scope,
        batch: Sequence[Caused],
        given: Record | Head | None,
        reader: str | None = None,
        stored: int = 0,
        expected: tuple[str, int] | tuple[None, None] = (None, None),
    ) -> list[Placed]:
        events = [each.event for each in batch]
        bodies = [_encode(event) for event in events]
        arguments = (
            str(scope),
            [event.stream for event in events],
            [type(event).__name__ for event in events],
            [event.schema_version for event in events],
            [event.audience for event in events],
            [event.key for event in events],
            [each.cause and each.cause.position for each in batch],
            [each.cause and each.cause.origin for each in batch],
            bodies,
            reader,
            stored,
            given and given.position,
            given and given.hash,
            *expected,
        )
        try:
            # A checkpoint is locked before the log is, so two in one transaction could deadlock with a replica.
            if self._committer and not reader:
                rows = await self._committer.call(arguments, len(bodies), _CALL_BYTES + sum(map(len, bodies)))
            else:
                rows = await send_appends(self.database, [arguments])
        except asyncpg.PostgresError as error:
            if kind := {"EM001": CheckpointMoved, "EM002": BusDiverged}.get(error.sqlstate or ""):
                raise kind(str(error)) from None
            raise
        return [Placed(*row) for row in rows]

    async def checkpoint(self, reader: str, scope: Scope) -> int:
        """Return how far a reader has handled a scope, starting a new reader at 0."""
        position: int = await self.database.fetchval(
            "INSERT INTO checkpoints AS c VALUES ($1, $2, 0)"
            " ON CONFLICT (reader, scope) DO UPDATE SET position = c.position RETURNING position",
            reader,
            str(scope),
        )
        return position

    async def select(self, query: str, *arguments: object) -> list[Record]:
        """Run a query that gives whole rows of `events`."""
        return list(map(Record._make, await self.database.fetch(query, *arguments)))

    async def first(self, clauses: str, *arguments: object) -> Record | None:
        """Return the first event that these WHERE and ORDER BY clauses give, if any."""
        row = await self.database.fetchrow(f"SELECT * FROM events {clauses} LIMIT 1", *arguments)
        return Record(*row) if row else None

    async def at(self, position: int) -> Record | None:
        return await self.first("WHERE position = $1", position)

    async def holds(self, event: Record | Head) -> bool:
        """Say whether an event that was read earlier is still in the log. A restore may have taken it."""
        query = "SELECT true FROM events WHERE position = $1 AND hash = $2"
        return bool(await self.database.fetchval(query, event.position, event.hash))

    async def last_in(self, scope: Scope, stream: str) -> Record | None:
        return await self.first("WHERE scope = $1 AND stream = $2 ORDER BY version DESC", str(scope), stream)

    async def head_cursor(self, scope: Scope, audiences: Sequence[str]) -> str:
        head = await self.first(f"WHERE {_IN_SCOPE} AND audience = ANY($2) {_NEWEST_FIRST}", str(scope), audiences)
        return head.cursor if head else START

    async def head_position(self, scope: Scope) -> int:
        head = await self.first(f"WHERE {_IN_SCOPE} {_NEWEST_FIRST}", str(scope))
        return head.position if head else 0

    async def read_streams(
        self, scope: Scope, first_versions: Mapping[str, int], audiences: Sequence[str] | None = None
    ) -> list[Record]:
        """Read several streams in one query, each from its own version on, merged in the log's order."""
        records = await self.select(
            "SELECT e.* FROM unnest($2::text[], $3::integer[]) AS wanted (stream, version), LATERAL ("
            "  SELECT * FROM events WHERE scope = $1 AND stream = wanted.stream AND version >= wanted.version"
            "  ORDER BY version) e"
            " WHERE $4::text[] IS NULL OR e.audience = ANY($4)",
            str(scope),
            list(first_versions),
            list(first_versions.values()),
            audiences,
        )
        return sorted(records, key=attrgetter("position"))  # Postgres would not see the sorted runs.

    async def read_stream(self, scope: Scope, stream: str) -> list[Event]:
        query = "SELECT position, type, schema, data FROM events WHERE scope = $1 AND stream = $2 ORDER BY version"
        return list(starmap(decode_event, await self.database.fetch(query, str(scope), stream)))

    async def read_after(
        self, scope: Scope, position: int, audiences: Sequence[str] | None = None, limit: int = 200
    ) -> list[Record]:
        return await self.select(
            "SELECT * FROM events WHERE (scope, position) > ($1, $2) AND scope <= $1"
            " AND ($3::text[] IS NULL OR audience = ANY($3)) ORDER BY scope, position LIMIT $4",
            str(scope),
            position,
            audiences,
            limit,
        )

    async def count_after(self, scope: Scope, position: int) -> int:
        query = "SELECT count(*) FROM events WHERE scope = $1 AND position > $2"
        count: int = await self.database.fetchval(query, str(scope), position)
        return count

    async def last_position(self) -> int:
        position: int = await self.database.fetchval("SELECT coalesce(max(position), 0) FROM events")
        return position

    async def position_of(self, cursor: str) -> int | None:
        """Return a cursor's position, or None if it is from another installation or from before a restore."""
        if cursor == START:
            return 0
        record = await self.at(_position_in(cursor))
        return record.position if record and record.cursor == cursor else None

    async def cursor_beyond(self, cursor: str) -> str | None:
        """Return the cursor of the whole log's last event, or None if the given one is stale."""
        rows = await self.database.fetch(
            "SELECT position, hash FROM events WHERE position IN ($1, (SELECT max(position) FROM events))"
            " ORDER BY position",
            _position_in(cursor),
        )
        cursors = [START, *(cursor_at(*row) for row in rows)]
        return cursors[-1] if cursor in cursors else None


@asynccontextmanager
async def open_log(url: str, connections: int = 4) -> AsyncIterator[EventLog]:
    """Connect, and bring the database up to date. Raises Unreachable, or BadInput if the database is unfit."""
    try:
        connection = await connect(url, _IDLE_MIGRATION, command_timeout=None, check_pooler=True)
    except asyncpg.TargetServerAttributeNotMatched:
        raise Unreachable(f"Postgres at {without_password(url)} takes no writes; name the primary") from None
    except (*POSTGRES_ERRORS, asyncpg.PostgresError, ValueError) as error:
        where, why = without_password(url), str(error) or type(error).__name__
        raise Unreachable(f"cannot reach Postgres at {where} ({why}); start it or correct the address") from None
    try:
        await migrate(connection)
    finally:
        await connection.close()
    # The default reset would undo the connection's settings, and add a round trip to every query.
    # With a minimum size, the pool would print tracebacks for as long as Postgres is away.
    pool = await asyncpg.create_pool(
        min_size=0, max_size=connections, connect=lambda *_, **__: connect(url), reset=_skip_reset
    )
    committer = GroupCommitter(url)
    try:
        yield EventLog(pool, committer)
    finally:
        committer.close()
        pool.terminate()


async def _skip_reset(connection: object) -> None:
    pass


def _position_in(cursor: str) -> int:
    return int(cursor.partition("-")[0])


def _encode(event: Event) -> str:
    body = event.model_dump_json()
    if len(body) > EVENT_BYTES_MAX // 4 and len(body.encode()) > EVENT_BYTES_MAX:
        raise ValueError(
            f"a {type(event).__name__} of {len(body.encode())} bytes is over the limit of {EVENT_BYTES_MAX}"
        )
    return body
