"""How the gateway and the web service put a participant's request to a trial runner, over the core bus."""

import json
from contextlib import suppress
from typing import NamedTuple

from nats.aio.client import Client

from emlin.contracts.requests import Refusal, Refused
from emlin.contracts.rulegame import CALLS, PlanRequest
from emlin.errors import Unreachable
from emlin.platform.bus.connection import NATS_ERRORS, connect
from emlin.platform.settings import Settings

PLAY_PATH = "/rulegame/play"
SUBJECT = "rulegame.requests"
LINKS_SUBJECT = "rulegame.links"
ANSWER_SECONDS = 5

_NAMES = {call.request: name for name, call in CALLS.items()}


class Asked(NamedTuple):
    participant: str
    proof: str  # The door has established it. It is never the secret itself.
    request: PlanRequest

    def encode(self) -> bytes:
        envelope = json.dumps([_NAMES[type(self.request)], self.participant, self.proof])
        return f"{envelope}\n{self.request.model_dump_json()}".encode()

    @classmethod
    def decode(cls, message: bytes) -> "Asked":
        envelope, _, body = message.partition(b"\n")
        name, participant, proof = json.loads(envelope)
        request = CALLS[name].request.model_validate_json(body)
        assert isinstance(request, PlanRequest)
        return cls(participant, proof, request)


async def ask_runner(nats: Client, asked: Asked) -> bytes:
    """A View, as JSON. Raises Refused."""
    try:
        answer = (await nats.request(SUBJECT, asked.encode(), timeout=ANSWER_SECONDS)).data
    except NATS_ERRORS:
        raise Refused("unavailable", "no trial runner answers just now; send the same request again", 0.5) from None
    if answer.startswith(b'{"error":'):
        raise Refused.of(Refusal.model_validate_json(answer))
    return answer


def links_start(settings: Settings) -> str:
    """What comes before a plan's key in its link."""
    return f"{settings.site_url.rstrip('/')}{PLAY_PATH}/"


async def find_links_start(settings: Settings) -> str:
    """The running services know best where the site is: `emlin up` takes another port if the usual one is in use."""
    if settings.nats_url and not settings.web_url:
        with suppress(Unreachable, *NATS_ERRORS):
            async with connect(settings.nats_url) as nats:
                return (await nats.request(LINKS_SUBJECT, timeout=2)).data.decode()
    return links_start(settings)
