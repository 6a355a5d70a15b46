"""Answering bus requests: the handler that a plug-in provides, and the loop that serves a subject."""

import asyncio
import math
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import timedelta
from typing import NamedTuple, Protocol, runtime_checkable

import structlog
from nats.aio.client import Client
from nats.aio.msg import Msg

from emlin.contracts.base import Model, Scope
from emlin.contracts.requests import Refusal, Refused, Request
from emlin.platform.bus.replicas import share_requests
from emlin.platform.service import TRANSIENT_ERRORS, Context, cause_of, frames_of

DRAIN_SECONDS = 2

logger = structlog.get_logger()


class RequestHandler(Protocol):
    """Answers one plug-in's requests. The gateway makes one when it starts, and does all the admitting and replying."""

    def __init__(self, context: Context, edge: Client) -> None:
        """Prepare to answer. `edge` is the gateway's connection to the bots' account."""

    async def run(self) -> object:
        """Do the background work, if there is any. The gateway starts again if this ends."""
        return await asyncio.Event().wait()

    async def answer(self, player: str, request: Request) -> Model:
        """Give the reply to a player's request. Raises Refused."""


@runtime_checkable
class TimedHandler(Protocol):
    """A `RequestHandler` whose game rules on the time between events, so that moving the log's clock could harm it."""

    async def longest_waits(self) -> dict[tuple[Scope, str], timedelta]:
        """Say, by scope and stream, for how long after the stream's last event the clock must not be moved."""


class Admitted(NamedTuple):
    """A request that is to be answered."""

    answer: Callable[[], Awaitable[Model]]  # It may raise Refused.
    is_recorded: bool = True  # If so, a server that is stopping finishes it. Otherwise the sender is told to ask again.


async def serve_requests(
    client: Client,
    subject: str,
    service: str,
    admit: Callable[[Msg], Admitted],
    *,
    reply_subject: Callable[[Msg], str] = lambda message: message.reply,
    unanswered_max: float = math.inf,
) -> None:
    """Answer this replica's share of a subject's requests, each in a task of its own, until cancelled.

    `admit` is called in the order of arrival, and may raise Refused. Any other error is answered as "unavailable".
    """
    name = service.replace("-", " ")
    answering: dict[asyncio.Task[None], Admitted] = {}

    async def reply(message: Msg, model: Model) -> None:
        with suppress(*TRANSIENT_ERRORS):  # The sender will ask again.
            await client.publish(reply_subject(message), model.model_dump_json().encode())

    async def answer(message: Msg, admitted: Admitted) -> None:
        try:
            model = await admitted.answer()
        except (Exception, asyncio.CancelledError) as error:
            model = _refusal_for(error, name, message.subject)
        await reply(message, model)

    try:
        async with share_requests(client, subject, service) as messages:
            async for message in messages:
                try:
                    if len(answering) >= unanswered_max:
                        raise Refused("unavailable", f"the {name} is busy", 1)
                    admitted = admit(message)
                except Exception as error:
                    await reply(message, _refusal_for(error, name, message.subject))
                    await asyncio.sleep(0)  # A flood must not starve the requests that were admitted.
                else:
                    answering[task := asyncio.create_task(answer(message, admitted))] = admitted
                    task.add_done_callback(answering.pop)
    finally:
        if recording := [task for task, admitted in answering.items() if admitted.is_recorded]:
            await asyncio.wait(recording, timeout=DRAIN_SECONDS)
        for task in answering:
            task.cancel()
        await asyncio.gather(*answering, return_exceptions=True)


def _refusal_for(error: BaseException, service: str, subject: str) -> Refusal:
    """Word an error for the sender. An unforeseen error's own text is left out, since it may quote a secret."""
    if isinstance(error, Refused):
        return error.refusal
    if isinstance(error, asyncio.CancelledError):
        return Refusal(error="unavailable", message=f"this {service} is stopping; send it again", retry_after=0.1)
    if isinstance(error, TRANSIENT_ERRORS):
        advice = f"the {service} cannot reach its log just now; send the same request again"
        return Refusal(error="unavailable", message=advice, retry_after=0.5)
    logger.error("request failed", subject=subject, trouble=cause_of(error), exception=frames_of(error))
    return Refusal(error="unavailable", message=f"the {service} has failed on this request; tell the host")
