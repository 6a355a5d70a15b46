"""A step of the machine's clock neither stalls a job nor lets it run twice."""

from datetime import timedelta

import pytest

from emlin.eventlog.jobs import claim, renew
from tests.platform.test_jobs import SCOPE, job

HOUR = timedelta(hours=1)


@pytest.fixture
async def position(context, monkeypatch):
    monkeypatch.setattr("emlin.eventlog.jobs.LEASE", timedelta(seconds=30))
    return (await context.log.append(SCOPE, job("only"))).position


@pytest.mark.parametrize("lead", [HOUR, -HOUR])
@pytest.mark.parametrize("take_lease", [claim, renew])
async def test_a_lease_is_dated_by_the_logs_clock_and_holds(context, position, lead, take_lease):
    await context.log.database.execute("UPDATE log_clock SET lead = $1", lead)

    assert await take_lease(context.log, position)

    left = await context.log.database.fetchval("SELECT held_until - log_time() FROM open_jobs")
    assert abs(left) < timedelta(minutes=1)
    assert await claim(context.log, position) is None


async def test_a_dead_workers_lease_from_before_a_step_back_does_not_stall_its_job(context, position):
    await claim(context.log, position)
    await context.log.database.execute("UPDATE open_jobs SET held_until = held_until + $1", HOUR)

    assert await claim(context.log, position) == 2
