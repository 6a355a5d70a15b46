"""A player's connection to the gateway, over which any plug-in's requests can be sent."""

import asyncio
import json
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TypeVar

from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.errors import ConnectionReconnectingError
from pydantic import ValidationError

from emlin.contracts.base import Model, describe
from emlin.contracts.registry import call_named
from emlin.contracts.requests import Refused, inbox_prefix, request_subject
from emlin.errors import BadInput, Unreachable
from emlin.platform.addresses import login_in
from emlin.platform.bus.connection import NATS_ERRORS, connect

REPLY_SECONDS = 2.0
RESEND_SECONDS = (0.25, 0.5, 1.0)  # The waits before each further copy of an unanswered request.

Reply = TypeVar("Reply", bound=Model)


class PlayerConnection:
    def __init__(self, nats: Client, player: str, patience: float) -> None:
        self.player, self._nats, self._patience = player, nats, patience

    async def ask(self, name: str, reply: type[Reply], **fields: object) -> Reply:
        """Send a request by name, again and again until it is answered.

        Raises Refused if the referee says no, and Unreachable after `patience` seconds with no answer.
        """
        model = call_named(name).request
        try:
            request = model.model_validate(fields)
        except ValidationError as error:
            raise Refused.of(model.refusal_model(error="bad-request", message=describe(error))) from None
        subject, payload = request_subject(self.player, name), request.model_dump_json().encode()
        if len(payload) > self._nats.max_payload:
            message = f"the request is {len(payload)} bytes; NATS carries {self._nats.max_payload}"
            raise Refused.of(model.refusal_model(error="too-large", message=message))
        resends = RESEND_SECONDS if request.allows_copies else ()
        waits = [seconds + getattr(request, "wait", 0) for seconds in (*resends, REPLY_SECONDS)]
        give_up = time.monotonic() + self._patience
        while True:
            pause, cause = 0.25, "the gateway does not answer"
            try:
                answer = json.loads(await self._first_reply(subject, payload, waits))
            except NATS_ERRORS:
                if self._nats.is_closed:
                    raise Unreachable(f"NATS has closed the connection ({self._nats.last_error})") from None
                if not self._nats.is_connected:
                    cause = f"NATS cannot be reached ({self._nats.last_error})"
            else:
                if "error" not in answer:
                    return reply.model_validate(answer, extra="ignore")  # A newer referee may say more.
                refusal = model.refusal_model.model_validate(answer, extra="ignore")
                if refusal.retry_after is None:
                    raise Refused.of(refusal)
                if refusal.error == "too-many-requests" and refusal.retry_after > self._patience:
                    raise Refused.of(refusal)
                pause, cause = refusal.retry_after, refusal.message
                if refusal.shows_progress:
                    give_up = time.monotonic() + self._patience
            if time.monotonic() > give_up:
                raise Unreachable(f"no answer to {name} in {self._patience:g} seconds: {cause}")
            await asyncio.sleep(pause)

    async def _first_reply(self, subject: str, payload: bytes, waits: list[float]) -> bytes:
        """Send a copy of the request before each wait, until any copy is answered. Raises NATS_ERRORS.

        A request is lost if NATS gives it to a gateway that has hung. The next copy may reach another gateway.
        """
        copies: list[asyncio.Task[Msg]] = []
        try:
            for wait in waits:
                if not self._nats.is_connected:  # nats-py would keep the request, and send it however much later.
                    raise ConnectionReconnectingError
                copies.append(asyncio.create_task(self._nats.request(subject, payload, timeout=sum(waits))))
                answered, _ = await asyncio.wait(copies, timeout=wait, return_when=asyncio.FIRST_COMPLETED)
                if answered:
                    return min(answered, key=copies.index).result().data
            raise TimeoutError
        finally:
            for copy in copies:
                copy.cancel()
            await asyncio.gather(*copies, return_exceptions=True)


@asynccontextmanager
async def connect_player(url: str, patience: float) -> AsyncIterator[PlayerConnection]:
    """Connect with the credential that `emlin player add` printed."""
    if not (player := login_in(url)[0]):
        raise BadInput("a credential looks like nats://PLAYER:PASSWORD@HOST:PORT; `emlin player add` prints one")
    async with connect(url, inbox_prefix=inbox_prefix(player)) as nats:
        yield PlayerConnection(nats, player, patience)
