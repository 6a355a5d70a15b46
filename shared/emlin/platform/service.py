"""What every service is given, and how one is found, run and kept running."""

import asyncio
import random
import signal
import traceback
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

import asyncpg
import structlog
from nats.aio.client import Client
from nats.js import JetStreamContext

from emlin.errors import BadInput, Unreachable
from emlin.eventlog.store import POSTGRES_ERRORS, BusDiverged, CheckpointMoved, EventLog, open_log
from emlin.platform import health
from emlin.platform.bus.connection import NATS_ERRORS, connect
from emlin.platform.plugins import plugins, resolve
from emlin.platform.settings import Settings

if TYPE_CHECKING:
    from emlin.platform.bus.following import DomainConsumer

TRANSIENT_ERRORS = (*POSTGRES_ERRORS, *NATS_ERRORS, BusDiverged, Unreachable)
PAUSE_SECONDS_MIN, PAUSE_SECONDS_MAX = 0.05, 1.0
FAULT_PAUSE_SECONDS = 5
RECOVERED_SECONDS = 2
OUTAGE_RETRY_SECONDS = 0.25

Result = TypeVar("Result")

logger = structlog.get_logger()


class Stuck(Exception):
    """A service's rules have failed on an event. The message names it, and holds none of its data."""


@dataclass(frozen=True)
class Context:
    settings: Settings
    log: EventLog
    nats: Client
    jetstream: JetStreamContext
    consumers: dict[str, "DomainConsumer"] = field(default_factory=dict)  # By domain, shared by all readers.


Service = Callable[[Context], Coroutine[Any, Any, object]]


def service_names() -> list[str]:
    return sorted(name for name, plugin in plugins() if plugin.service)


def load_service(name: str) -> Service:
    service: Service = resolve(dict(plugins())[name].service)
    return service


@asynccontextmanager
async def open_context(settings: Settings, connections: int = 6) -> AsyncIterator[Context]:
    """Connect to Postgres and NATS. Raises Unreachable, naming the server."""
    if not (settings.postgres_url and settings.nats_url):
        raise BadInput("postgres_url and nats_url must both be set")
    async with open_log(settings.postgres_url, connections) as log, connect(settings.nats_url) as client:
        yield Context(settings, log, client, client.jetstream(timeout=2))


async def run_with_restart(task: str, attempt: Callable[[], Awaitable[object]]) -> NoReturn:
    """Run something again whenever it ends. It must start from what is stored, never from what it remembers."""
    pause = PAUSE_SECONDS_MIN
    while True:
        recovered = asyncio.get_running_loop().call_later(RECOVERED_SECONDS, health.clear, task)
        try:
            await attempt()
        except CheckpointMoved:
            health.clear(task)
            pause = PAUSE_SECONDS_MAX  # Whoever loses the race stands by, so replicas share the arenas.
        except TRANSIENT_ERRORS as error:
            pause = min(2 * pause, PAUSE_SECONDS_MAX) if task in health.problems() else PAUSE_SECONDS_MIN
            if _report_if_new(task, error):
                logger.warning("starting again", task=task, trouble=health.problems()[task])
        except Exception as error:
            # Skipping the event that failed would make later rulings wrong, so this task waits for a fix. Others go on.
            pause = FAULT_PAUSE_SECONDS
            if _report_if_new(task, error):
                frames = {} if isinstance(error, BadInput | Stuck) else {"exception": frames_of(error)}
                logger.error("stuck", task=task, trouble=health.problems()[task], **frames)
        finally:
            recovered.cancel()
        if (running := asyncio.current_task()) and running.cancelling():
            raise asyncio.CancelledError  # A library turned the cancellation into an error of its own.
        await asyncio.sleep(pause * random.uniform(0.5, 1.5))  # Tasks that failed together come back apart.


async def retry_during_outage(
    operation: Callable[[], Awaitable[Result]], on_retry: Callable[[], Awaitable[object]] | None = None
) -> Result:
    """Run an idempotent operation again and again until Postgres answers, and return its result."""
    while True:
        with suppress(*POSTGRES_ERRORS):
            return await operation()
        if on_retry:
            await on_retry()
        await asyncio.sleep(OUTAGE_RETRY_SECONDS)


def cause_of(error: BaseException) -> str:
    """Describe an error for logs and probes. An unforeseen one's text is left out, since it may quote a secret."""
    if isinstance(error, BadInput | Unreachable | Stuck):
        return str(error)
    if isinstance(error, (OSError, *TRANSIENT_ERRORS)) and not isinstance(error, ValueError):  # A query's bad argument.
        return f"{type(error).__name__}: {error.args[0] if isinstance(error, asyncpg.PostgresError) else error}"
    frames = traceback.extract_tb(error.__traceback__)
    places = (f" in {frame.name} ({Path(frame.filename).name}:{frame.lineno})" for frame in frames[-1:])
    return type(error).__name__ + "".join(places)


def frames_of(error: BaseException) -> str:
    """Format a traceback with no values in it."""
    return "".join(traceback.format_tb(error.__traceback__))


def _report_if_new(task: str, error: Exception) -> bool:
    """Record the task's error in `health`, and return whether it differs from the last."""
    known = health.problems().get(task)
    health.report(task, cause := cause_of(error))
    return cause != known


async def first_of(*works: Coroutine[Any, Any, object]) -> None:
    """Run coroutines together until one ends or fails, and cancel the others."""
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
    """Raise once the NATS client has given up for good, as it does on some errors. Only a new one will do then."""
    while not client.is_closed:
        await asyncio.sleep(1)
    raise Unreachable(f"NATS has closed the connection ({client.last_error})")
