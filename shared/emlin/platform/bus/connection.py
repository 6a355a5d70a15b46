"""Connecting to NATS."""

import asyncio
import logging
import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any
from urllib.parse import urlsplit

import nats.errors
from nats.aio.client import DEFAULT_INBOX_PREFIX, Client
from nats.aio.subscription import Subscription

from emlin.errors import BadInput, Unreachable
from emlin.platform.addresses import host_and_port, login_in, without_password

NATS_ERRORS = (nats.errors.Error, TimeoutError)

# nats-py starts TLS beneath asyncio's streams, which then give this harmless warning whenever the server hangs up.
logging.getLogger("asyncio").addFilter(lambda record: "returning true from eof_received()" not in str(record.msg))


@asynccontextmanager
async def connect(
    url: str, *, inbox_prefix: str | bytes = DEFAULT_INBOX_PREFIX, client: Client | None = None, attempts: int = 2
) -> AsyncIterator[Client]:
    """Connect, or raise Unreachable after `attempts` failures. Once connected, it reconnects without limit."""
    client = client or Client()
    user, password = login_in(url)  # nats-py would not decode them, nor split a list of servers.
    scheme = urlsplit(url).scheme
    errors: list[Exception] = []

    async def remember(error: Exception) -> None:
        if not (errors and _is_refusal(errors[0])):  # A refusal can be followed by a reset, which says less.
            errors[:] = [error]

    try:
        await client.connect(
            [f"{scheme}://{server.strip()}" for server in host_and_port(url).split(",")],
            user=user,
            password=password,
            inbox_prefix=inbox_prefix,
            error_cb=remember,
            max_reconnect_attempts=attempts,
            reconnect_time_wait=0.25,  # type: ignore[arg-type]
            ping_interval=5,
            **_tls_options(url),
        )
    except (OSError, nats.errors.Error) as error:
        cause = errors[0] if errors else error
        if _is_refusal(cause):
            raise Unreachable(f"NATS at {without_password(url)} refuses this user or password") from None
        if isinstance(cause, ssl.SSLCertVerificationError):
            raise Unreachable(
                f"the certificate of NATS at {without_password(url)} is not trusted ({cause.verify_message});"
                " use a tls:// address with the name in it, and if its authority is private, set nats_ca"
            ) from None
        raise Unreachable(
            f"cannot reach NATS at {without_password(url)} ({str(cause) or type(cause).__name__});"
            " start the server or correct the address"
        ) from None
    client.options["max_reconnect_attempts"] = -1
    try:
        yield client
    finally:
        # In a task of its own: while it is reconnecting, nats-py can raise a cancellation that was not ours.
        await asyncio.gather(asyncio.wait_for(client.close(), 2), return_exceptions=True)


async def unsubscribe(subscription: Subscription) -> None:
    """End a subscription, even if its connection has been lost."""
    with suppress(*NATS_ERRORS):
        await subscription.unsubscribe()


def _is_refusal(error: Exception) -> bool:
    return "authorization" in str(error).lower()


def _tls_options(url: str) -> dict[str, Any]:
    """Return the client's TLS options. A tls:// address never falls back to plain text. Raises BadInput."""
    if "tls://" not in url.lower():
        return {}
    from emlin.platform.settings import load_settings  # Slow to import, and most bots never need it.

    settings = load_settings()
    try:
        options: dict[str, Any] = {"tls": ssl.create_default_context(cafile=settings.nats_ca)}
    except OSError as error:
        raise BadInput(f"cannot read nats_ca, {settings.nats_ca}, as PEM certificates: {error.strerror}") from None
    # NATS has one certificate, and no public authority would add to it the inner name by which the services come.
    inner = [host_and_port(each) for each in (settings.nats_url, settings.gateway_url) if each]
    if settings.bots_url and host_and_port(url) in inner:
        options["tls_hostname"] = urlsplit(settings.bots_url.partition(",")[0]).hostname
    return options
