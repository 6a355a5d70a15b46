"""Asking for a job on a player's behalf, and waiting for its result."""

from emlin.contracts.bots import Refused
from emlin.contracts.jobs import JobDone, JobRequested, Result
from emlin.eventlog.jobs import count_open, request_once
from emlin.eventlog.store import EventLog
from emlin.runtime.watch import Watch

OPEN_CHECKS_MAX = 32


async def private_result(log: EventLog, watch: Watch, request: JobRequested, wait: float) -> Result | None:
    """Ask for a player's private job, unless it has been asked for. Gives None if it is not done in time."""
    is_new = not await log.last_in(watch.scope, request.stream)
    if is_new and await count_open(log, "private", request.owner) >= OPEN_CHECKS_MAX:
        raise Refused("too-many-requests", f"you have {OPEN_CHECKS_MAX} puzzles being rated; wait for those", 1)

    async def result() -> Result | None:
        done = await request_once(log, watch.scope, request)
        return done.result if isinstance(done, JobDone) else None

    return await watch.wait_for(lambda record: record.stream == request.stream, result, wait)
