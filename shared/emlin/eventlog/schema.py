"""Numbered migrations, applied once each and in order."""

from importlib.resources import files

import asyncpg

from emlin.errors import BadInput, NewerRelease
from emlin.eventlog import POSTGRES_MAJOR_MIN

_MIGRATION_LOCK = 7301002
_ENCODINGS = ("UTF8", "SQL_ASCII")  # The second keeps bytes as they come. Any other refuses some players' text.


def migrations() -> dict[int, str]:
    scripts = files("emlin.eventlog").joinpath("migrations").iterdir()
    return {int(script.name[:4]): script.read_text("utf-8") for script in scripts if script.name.endswith(".sql")}


async def migrate(connection: "asyncpg.Connection[asyncpg.Record]") -> None:
    """Bring the database up to date, all or nothing. Any number of services may call this at once."""
    if (major := connection.get_server_version().major) < POSTGRES_MAJOR_MIN:
        raise BadInput(f"this is Postgres {major}, and emlin needs {POSTGRES_MAJOR_MIN} or later")
    if (encoding := connection.get_settings().server_encoding) not in _ENCODINGS:
        raise BadInput(f"the database's encoding is {encoding}; make one with ENCODING 'UTF8' TEMPLATE template0")
    try:
        await _apply_missing(connection)
    except (asyncpg.SyntaxOrAccessError, asyncpg.InvalidSchemaNameError) as error:
        raise BadInput(f"cannot make emlin's tables ({error}); give its role an empty database that it owns") from None


async def _apply_missing(connection: "asyncpg.Connection[asyncpg.Record]") -> None:
    known = migrations()
    async with connection.transaction():
        await connection.execute("SELECT pg_advisory_xact_lock($1)", _MIGRATION_LOCK)
        await connection.execute("CREATE TABLE IF NOT EXISTS migrations (number integer PRIMARY KEY)")
        applied = await connection.fetchval("SELECT coalesce(max(number), 0) FROM migrations")
        if applied > max(known):
            raise NewerRelease(f"the database is at migration {applied}, but this emlin knows {max(known)}; upgrade it")
        for number in range(applied + 1, max(known) + 1):
            await connection.execute(known[number])
            await connection.execute("INSERT INTO migrations VALUES ($1)", number)
