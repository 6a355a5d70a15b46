"""Keeping the log's clock even, and bringing it back to the machine's time when that can cost nobody a point."""

import asyncio
from datetime import UTC, datetime, timedelta
from typing import NoReturn

import structlog

from emlin.eventlog.alerts import raise_alert
from emlin.eventlog.clock import ClockChecker, approach_machine_time, log_lead
from emlin.eventlog.connection import connect
from emlin.eventlog.store import EventLog
from emlin.platform.service import Context
from emlin_scorer.requests.arena import Arenas

CHECK_SECONDS = 0.5
RETURN_SECONDS = 60  # A clock that is wrong for less than this is never followed.
NOTICEABLE = timedelta(seconds=1)

_NEVER = datetime.min.replace(tzinfo=UTC)

logger = structlog.get_logger()


async def keep_checking(context: Context) -> NoReturn:
    assert context.settings.postgres_url
    # A connection of its own: the pool may be full of appends that are waiting for this very check.
    connection, checker = await connect(context.settings.postgres_url), ClockChecker()
    try:
        while True:
            if abs(step := await checker.check(connection)) >= NOTICEABLE:
                await _tell_host(context.log, step)
            await asyncio.sleep(CHECK_SECONDS)
    finally:
        connection.terminate()


async def keep_returning(log: EventLog, arenas: Arenas) -> NoReturn:
    """A log that is behind jumps forward, which counts as an outage. One that is ahead runs at half speed."""
    while True:
        lead = await log_lead(log)
        await asyncio.sleep(RETURN_SECONDS)
        if abs(lead) >= NOTICEABLE:
            waits = await arenas.longest_waits()
            async with log.transaction() as within:
                await within.database.execute("SELECT take_append_lock()")
                if await log_lead(within) == lead:  # Otherwise it has been stepped again, or another gateway moved it.
                    quiet_from = await _end_of_waits(within, waits)
                    await approach_machine_time(within, quiet_from, timedelta(seconds=RETURN_SECONDS / 2))


async def _tell_host(log: EventLog, step: timedelta) -> None:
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


async def _end_of_waits(log: EventLog, waits: dict[str, timedelta]) -> datetime:
    """The time from which no ruling can depend on how long ago a post was made, or a game opened."""
    end: datetime | None = await log.database.fetchval(
        "SELECT max(last.at + wait) FROM unnest($1::text[], $2::interval[]) AS arenas (name, wait), LATERAL ("
        "  SELECT at FROM events WHERE scope = name AND stream = 'venue'"
        "  ORDER BY version DESC LIMIT 1) last",
        list(waits),
        list(waits.values()),
    )
    return end or _NEVER
