"""Numbered migrations, applied once each and in order."""

from importlib.resources import files

import asyncpg

from emlin.errors import NewerRelease

_MIGRATION_LOCK = 7301002


def migrations() -> dict[int, str]:
    scripts = files("emlin.eventlog").joinpath("migrations").iterdir()
    return {int(script.name[:4]): script.read_text("utf-8") for script in scripts if script.name.endswith(".sql")}


async def migrate(connection: "asyncpg.Connection[asyncpg.Record]") -> None:
    """Bring the database up to date, all or nothing. Any number of services may call this at once."""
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
