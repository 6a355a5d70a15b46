"""Connecting to NATS."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import nats.errors
from nats.aio.client import DEFAULT_INBOX_PREFIX, Client

from emlin.addresses import without_password
from emlin.errors import Unreachable

NATS_TROUBLE = (nats.errors.Error, TimeoutError)


@asynccontextmanager
async def connect(
    url: str, *, inbox_prefix: str | bytes = DEFAULT_INBOX_PREFIX, client: Client | None = None, patience: int = 2
) -> AsyncIterator[Client]:
    """Raises Unreachable after `patience` failed attempts. Once connected, it reconnects for as long as it takes."""
    client = client or Client()
    errors: list[Exception] = []

    async def remember(error: Exception) -> None:
        errors[:] = [error]

    try:
        await client.connect(
            url,
            inbox_prefix=inbox_prefix,
            error_cb=remember,
            max_reconnect_attempts=patience,
            reconnect_time_wait=0.25,  # type: ignore[arg-type]
            ping_interval=5,
        )
    except (OSError, nats.errors.Error) as error:
        cause = errors[0] if errors else error
        if "authorization" in str(cause).lower():
            raise Unreachable(f"NATS at {without_password(url)} refuses this user or password") from None
        raise Unreachable(
            f"cannot reach NATS at {without_password(url)} ({cause or type(cause).__name__});"
            " start the server or correct the address"
        ) from None
    client.options["max_reconnect_attempts"] = -1
    try:
        yield client
    finally:
        with suppress(OSError, *NATS_TROUBLE):
            await asyncio.wait_for(client.close(), 2)
