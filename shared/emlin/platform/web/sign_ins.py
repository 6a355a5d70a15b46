"""Signs browsers in and out. Postgres holds every sign-in, so any replica can answer any request.

Acting for a player takes their own password. It is stored under a key that only the cookie gives, so neither the
cookie nor the database alone reveals it.
"""

import hashlib
import re
import secrets
from dataclasses import dataclass, field
from datetime import timedelta
from functools import partial
from typing import Literal

import bcrypt

from emlin.errors import BadInput
from emlin.eventlog.hosts import HOST_SCHEME, hash_of
from emlin.eventlog.store import EventLog
from emlin.platform.web.limits import Worker

Role = Literal["player", "host"]

LIFETIMES: dict[Role, timedelta] = {"player": timedelta(days=30), "host": timedelta(hours=12)}
BROWSERS_MAX = 20  # For one credential; the oldest is signed out.

_HASH: dict[Role, str] = {
    "player": "SELECT password_hash FROM credentials WHERE player = {}",
    "host": "SELECT password_hash FROM hosts WHERE host = {}",
}
# The address is not kept: this service connects only to its own NATS.
_CREDENTIAL = re.compile(r"([a-z-]+)://([a-z0-9_-]{1,32}):([A-Za-z0-9]{1,72})@\S+")


@dataclass(frozen=True)
class SignedIn:
    role: Role
    name: str
    password: str = field(repr=False)
    token: str = field(repr=False)

    @property
    def form_token(self) -> str:
        """Return the token that a form must send back. Only a page of this site can know it."""
        return _derived(self.token, "form", 16).hex()


async def sign_in(log: EventLog, credential: str, worker: Worker) -> SignedIn:
    """Check a pasted credential, and record a new sign-in. Raises BadInput."""
    if not (found := _CREDENTIAL.fullmatch(credential.strip())):
        raise BadInput(
            f"That is not a credential. Paste the whole line: nats://PLAYER:PASSWORD@HOST:PORT for a player,"
            f" or {HOST_SCHEME}://NAME:PASSWORD@web for a host."
        )
    scheme, name, password = found.groups()
    role: Role = "host" if scheme == HOST_SCHEME else "player"
    stored = await log.database.fetchval(_HASH[role].format("$1"), name)
    if not (stored and await worker(partial(_is_right, role, password, stored))):
        raise BadInput(f"That credential is wrong, or has been replaced. `emlin {role} rotate` prints a new one.")
    token = secrets.token_urlsafe(32)
    await log.database.execute(
        "WITH ended AS (DELETE FROM sign_ins WHERE expires < now() OR token_hash IN ("
        "  SELECT token_hash FROM sign_ins WHERE role = $2 AND name = $3 ORDER BY expires DESC OFFSET $7))"
        " INSERT INTO sign_ins VALUES ($1, $2, $3, $4, $5, now() + $6)",
        *(_row_key(token), role, name, stored, _sealed(password.encode(), token), LIFETIMES[role], BROWSERS_MAX - 1),
    )
    return SignedIn(role, name, password, token)


async def signed_in(log: EventLog, role: Role, token: str | None) -> SignedIn | None:
    """Find the sign-in that a cookie's token names. It ends when the credential is rotated or revoked."""
    row = token and await log.database.fetchrow(
        "SELECT name, sealed FROM sign_ins WHERE token_hash = $1 AND role = $2 AND expires > now()"
        f" AND password_hash = ({_HASH[role].format('sign_ins.name')})",
        *(_row_key(token), role),
    )
    return SignedIn(role, row["name"], _sealed(row["sealed"], token).decode(), token) if token and row else None


async def sign_out(log: EventLog, visitor: SignedIn) -> None:
    await log.database.execute("DELETE FROM sign_ins WHERE token_hash = $1", _row_key(visitor.token))


def _is_right(role: Role, password: str, stored: str) -> bool:
    if role == "host":
        return secrets.compare_digest(hash_of(password), stored)
    return bcrypt.checkpw(password.encode(), stored.encode())


def _derived(token: str, purpose: str, length: int) -> bytes:
    return hashlib.shake_256(f"{purpose}\n{token}".encode()).digest(length)


def _row_key(token: str) -> bytes:
    return _derived(token, "row", 32)


def _sealed(secret: bytes, token: str) -> bytes:
    """Encrypt or decrypt a secret. Each token seals one secret, so the pad is used once."""
    return bytes(byte ^ pad for byte, pad in zip(secret, _derived(token, "seal", len(secret)), strict=True))
