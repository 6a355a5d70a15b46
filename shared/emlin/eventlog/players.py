"""Players and their credentials."""

import asyncio
import secrets
from collections.abc import Callable
from typing import NoReturn

import bcrypt

from emlin.contracts.directory import DIRECTORY, CredentialIssued, CredentialRevoked, PlayerAdded
from emlin.eventlog.store import EventLog

WATCH_SECONDS = 0.2


def new_password() -> str:
    return secrets.token_hex(20)


async def players(log: EventLog) -> dict[str, str]:
    """Return each player's display name, by id."""
    events = await log.read_stream(DIRECTORY, "players")
    return {event.player: event.name for event in events if isinstance(event, PlayerAdded)}


async def revoked_players(log: EventLog) -> set[str]:
    """Return the players whose credential was revoked, and who have been given none since."""
    events = await log.read_stream(DIRECTORY, "players")
    latest = {event.player: event for event in events if isinstance(event, CredentialIssued | CredentialRevoked)}
    return {player for player, event in latest.items() if isinstance(event, CredentialRevoked)}


async def add_player(log: EventLog, player: PlayerAdded) -> str | None:
    """Add a player and return their password, or None if the id is taken."""
    async with log.transaction() as within:
        if not (await within.append(DIRECTORY, player)).is_new:
            return None
        return await _store_password(within, player.player)


async def replace_password(log: EventLog, player: str) -> str:
    async with log.transaction() as within:
        await within.append(DIRECTORY, CredentialIssued(player=player))
        return await _store_password(within, player)


async def revoke_password(log: EventLog, revoked: CredentialRevoked) -> None:
    async with log.transaction() as within:
        await within.append(DIRECTORY, revoked)
        await within.database.execute("DELETE FROM credentials WHERE player = $1", revoked.player)


async def watch_passwords(log: EventLog, on_change: Callable[[dict[str, str]], None]) -> NoReturn:
    """Call `on_change` with the hashes, now and at each change. It polls, since the bus may be waiting for them."""
    known = None
    while True:
        if (hashes := await password_hashes(log)) != known:
            on_change(known := hashes)
        await asyncio.sleep(WATCH_SECONDS)


async def password_hashes(log: EventLog) -> dict[str, str]:
    return {row[0]: row[1] for row in await log.database.fetch("SELECT player, password_hash FROM credentials")}


async def _store_password(log: EventLog, player: str) -> str:
    password = new_password()
    # 160 random bits need no stretching, and NATS pays the cost at every connection.
    hashed = bcrypt.hashpw(password.encode(), bcrypt.gensalt(rounds=4, prefix=b"2a")).decode()
    await log.database.execute(
        "INSERT INTO credentials VALUES ($1, $2) ON CONFLICT (player) DO UPDATE SET password_hash = $2", player, hashed
    )
    return password
