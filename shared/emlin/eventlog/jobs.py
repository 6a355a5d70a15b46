"""The log's side of the job queue: which requests are unanswered, and how often each has been tried."""

from datetime import timedelta
from typing import NamedTuple

from emlin.contracts.base import Scope
from emlin.contracts.jobs import JobAnswered, JobDone, JobRequested, Lane
from emlin.eventlog.record import Record
from emlin.eventlog.store import EventLog

# How many of one owner's jobs may be queued or running at once. Others' jobs get in between, so owners take turns.
WINDOWS: dict[Lane, int] = {"live": 2, "private": 4, "batch": 64}
JOBS_CHANNEL = "emlin_jobs"
LEASE = timedelta(seconds=2.5)  # A little less than the queue waits before it offers a silent worker's job to another.


class OpenJob(NamedTuple):
    position: int
    service: str
    lane: Lane


async def due_jobs(log: EventLog) -> list[OpenJob]:
    """List the unanswered requests that are within their owners' windows, every owner's first before any second."""
    rows = await log.database.fetch(
        "SELECT position, service, lane FROM ("
        "  SELECT *, row_number() OVER (PARTITION BY service, lane, scope, owner ORDER BY position) AS turn"
        "  FROM open_jobs) ranked JOIN unnest($1::text[], $2::integer[]) AS windows (lane, size) USING (lane)"
        " WHERE turn <= size ORDER BY turn, position",
        list(WINDOWS),
        list(WINDOWS.values()),
    )
    return [OpenJob(*row) for row in rows]


async def open_request(log: EventLog, position: int, service: str) -> tuple[Record, int] | None:
    """Return a request and the attempts at it so far, or None unless it is this service's, and unanswered."""
    row = await log.database.fetchrow(
        "SELECT attempts, e.* FROM open_jobs JOIN events e USING (position) WHERE position = $1 AND service = $2",
        position,
        service,
    )
    return (Record(*row[1:]), row[0]) if row else None


async def claim(log: EventLog, position: int) -> int | None:
    """Count an attempt and take the lease. Gives the attempts so far; None if the job is held or answered.

    A lease that seems to outlast a new one has lapsed: it was dated before a step of the clock was cancelled.
    """
    attempts: int | None = await log.database.fetchval(
        "UPDATE open_jobs SET attempts = attempts + 1, held_until = log_time() + $2"
        " WHERE position = $1 AND held_until NOT BETWEEN log_time() AND log_time() + $2 RETURNING attempts",
        position,
        LEASE,
    )
    return attempts


async def renew(log: EventLog, position: int) -> bool:
    """Extend a job's lease. Returns False if the job has been answered."""
    query = "UPDATE open_jobs SET held_until = log_time() + $2 WHERE position = $1 RETURNING true"
    return bool(await log.database.fetchval(query, position, LEASE))


async def count_attempt(log: EventLog, position: int, step: int = 1) -> int | None:
    """Change the count, and end any lease. Gives the attempts so far; None if the job has been answered."""
    attempts: int | None = await log.database.fetchval(
        "UPDATE open_jobs SET attempts = attempts + $2, held_until = '-infinity' WHERE position = $1"
        " RETURNING attempts",
        position,
        step,
    )
    return attempts


async def count_open(log: EventLog, lane: Lane, owner: str) -> int:
    count: int = await log.database.fetchval(
        "SELECT count(*) FROM open_jobs WHERE lane = $1 AND owner = $2", lane, owner
    )
    return count


async def request_once(log: EventLog, scope: Scope, request: JobRequested) -> JobRequested | JobDone:
    """Request a job unless it is open or done, and return its open request or its result.

    A parked or cancelled job is asked for again, so a caller that only waits for a job must check on it first.
    """
    record = await log.last_in(scope, request.stream)
    last = record and record.event()
    if isinstance(last, JobRequested | JobDone):
        return last
    if isinstance(last, JobAnswered):
        request = request.model_copy(update={"round": last.round + 1})
    await log.append(scope, request)
    return request


async def request_again(log: EventLog, parked: Record) -> None:
    """Queue a parked job again."""
    asked = await log.at(parked.cause or 0)
    assert asked
    request = asked.event()
    assert isinstance(request, JobRequested)
    await request_once(log, Scope.parse(parked.scope), request)


async def queue_depths(log: EventLog) -> dict[Lane, int]:
    rows = await log.database.fetch("SELECT lane, count(*) FROM open_jobs GROUP BY lane")
    return dict.fromkeys(WINDOWS, 0) | {row[0]: row[1] for row in rows}


async def parked_jobs(log: EventLog) -> list[Record]:
    """List each JobParked that nothing has followed."""
    return await log.select(
        "SELECT * FROM events e WHERE type = 'JobParked' AND NOT EXISTS ("
        "  SELECT FROM events WHERE scope = e.scope AND stream = e.stream AND version > e.version) ORDER BY position"
    )
