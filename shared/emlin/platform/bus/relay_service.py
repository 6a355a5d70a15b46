"""The relay service, which feeds the bus from the log: its events, and its unanswered jobs."""

import asyncio
from contextlib import suppress
from typing import NoReturn

from nats.js.errors import NotFoundError

from emlin.platform.bus.job_queue import JOBS_STREAM, dispatch
from emlin.platform.bus.relay import relay
from emlin.platform.bus.streams import set_replicas
from emlin.platform.bus.wire import EVENTS_STREAM
from emlin.platform.service import Context, first_of, run_with_restart

REPLICAS_CHECK_SECONDS = 5


async def serve(context: Context) -> None:
    arguments = (context.log, context.jetstream, context.settings.stream_replicas)
    await first_of(
        run_with_restart("events", lambda: relay(*arguments)),
        run_with_restart("jobs", lambda: dispatch(*arguments)),
        run_with_restart("replicas", lambda: _maintain_replicas(context)),
    )


async def _maintain_replicas(context: Context) -> NoReturn:
    """Give both streams the configured number of replicas. One that was made while a node was down has fewer."""
    while True:
        for stream in (EVENTS_STREAM, JOBS_STREAM):
            with suppress(NotFoundError):
                await set_replicas(context.jetstream, stream, context.settings.stream_replicas)
        await asyncio.sleep(REPLICAS_CHECK_SECONDS)
