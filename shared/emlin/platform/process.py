"""One service as a process: connected, watched, and answering `emlin status`."""

import asyncio
import socket
from collections.abc import Coroutine
from contextlib import suppress
from importlib.metadata import version
from typing import Any, NoReturn

import structlog
from nats.aio.client import Client

from emlin.contracts.base import Model
from emlin.eventlog.record import START
from emlin.eventlog.store import POSTGRES_ERRORS, BusDiverged, EventLog
from emlin.platform import health
from emlin.platform.service import (
    TRANSIENT_ERRORS,
    Context,
    first_of,
    load_service,
    open_context,
    run_with_restart,
    until_closed,
)
from emlin.platform.settings import Settings

REPORTS_SUBJECT = "status.services"
RESTORE_CHECK_SECONDS = 0.5

logger = structlog.get_logger()


class ServiceReport(Model):
    service: str
    host: str
    release: str
    troubles: dict[str, str]
    stuck: dict[str, int]  # The event that each of these tasks cannot get past.
    lag: dict[str, int]  # Events that it has yet to handle, by arena.


async def serve(name: str, settings: Settings) -> None:
    """Run a service, and wait for its servers whenever they are away."""
    service = load_service(name)

    async def attempt() -> None:
        async with open_context(settings) as context:
            for part in health.problems():  # An earlier attempt's tasks may never run again.
                health.clear(part)
            logger.info("connected")
            watches = [_until_restored(context.log), until_closed(context.nats), _serve_reports(name, context)]
            works = [*watches, service(context)]
            if settings.probe_port:
                works.append(run_with_restart("servers", lambda: probes.measure(name, context)))
            await first_of(*works)

    health.report(name, "starting")
    works: list[Coroutine[Any, Any, object]] = [run_with_restart(name, attempt)]
    if settings.probe_port:
        from emlin.platform import probes

        works.append(probes.listen(settings.probe_host, settings.probe_port))
    await first_of(*works)


async def collect_reports(nats: Client, seconds: float = 1) -> list[ServiceReport]:
    """Ask every running replica for its report, and return those that come in time."""
    inbox = nats.new_inbox()
    subscription = await nats.subscribe(inbox)
    await nats.publish(REPORTS_SUBJECT, reply=inbox)
    await asyncio.sleep(seconds)
    answers = [(await subscription.next_msg()).data for _ in range(subscription.pending_msgs)]
    await subscription.unsubscribe()
    reports = [ServiceReport.model_validate_json(answer, extra="ignore") for answer in answers if answer]
    return sorted(reports, key=lambda report: (report.service, report.host))


async def _until_restored(log: EventLog) -> NoReturn:
    """Raise once the log has been restored. What the service remembers may then be untrue, so all of it restarts."""
    seen: str | None = START
    while seen:
        with suppress(*POSTGRES_ERRORS):
            seen = await log.cursor_beyond(seen)
        await asyncio.sleep(RESTORE_CHECK_SECONDS if seen else 0)
    raise BusDiverged("the log has been restored")


async def _serve_reports(name: str, context: Context) -> NoReturn:
    subscription = await context.nats.subscribe(REPORTS_SUBJECT)
    while True:
        request = await subscription.next_msg(timeout=None)
        with suppress(*TRANSIENT_ERRORS):
            lag = await health.lag(context.log, name)
            report = ServiceReport(
                service=name,
                host=socket.gethostname(),
                release=version("emlin"),
                troubles=health.problems(),
                stuck=health.stuck(),
                lag=lag,
            )
            await context.nats.publish(request.reply, report.model_dump_json().encode())
