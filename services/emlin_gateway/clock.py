"""Keeps the log's clock even, and brings it back to the machine's time when that can cost nobody a point."""

import asyncio
from datetime import UTC, datetime, timedelta
from typing import NoReturn

import structlog

from emlin.contracts.base import Scope
from emlin.eventlog.alerts import raise_alert
from emlin.eventlog.clock import ClockChecker, approach_machine_time, log_lead
from emlin.eventlog.connection import connect
from emlin.eventlog.store import EventLog
from emlin.platform.requests import TimedHandler

CHECK_SECONDS = 0.5
RETURN_SECONDS = 60  # A clock that is wrong for less than this is never followed.
NOTICEABLE = timedelta(seconds=1)

_NEVER = datetime.min.replace(tzinfo=UTC)

logger = structlog.get_logger()


async def cancel_steps(log: EventLog, postgres_url: str | None) -> NoReturn:
    """Keep each step of the machine's clock out of the log's clock, and alert the host to it."""
    assert postgres_url
    # A connection of its own: the pool may be full of appends that are waiting for this very check.
    connection, checker = await connect(postgres_url), ClockChecker()
    try:
        while True:
            if abs(step := await checker.check(connection)) >= NOTICEABLE:
                await _alert_host(log, step)
            await asyncio.sleep(CHECK_SECONDS)
    finally:
        connection.terminate()


async def return_to_machine_time(log: EventLog, handlers: list[TimedHandler]) -> NoReturn:
    """Move the log's clock toward the machine's whenever no game is timing a wait.

    A log that is behind jumps forward, which counts as an outage. One that is ahead runs at half speed.
    """
    while True:
        lead = await log_lead(log)
        await asyncio.sleep(RETURN_SECONDS)
        if abs(lead) >= NOTICEABLE:
            waits = {stream: wait for handler in handlers for stream, wait in (await handler.longest_waits()).items()}
            async with log.transaction() as within:
                await within.database.execute("SELECT take_append_lock()")
                if await log_lead(within) == lead:  # Otherwise it has been stepped again, or another gateway moved it.
                    quiet_from = await _end_of_waits(within, waits)
                    await approach_machine_time(within, quiet_from, timedelta(seconds=RETURN_SECONDS / 2))


async def _alert_host(log: EventLog, step: timedelta) -> None:
    lead = await log_lead(log)
    text = f"the clock of Postgres's machine jumped {'forward' if step > timedelta() else 'back'} by {_length(step)}."
    text += " Games did not follow it"
    if abs(lead) >= NOTICEABLE:
        side = "ahead of" if lead > timedelta() else "behind"
        text += f", so their times are {_length(lead)} {side} it, and come back to it while nobody is posting"
    logger.warning(text)
    await raise_alert(log, "clock", text)


def _length(span: timedelta) -> str:
    return str(timedelta(seconds=round(abs(span.total_seconds()))))


async def _end_of_waits(log: EventLog, waits: dict[tuple[Scope, str], timedelta]) -> datetime:
    """Find the time from which no ruling can depend on how long ago these streams' last events were."""
    end: datetime | None = await log.database.fetchval(
        "SELECT max(last.at + wait) FROM unnest($1::text[], $2::text[], $3::interval[]) AS waits (scope, stream, wait),"
        " LATERAL (SELECT at FROM events WHERE scope = waits.scope AND stream = waits.stream"
        "  ORDER BY version DESC LIMIT 1) last",
        [str(scope) for scope, _ in waits],
        [stream for _, stream in waits],
        list(waits.values()),
    )
    return end or _NEVER
