"""What every service is given, and how one is found, run and kept running."""

import asyncio
import signal
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import asynccontextmanager
from dataclasses import dataclass
from importlib.metadata import entry_points
from typing import Any, NoReturn

import structlog
from nats.aio.client import Client
from nats.js import JetStreamContext

from emlin.bus.connection import NATS_TROUBLE, connect
from emlin.errors import Unreachable
from emlin.eventlog.schema import NewerRelease
from emlin.eventlog.store import POSTGRES_TROUBLE, BusDiverged, CheckpointMoved, EventLog, open_log
from emlin.runtime.settings import Settings

PASSING_TROUBLE = (*POSTGRES_TROUBLE, *NATS_TROUBLE, BusDiverged, Unreachable)
PAUSE_SECONDS_MIN, PAUSE_SECONDS_MAX = 0.05, 1.0
FAULT_PAUSE_SECONDS = 5

logger = structlog.get_logger()


@dataclass(frozen=True)
class Context:
    settings: Settings
    log: EventLog
    nats: Client
    jetstream: JetStreamContext


Service = Callable[[Context], Coroutine[Any, Any, object]]


def service_names() -> list[str]:
    return sorted(entry_points(group="emlin.services").names)


def load_service(name: str) -> Service:
    service: Service = entry_points(group="emlin.services")[name].load()
    return service


@asynccontextmanager
async def open_context(settings: Settings, connections: int = 6) -> AsyncIterator[Context]:
    """Raises Unreachable, naming the server."""
    assert settings.postgres_url
    assert settings.nats_url
    async with open_log(settings.postgres_url, connections) as log, connect(settings.nats_url) as client:
        yield Context(settings, log, client, client.jetstream(timeout=2))


async def persist(task: str, attempt: Callable[[], Awaitable[object]]) -> NoReturn:
    """Run something again whenever it ends. It must start from what is stored, never from what it remembers."""
    pause, last_trouble = PAUSE_SECONDS_MIN, ""
    while True:
        began = time.monotonic()
        try:
            await attempt()
        except CheckpointMoved:
            await asyncio.sleep(PAUSE_SECONDS_MAX)  # Whoever loses the race stands by, so replicas share the arenas.
        except PASSING_TROUBLE as error:
            if time.monotonic() - began > 3 * PAUSE_SECONDS_MAX:
                pause, last_trouble = PAUSE_SECONDS_MIN, ""
            if (trouble := repr(error)) != last_trouble:
                logger.warning("starting again", task=task, trouble=trouble)
            await asyncio.sleep(pause)
            pause, last_trouble = min(2 * pause, PAUSE_SECONDS_MAX), trouble
        except NewerRelease as error:
            logger.error("stopped", task=task, reason=str(error))
            await asyncio.sleep(FAULT_PAUSE_SECONDS)
        except Exception:
            # Skipping the event that failed would make later rulings wrong, so this task waits for a fix. Others go on.
            logger.exception("failed", task=task)
            await asyncio.sleep(FAULT_PAUSE_SECONDS)
        if (running := asyncio.current_task()) and running.cancelling():
            raise asyncio.CancelledError  # A library turned the cancellation into an error of its own.


async def first_of(*works: Coroutine[Any, Any, object]) -> None:
    """Run them together until one ends or fails, and stop the others."""
    tasks = [asyncio.create_task(work) for work in works]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        for task in done:
            task.result()
    finally:
        # Before Python 3.12, wait_for can swallow a cancellation, so it is repeated until it takes.
        while pending := [task for task in tasks if not task.done()]:
            for task in pending:
                task.cancel()
            await asyncio.wait(pending, timeout=3)


async def until_signalled() -> None:
    stop = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    await stop.wait()


async def until_closed(client: Client) -> NoReturn:
    """The NATS client gives up for good on some errors from the server; only a new one will do then."""
    while not client.is_closed:
        await asyncio.sleep(1)
    raise Unreachable(f"NATS has closed the connection ({client.last_error})")


async def serve(service: Service, settings: Settings) -> NoReturn:
    """Run a service, and wait for its servers whenever they are away."""

    async def attempt() -> None:
        async with open_context(settings) as context:
            logger.info("connected")
            await first_of(service(context), until_closed(context.nats))

    await persist("service", attempt)
