"""Numbered migrations, applied once each and in order: the platform's, and then each plug-in's own."""

from importlib.resources import files

import asyncpg

from emlin.errors import BadInput, NewerRelease
from emlin.eventlog import POSTGRES_MAJOR_MIN
from emlin.eventlog.connection import Connection
from emlin.platform.plugins import plugins

_MIGRATION_LOCK = 7301002
_ENCODINGS = ("UTF8", "SQL_ASCII")  # The second keeps bytes as they come. Any other refuses some players' text.


def migrations(package: str = "emlin.eventlog") -> dict[int, str]:
    """Read the scripts in a package's `migrations` folder, in order, by the numbers that their names begin with."""
    try:
        scripts = [script for script in files(package).joinpath("migrations").iterdir() if script.name.endswith(".sql")]
        numbered = {int(script.name[:4]): script.read_text("utf-8") for script in scripts}
    except (ImportError, OSError, ValueError) as error:
        raise BadInput(f"cannot read {package}'s migrations/NNNN_name.sql ({error}); mend or uninstall it") from None
    if len(numbered) < len(scripts):
        raise BadInput(f"two migrations of {package} have the same number; mend or uninstall it")
    return dict(sorted(numbered.items()))


async def migrate(connection: Connection) -> None:
    """Bring the database up to date, all or nothing. Any number of services may call this at once."""
    if (major := connection.get_server_version().major) < POSTGRES_MAJOR_MIN:
        raise BadInput(f"this is Postgres {major}, and emlin needs {POSTGRES_MAJOR_MIN} or later")
    if (encoding := connection.get_settings().server_encoding) not in _ENCODINGS:
        raise BadInput(f"the database's encoding is {encoding}; make one with ENCODING 'UTF8' TEMPLATE template0")
    async with connection.transaction():
        await connection.execute("SELECT pg_advisory_xact_lock($1)", _MIGRATION_LOCK)
        try:
            await _migrate_platform(connection)
        except (asyncpg.SyntaxOrAccessError, asyncpg.InvalidSchemaNameError) as error:
            advice = "give its role an empty database that it owns"
            raise BadInput(f"cannot make emlin's tables ({error}); {advice}") from None
        for name, plugin in plugins():
            if plugin.migrations:
                await _migrate_plugin(connection, name, plugin.migrations)


async def _migrate_platform(connection: Connection) -> None:
    await connection.execute("CREATE TABLE IF NOT EXISTS migrations (number integer PRIMARY KEY)")
    applied = await connection.fetchval("SELECT coalesce(max(number), 0) FROM migrations")
    for number, script in _missing(migrations(), applied, "this emlin"):
        await connection.execute(script)
        await connection.execute("INSERT INTO migrations VALUES ($1)", number)


async def _migrate_plugin(connection: Connection, name: str, package: str) -> None:
    query = "SELECT coalesce(max(number), 0) FROM plugin_migrations WHERE plugin = $1"
    for number, script in _missing(migrations(package), await connection.fetchval(query, name), f"the plug-in {name}"):
        try:
            await connection.execute(script)
        except (asyncpg.SyntaxOrAccessError, asyncpg.DataError, asyncpg.IntegrityConstraintViolationError) as error:
            raise BadInput(f"migration {number} of the plug-in {name} fails ({error}); mend or uninstall it") from None
        await connection.execute("INSERT INTO plugin_migrations VALUES ($1, $2)", name, number)


def _missing(known: dict[int, str], applied: int, owner: str) -> list[tuple[int, str]]:
    if applied > (last := max(known, default=0)):
        raise NewerRelease(f"the database is at migration {applied}, but {owner} knows {last}; upgrade it")
    return [(number, script) for number, script in known.items() if number > applied]
