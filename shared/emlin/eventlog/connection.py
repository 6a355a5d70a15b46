"""Connecting to Postgres, whatever the defaults of the server, the database or the role."""

from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

import asyncpg
from asyncpg.connect_utils import SessionAttribute

from emlin.addresses import host_and_port, login_in

if TYPE_CHECKING:
    Connection = asyncpg.Connection[asyncpg.Record]

CONNECT_SECONDS = 10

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


async def connect(url: str, settings: Mapping[str, str] = {}, command_timeout: float | None = 60) -> "Connection":
    """Connect to the first of the address's servers that takes writes. Raises ConnectionError if none answers."""
    try:
        connection = await _reach_primary(url, command_timeout)
    except OSError as error:  # An unknown name, a missing route and a failed handshake each have a type of their own.
        raise ConnectionError(str(error) or type(error).__name__) from None
    wanted = _SETTINGS | dict(settings)
    try:
        await connection.execute(_SET, list(wanted), list(wanted.values()), timeout=CONNECT_SECONDS)
    except BaseException:
        connection.terminate()
        raise
    return connection


async def _reach_primary(url: str, command_timeout: float | None) -> "Connection":
    """asyncpg would end a password at its first @, and spend all its time on one silent server of several."""
    user, password = login_in(url)

    async def reach(server: str) -> "Connection":
        return await asyncpg.connect(
            urlsplit(url)._replace(netloc=server).geturl(),
            user=user or None,
            password=password or None,
            timeout=CONNECT_SECONDS,
            command_timeout=command_timeout,
            target_session_attrs=SessionAttribute.read_write,
        )

    *others, last = host_and_port(url).split(",")
    for server in others:
        with suppress(OSError, asyncpg.CannotConnectNowError, asyncpg.TargetServerAttributeNotMatched):
            return await reach(server)
    return await reach(last)
