"""However a job fails, it ends up parked, and whoever waits for it is told."""

import asyncio

import nats.errors
import pytest

from emlin.contracts.groups import GroupsUnreadable
from emlin.contracts.jobs import JobDone, JobParked
from emlin.contracts.sudoku.jobs import NothingFound
from emlin.errors import Unreachable
from emlin.eventlog.store import EVENT_BYTES_MAX
from emlin.platform import worker
from emlin.platform.worker import ATTEMPTS_MAX, work, work_async
from tests.platform.test_jobs import SCOPE, answered, job
from tests.referees import running, services


@pytest.fixture(autouse=True)
async def _relay(settings, monkeypatch):
    monkeypatch.setattr(worker, "RETRY_SECONDS", 0.01)
    async with services(settings, "relay"):
        yield


async def outcome(context, working):
    await context.log.append(SCOPE, job("only"))
    async with running(working), asyncio.timeout(20):
        (answer,) = await answered(context.log, (JobDone, JobParked), 1)
    return answer


@pytest.mark.parametrize("error", [PermissionError(13, "denied"), BrokenPipeError(), TimeoutError()], ids=repr)
@pytest.mark.parametrize("in_thread", [True, False])
async def test_a_job_that_raises_an_os_error_is_parked(context, error, in_thread):
    def fail(*_):
        raise error

    async def fail_async(*_):
        raise error

    working = work(context, "rater", fail, 1) if in_thread else work_async(context, "rater", "live", fail_async, 1)

    assert await outcome(context, working) == JobParked(job="only", error=repr(error))


@pytest.mark.parametrize("error", [Unreachable("no bot host"), nats.errors.TimeoutError()], ids=repr)
async def test_a_servers_absence_does_not_count_against_a_job(context, error, monkeypatch):
    monkeypatch.setattr("emlin.platform.service.PAUSE_SECONDS_MAX", 0.05)
    errors = [error] * (ATTEMPTS_MAX + 1)

    async def perform(*_):
        if errors:
            raise errors.pop()
        return NothingFound()

    assert isinstance(await outcome(context, work_async(context, "rater", "live", perform, 1)), JobDone)


async def test_a_job_whose_result_is_too_large_to_record_is_parked_with_that_reason(context):
    parked = await outcome(context, work(context, "rater", lambda *_: GroupsUnreadable(fault="x" * EVENT_BYTES_MAX), 1))

    assert "over the limit" in parked.error
    assert not parked.workers_died
