"""Connecting to Postgres, whatever the defaults of the server, the database or the role."""

from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, TypeAlias, cast
from urllib.parse import urlsplit

import asyncpg

from emlin.errors import BadInput
from emlin.eventlog import tls
from emlin.platform.addresses import host_and_port, login_in, without_password

if TYPE_CHECKING:
    from asyncpg.connect_utils import SessionAttribute  # Not public, and only the stubs ask for it.

# In quotes, since only the stubs make these classes generic.
Connection: TypeAlias = "asyncpg.Connection[asyncpg.Record]"
Database: TypeAlias = "asyncpg.Pool[asyncpg.Record] | asyncpg.pool.PoolConnectionProxy[asyncpg.Record]"

CONNECT_SECONDS = 10
_STATEMENT_CACHE_SIZE = 100  # As asyncpg does. With none, statements have no names, which could clash behind a pooler.

_SETTINGS = {
    "default_transaction_isolation": "read committed",  # Whoever has waited for a lock must see what it guarded.
    # Until the log is first analysed, "the event before this one in its scope" would otherwise sort the whole scope.
    "enable_incremental_sort": "off",
    "jit": "off",  # Compiling takes far longer than any of our queries, and would be done under the lock.
    "idle_in_transaction_session_timeout": "20s",  # How long a stopped client may keep its locks.
    # The client limits its own waits, and an import or a migration may take hours.
    "lock_timeout": "0",
    "statement_timeout": "0",
    "transaction_timeout": "0",  # From Postgres 17.
}
# Not as startup parameters, which a pooler refuses or drops. What is acknowledged must be on the disk, and every
# value of synchronous_commit but "off" sees to that.
_SET = """
    SELECT set_config(name, value, false) FROM unnest($1::text[], $2::text[]) AS wanted (name, value)
    WHERE current_setting(name, true) IS NOT NULL
    UNION ALL SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'
"""


async def connect(
    url: str, settings: Mapping[str, str] = {}, command_timeout: float | None = 60, *, check_pooler: bool = False
) -> Connection:
    """Connect to the first of the address's servers that takes writes. Raises ConnectionError if none answers.

    With `check_pooler`, it raises BadInput if the address is that of a transaction pooler.
    """
    connection = await _reach_primary(url, command_timeout, keep_statements=not check_pooler)
    wanted = _SETTINGS | dict(settings)
    try:
        if check_pooler:  # First, or our settings would stay in a session that other clients are given.
            await _require_own_session(connection, url)
        await connection.execute(_SET, list(wanted), list(wanted.values()), timeout=CONNECT_SECONDS)
    except BaseException:
        connection.terminate()
        raise
    return connection


async def _require_own_session(connection: Connection, url: str) -> None:
    """Raise BadInput unless a connection keeps one server process to itself, as LISTEN, locks and settings need."""

    async def process_of(asking: Connection) -> object:
        return await asking.fetchval("SELECT pg_backend_pid()", timeout=CONNECT_SECONDS)

    ours = {await process_of(connection)}
    theirs: set[object] = set()
    if ours == {connection.get_server_pid()}:  # A pooler of any kind announces a number of its own.
        return
    other = await _reach_primary(url, CONNECT_SECONDS, keep_statements=False)
    try:
        # A transaction pooler gives each query the process that was last free, and then the two share one. Or it gives
        # the next in turn, and then two queries in a row get different ones.
        for asking, seen in [(connection, ours), (connection, ours), (other, theirs), (other, theirs)] * 2:
            seen.add(await process_of(asking))
    finally:
        other.terminate()
    if len(ours) > 1 or len(theirs) > 1 or ours == theirs:
        raise BadInput(
            f"{without_password(url)} is a transaction pooler, which would lose emlin's locks and notifications;"
            " name Postgres itself, or a pooler in session mode"
        )


async def _reach_primary(url: str, command_timeout: float | None, *, keep_statements: bool) -> Connection:
    """Try each server in turn. asyncpg would end a password at its first @, and spend all its time on a silent one."""
    user, password = login_in(url)

    async def reach(server: str) -> Connection:
        return await asyncpg.connect(
            urlsplit(url)._replace(netloc=server).geturl(),
            user=user or None,
            password=password or None,
            ssl=tls.system_context(url),
            timeout=CONNECT_SECONDS,
            command_timeout=command_timeout,
            statement_cache_size=_STATEMENT_CACHE_SIZE if keep_statements else 0,
            target_session_attrs=cast("SessionAttribute", "read-write"),
        )

    *others, last = host_and_port(url).split(",")
    for server in others:
        with suppress(OSError, asyncpg.CannotConnectNowError, asyncpg.TargetServerAttributeNotMatched):
            return await reach(server)
    try:
        return await reach(last)
    except OSError as error:  # An unknown name, a missing route and a failed handshake each have a type of their own.
        raise ConnectionError(tls.unreadable_file(url) or str(error) or type(error).__name__) from None
    except asyncpg.InternalServerError as error:  # On a full disk it says "could not write init file".
        raise ConnectionError(str(error)) from None
