import threading
import time
from contextlib import suppress
from datetime import timedelta

import pytest
from nats.js.errors import NotFoundError

from emlin.contracts.base import Scope
from emlin.contracts.jobs import JobCancelled, JobDone, JobParked, JobRequested
from emlin.contracts.sudoku.jobs import ComposeDeal, NothingFound
from emlin.eventlog import jobs
from emlin.eventlog.jobs import WINDOWS, count_attempt, open_request, request_once
from emlin.platform import worker
from emlin.platform.bus.job_queue import ACK_WAIT_SECONDS, JOBS_STREAM
from emlin.platform.threads import Cancelled
from emlin.platform.worker import ATTEMPTS_MAX, ATTEMPTS_TRUSTED, work
from tests.referees import eventually, logged, running, services

SCOPE = Scope("patterns", "main")
QUICK, FAILS, BLOCKS, SLOW = range(4)


def job(name, behaviour=QUICK, lane="live", owner="bo"):
    return JobRequested(job=name, lane=lane, owner=owner, task=ComposeDeal(clues=(behaviour, 0), symmetry=(0, 0)))


class Performer:
    def __init__(self):
        self.calls, self.release, self.cancelled = [], threading.Event(), threading.Event()

    def __call__(self, task, cancel):
        self.calls.append(behaviour := task.clues[0])
        if behaviour == FAILS:
            raise MemoryError("too big")
        if behaviour == SLOW:
            time.sleep(ACK_WAIT_SECONDS + 1)
        while behaviour == BLOCKS and not self.release.wait(0.01):
            if cancel.is_set():
                self.cancelled.set()
                raise Cancelled
        return NothingFound()


@pytest.fixture
async def perform(settings, monkeypatch):
    monkeypatch.setattr(worker, "RETRY_SECONDS", 0.01)
    async with services(settings, "relay"):
        yield Performer()


async def answered(log, kind, count):
    async def look():
        found = await logged(log, SCOPE, kind)
        return found if len(found) >= count else None

    return await eventually(look)


async def test_a_job_that_keeps_failing_is_parked_blocks_nothing_and_can_be_asked_for_again(context, perform):
    for request in (job("bad", FAILS), job("good"), job("good")):
        await context.log.append(SCOPE, request)
    async with running(work(context, "rater", perform, 1)):
        (parked,) = await answered(context.log, JobParked, 1)
        assert (parked.job, parked.error) == ("bad", "MemoryError('too big')")
        assert sorted(perform.calls) == [QUICK] + [FAILS] * ATTEMPTS_MAX

        await request_once(context.log, SCOPE, job("bad"))

        assert [(each.job, each.round) for each in await answered(context.log, JobDone, 2)] == [("good", 1), ("bad", 2)]


async def test_a_job_that_kills_its_workers_is_parked_unrun(context, perform):
    placed = await context.log.append(SCOPE, job("deadly"))
    await count_attempt(context.log, placed.position, ATTEMPTS_MAX)
    async with running(work(context, "rater", perform, 1)):
        (parked,) = await answered(context.log, JobParked, 1)

    assert parked.workers_died
    assert perform.calls == []


@pytest.mark.parametrize(("error", "died"), [("5 workers died on it", True), ("KeyError('workers died')", False)])
def test_a_job_that_the_first_release_parked_says_whether_its_workers_died(error, died):
    assert JobParked.model_validate_json(f'{{"job":"old","round":1,"error":"{error}"}}').workers_died == died


async def test_heartbeats_keep_a_long_job_from_being_run_twice(context, perform):
    await context.log.append(SCOPE, job("long", SLOW))
    async with running(work(context, "rater", perform, 2)):
        await answered(context.log, JobDone, 1)

    assert perform.calls == [SLOW]


async def test_a_live_job_does_not_wait_for_other_lanes_and_a_cancelled_job_is_stopped(context, perform):
    async with running(work(context, "rater", perform, 1)):
        for lane in ("batch", "private"):
            await context.log.append(SCOPE, job(lane, BLOCKS, lane))
        await eventually(lambda: len(perform.calls) == 2)
        await context.log.append(SCOPE, job("live"))
        assert [each.job for each in await answered(context.log, JobDone, 1)] == ["live"]

        await context.log.append(SCOPE, JobCancelled(job="batch"))

        await eventually(perform.cancelled.is_set)


async def test_owners_take_turns(context, perform):
    for number in range(20):
        await context.log.append(SCOPE, job(f"greedy-{number}"))
    await context.log.append(SCOPE, job("modest", owner="cy"))
    async with running(work(context, "rater", perform, 1)):
        done = [each.job for each in await answered(context.log, JobDone, 21)]

    assert done.index("modest") <= WINDOWS["live"] + 1


async def test_jobs_survive_a_stopped_worker_and_a_wiped_queue(context, perform):
    async with running(work(context, "rater", perform, 1)):
        for request in (job("held", BLOCKS), job("waiting")):
            await context.log.append(SCOPE, request)
        await eventually(lambda: perform.calls)
    await context.jetstream.delete_stream(JOBS_STREAM)
    perform.release.set()

    async with running(work(context, "rater", perform, 1)):
        assert {each.job for each in await answered(context.log, JobDone, 2)} == {"held", "waiting"}


async def test_a_job_offered_again_while_it_runs_is_neither_run_nor_counted_twice(context, perform, monkeypatch):
    monkeypatch.setattr(jobs, "LEASE", timedelta(minutes=5))
    placed = await context.log.append(SCOPE, job("held", BLOCKS))
    async with running(work(context, "rater", perform, 2)):
        await eventually(lambda: perform.calls)
        await context.jetstream.delete_stream(JOBS_STREAM)
        await context.log.append(SCOPE, job("behind it"))
        await answered(context.log, JobDone, 1)

        assert perform.calls == [BLOCKS, QUICK]
        assert (await open_request(context.log, placed.position, "rater"))[1] == 1


async def test_jobs_that_died_together_are_tried_apart_and_others_do_not_wait(context, perform):
    for name in ("deadly", "bystander"):
        placed = await context.log.append(SCOPE, job(name, BLOCKS, owner=name))
        await count_attempt(context.log, placed.position, ATTEMPTS_TRUSTED)
    async with running(work(context, "rater", perform, 3)):
        await eventually(lambda: perform.calls)
        await context.log.append(SCOPE, job("new"))
        await answered(context.log, JobDone, 1)
        assert perform.calls == [BLOCKS, QUICK]

        perform.release.set()

        await answered(context.log, JobDone, 3)


async def test_a_result_is_kept_until_postgres_is_back(context, perform, monkeypatch):
    await context.log.append(SCOPE, job("done"))
    append, refusals = context.log.append, [ConnectionRefusedError()] * ATTEMPTS_MAX

    async def append_after_an_outage(*arguments):
        if refusals:
            raise refusals.pop()
        return await append(*arguments)

    monkeypatch.setattr(context.log, "append", append_after_an_outage)
    async with running(work(context, "rater", perform, 1)):
        await answered(context.log, JobDone, 1)

    assert perform.calls == [QUICK]


async def test_a_queue_that_another_release_set_up_is_taken_over_with_its_jobs(context, perform):
    await context.log.append(SCOPE, job("waiting"))
    await eventually(lambda: _is_queued(context))
    await context.jetstream.add_consumer(
        JOBS_STREAM, durable_name="rater-live", filter_subject="jobs.rater.live.*", max_waiting=512
    )

    async with running(work(context, "rater", perform, 1)):
        assert [done.job for done in await answered(context.log, JobDone, 1)] == ["waiting"]


async def _is_queued(context):
    with suppress(NotFoundError):
        return (await context.jetstream.stream_info(JOBS_STREAM)).state.messages
