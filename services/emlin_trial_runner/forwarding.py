"""Forwards a participant's request from the gateway or the web service to a trial runner, over the core bus."""

import json
from contextlib import suppress
from typing import NamedTuple

from nats.aio.client import Client

from emlin.contracts.rulegame import CALLS, PlanRequest
from emlin.errors import Unreachable
from emlin.platform.bus.connection import NATS_ERRORS, connect
from emlin.platform.bus.forwarding import forward
from emlin.platform.settings import Settings

PLAY_PATH = "/rulegame/play"
SUBJECT = "rulegame.requests"
LINKS_SUBJECT = "rulegame.links"
ANSWER_SECONDS = 5

_NAMES = {call.request: name for name, call in CALLS.items()}


class ForwardedRequest(NamedTuple):
    participant: str
    proof: str  # The gateway or the web service has established it. It is never the secret itself.
    request: PlanRequest

    def encode(self) -> bytes:
        envelope = json.dumps([_NAMES[type(self.request)], self.participant, self.proof])
        return f"{envelope}\n{self.request.model_dump_json()}".encode()

    @classmethod
    def decode(cls, message: bytes) -> "ForwardedRequest":
        envelope, _, body = message.partition(b"\n")
        name, participant, proof = json.loads(envelope)
        request = CALLS[name].request.model_validate_json(body)
        assert isinstance(request, PlanRequest)
        return cls(participant, proof, request)


async def forward_request(nats: Client, forwarded: ForwardedRequest) -> bytes:
    """Send a request to any trial runner, and return its View as JSON. Raises Refused."""
    return await forward(nats, SUBJECT, forwarded.encode(), "trial runner", ANSWER_SECONDS)


def link_prefix(settings: Settings) -> str:
    """Return the part of a plan's link that comes before its key."""
    return f"{settings.site_url.rstrip('/')}{PLAY_PATH}/"


async def find_link_prefix(settings: Settings) -> str:
    """Ask a running trial runner for the prefix, since `emlin up` takes another port if the usual one is in use."""
    if settings.nats_url and not settings.web_url:
        with suppress(Unreachable, *NATS_ERRORS):
            async with connect(settings.nats_url) as nats:
                return (await nats.request(LINKS_SUBJECT, timeout=2)).data.decode()
    return link_prefix(settings)
