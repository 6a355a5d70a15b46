"""Asking for a job on a player's behalf, and waiting for its result."""

from emlin.contracts.jobs import JobRequested, Result
from emlin.contracts.requests import Refused
from emlin.eventlog.bulk_jobs import BulkJob, Parked
from emlin.eventlog.jobs import count_open
from emlin.eventlog.store import EventLog
from emlin.platform.watch import Watch

OPEN_CHECKS_MAX = 32


async def private_result(log: EventLog, watch: Watch, request: JobRequested, wait: float) -> Result | None:
    """Ask for a player's private job, unless it has been asked for. Gives None if it is not done in time.

    Raises Refused if the job is parked, or if the player has too many open.
    """
    job = BulkJob(log, watch.scope, request)

    async def result() -> Result | None:
        await job.refresh()
        if job.needs_request:
            if await count_open(log, "private", request.owner) >= OPEN_CHECKS_MAX:
                raise Refused("too-many-requests", f"you have {OPEN_CHECKS_MAX} checks under way; wait for those", 1)
            await job.request()
        return job.result

    try:
        return await watch.wait_for(job.concerns, result, wait)
    except Parked as parked:
        advice = f"the host can see why with `emlin log parked`, and try again with `emlin log retry {parked.position}`"
        raise Refused("unavailable", f"the referee keeps failing on this check; {advice}") from None
