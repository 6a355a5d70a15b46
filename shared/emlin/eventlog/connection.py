"""Connecting to Postgres, whatever the defaults of the server, the database or the role."""

from collections.abc import Mapping
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

import asyncpg
from asyncpg.connect_utils import SessionAttribute

from emlin.addresses import login_in

if TYPE_CHECKING:
    Connection = asyncpg.Connection[asyncpg.Record]

_SETTINGS = {
    "default_transaction_isolation": "read committed",  # Whoever has waited for a lock must see what it guarded.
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
    """To the first of the address's servers that takes writes."""
    user, password = login_in(url)
    # asyncpg would end the password at its first @, and look the rest up as a host.
    login = urlsplit(url).netloc.rpartition("@")[0]
    connection = await asyncpg.connect(
        url.replace(f"//{login}@", "//", 1),
        user=user or None,
        password=password or None,
        timeout=10,
        command_timeout=command_timeout,
        target_session_attrs=SessionAttribute.read_write,
    )
    wanted = _SETTINGS | dict(settings)
    try:
        await connection.execute(_SET, list(wanted), list(wanted.values()), timeout=10)
    except BaseException:
        connection.terminate()
        raise
    return connection
