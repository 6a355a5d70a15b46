"""Hosts' credentials, which open the operators' pages and nothing on the bus."""

import hashlib

from emlin.eventlog.players import new_password
from emlin.eventlog.store import EventLog

HOST_SCHEME = "emlin-host"


def hash_of(password: str) -> str:
    """Hash a password. Its 160 random bits need no stretching."""
    return hashlib.sha256(password.encode()).hexdigest()


async def hosts(log: EventLog) -> list[str]:
    return [row[0] for row in await log.database.fetch("SELECT host FROM hosts ORDER BY host")]


async def add_host(log: EventLog, host: str) -> str | None:
    """Add a host and return its credential, or None if the id is taken."""
    return await _issue(log, host, "INSERT INTO hosts VALUES ($1, $2) ON CONFLICT DO NOTHING RETURNING true")


async def rotate_host(log: EventLog, host: str) -> str | None:
    """Replace a host's credential and return the new one, or None if there is no such host."""
    return await _issue(log, host, "UPDATE hosts SET password_hash = $2 WHERE host = $1 RETURNING true")


async def remove_host(log: EventLog, host: str) -> bool:
    return bool(await log.database.fetchval("DELETE FROM hosts WHERE host = $1 RETURNING true", host))


async def _issue(log: EventLog, host: str, statement: str) -> str | None:
    password = new_password()
    is_stored = await log.database.fetchval(statement, host, hash_of(password))
    return f"{HOST_SCHEME}://{host}:{password}@web" if is_stored else None
