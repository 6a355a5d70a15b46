"""The trial-runner service: it alone judges Rule Game requests, and answers each once it is in the log.

A replica remembers only what it has read from the log, so any replica can take any request.
"""

import asyncio
from contextlib import suppress

import structlog
from nats.aio.msg import Msg

from emlin.contracts.base import Model
from emlin.contracts.requests import Refusal, Refused
from emlin.platform.bus.replicas import share_requests
from emlin.platform.service import TRANSIENT_ERRORS, Context, cause_of, first_of, frames_of
from emlin_trial_runner.forwarding import LINKS_SUBJECT, SUBJECT, Asked, links_start
from emlin_trial_runner.runner import Runner

IN_HAND_MAX = 2000
DRAIN_SECONDS = 2

logger = structlog.get_logger()


async def serve(context: Context) -> None:
    await first_of(_take_requests(context), _tell_links(context))


async def _tell_links(context: Context) -> None:
    async for message in (await context.nats.subscribe(LINKS_SUBJECT)).messages:
        with suppress(*TRANSIENT_ERRORS):
            await message.respond(links_start(context.settings).encode())


async def _take_requests(context: Context) -> None:
    runner, in_hand = Runner(context.log), set[asyncio.Task[None]]()
    try:
        async with share_requests(context.nats, SUBJECT, "trial-runner") as requests:
            async for message in requests:
                if len(in_hand) >= IN_HAND_MAX:
                    busy = Refusal(error="unavailable", message="the trial runner is busy", retry_after=1)
                    await _reply(message, busy)
                else:
                    in_hand.add(task := asyncio.create_task(_answer(runner, message)))
                    task.add_done_callback(in_hand.discard)
    finally:
        if in_hand:
            await asyncio.wait(in_hand, timeout=DRAIN_SECONDS)
        for task in in_hand:
            task.cancel()
        await asyncio.gather(*in_hand, return_exceptions=True)


async def _answer(runner: Runner, message: Msg) -> None:
    reply: Model
    try:
        reply = await runner.answer(Asked.decode(message.data))
    except Refused as refused:
        reply = refused.refusal
    except TRANSIENT_ERRORS:
        advice = "the trial runner cannot reach its log just now; send the same request again"
        reply = Refusal(error="unavailable", message=advice, retry_after=0.5)
    except Exception as error:  # Its own words might name the rule.
        logger.error("request failed", trouble=cause_of(error), exception=frames_of(error))
        reply = Refusal(error="unavailable", message="the trial runner has failed on this request; tell the host")
    await _reply(message, reply)


async def _reply(message: Msg, reply: Model) -> None:
    with suppress(*TRANSIENT_ERRORS):  # The participant will ask again.
        await message.respond(reply.model_dump_json().encode())
