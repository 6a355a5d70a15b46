"""The log's clock, which runs on evenly when the clock of the machine under Postgres is set back or forward."""

import sys
import time
import uuid
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from emlin.eventlog.connection import Connection
from emlin.eventlog.store import EventLog

STEP_SECONDS_MIN = 0.05
DRIFT_MAX = 0.0005  # How far two machines' clocks may run apart, in seconds a second.

_LAST_STAMP = "(SELECT at FROM events ORDER BY position DESC LIMIT 1)"
_READ = f"SELECT clock_timestamp() + lead AS now, {_LAST_STAMP} AS last_stamp, * FROM log_clock"
_SAVE = """
    UPDATE log_clock SET lead = lead - make_interval(secs => $2), is_watched = true,
        checked_at = $3, boot = $4, asked = $5, answered = $6
    WHERE lead = $1 RETURNING true"""

# Both count the time for which the machine sleeps, which `time.monotonic` does not.
if sys.platform == "linux":
    _UPTIME, _BOOT = time.CLOCK_BOOTTIME, Path("/proc/sys/kernel/random/boot_id").read_text()
else:
    _UPTIME, _BOOT = time.CLOCK_MONOTONIC, uuid.uuid4().hex


def uptime() -> float:
    """Read the seconds on a clock of this machine that nobody can set."""
    return time.clock_gettime(_UPTIME)


async def log_time(log: EventLog) -> datetime:
    """Read the log's clock. Compare this with a deadline, since a machine's own clock may differ from it."""
    now: datetime = await log.database.fetchval("SELECT log_time()")
    return now


async def log_lead(log: EventLog) -> timedelta:
    """Return how far the log's clock is ahead of the clock of its machine."""
    lead: timedelta = await log.database.fetchval("SELECT lead FROM log_clock")
    return lead


class Reading(NamedTuple):
    """What the log's clock showed at some moment between two uptimes."""

    at: datetime
    asked: float
    answered: float


def step_between(earlier: Reading, later: Reading) -> timedelta:
    """Work out how far the clock must have jumped between two readings. A slow answer is not taken for a step."""
    shown = (later.at - earlier.at).total_seconds()
    least, most = later.asked - earlier.answered, later.answered - earlier.asked
    margin = STEP_SECONDS_MIN + DRIFT_MAX * most
    # Going by the most that can have passed, nobody's wait seems shorter than it was.
    return timedelta() if least - margin <= shown <= most + margin else timedelta(seconds=shown - most)


class ClockChecker:
    """Compares the log's clock with this machine's uptime, and cancels each step that it finds."""

    def __init__(self) -> None:
        self._last: tuple[Reading, timedelta] | None = None  # With the lead that the clock had then.

    async def check(self, connection: Connection) -> timedelta:
        """Check the clock once, and return the step that was cancelled, which is usually zero."""
        asked = uptime()
        (row,) = await connection.fetch(_READ)
        reading, step = Reading(row["now"], asked, uptime()), timedelta()
        if row["boot"] == _BOOT:
            step = step_between(Reading(row["checked_at"], row["asked"], row["answered"]), reading)
        elif self._last and self._last[1] == row["lead"]:  # If the lead has changed, another machine has seen to it.
            step = step_between(self._last[0], reading)
        # The clock never goes back past a stamp, or past another machine's check while this one was frozen.
        now = max(reading.at - step, row["checked_at"], row["last_stamp"] or row["checked_at"])
        step, reading = reading.at - now, reading._replace(at=now)
        if not await connection.fetchval(_SAVE, row["lead"], step.total_seconds(), now, _BOOT, *reading[1:]):
            return timedelta()
        self._last = reading, row["lead"] - step
        return step


async def approach_machine_time(within: EventLog, quiet_from: datetime, back_max: timedelta) -> None:
    """Move the log's clock toward its machine's: forward all the way, or back by at most `back_max`.

    Nothing moves before `quiet_from`, nor back past it. The caller holds the append lock.
    """
    ((now, lead, last_stamp),) = await within.database.fetch(f"SELECT log_time(), lead, {_LAST_STAMP} FROM log_clock")
    if now > quiet_from:
        move = max(now - lead, now - back_max, quiet_from, last_stamp or quiet_from) - now
        await within.database.execute(
            "UPDATE log_clock SET lead = lead + move, checked_at = checked_at + move"
            " FROM make_interval(secs => $1) move WHERE lead = $2",
            move.total_seconds(),
            lead,
        )
