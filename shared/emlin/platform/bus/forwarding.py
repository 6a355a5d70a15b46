"""Passing a request on to the service that answers it. Commands import this, so it stays quick to import."""

from nats.aio.client import Client

from emlin.contracts.requests import Refusal, Refused
from emlin.platform.bus.connection import NATS_ERRORS


async def forward(nats: Client, subject: str, request: bytes, service: str, seconds: float) -> bytes:
    """Send a request to a service that answers with `serve_requests`, and return the reply's JSON. Raises Refused."""
    try:
        reply = (await nats.request(subject, request, seconds)).data
    except NATS_ERRORS:
        raise Refused("unavailable", f"no {service} answers just now; send the same request again", 0.5) from None
    if reply.startswith(b'{"error":'):
        raise Refused.of(Refusal.model_validate_json(reply))
    return reply
