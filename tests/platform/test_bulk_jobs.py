"""Private checks and batch work leave only small events in the log. What is bulky is under a quota, and may expire."""

import asyncio
import hashlib
import io

import pytest

from emlin.client import Refused, connect
from emlin.client.groups import check_groups
from emlin.contracts.directory import DIRECTORY
from emlin.contracts.jobs import JobCancelled, JobDone, JobParked, JobRequested
from emlin.contracts.patterns.arenas import ArenaCreated, arena_scope
from emlin.contracts.sudoku.jobs import RateChunk, RatePuzzle
from emlin.errors import BadInput
from emlin.eventlog.bulk_jobs import BulkJob
from emlin.eventlog.jobs import parked_jobs, request_again
from emlin.eventlog.schema import migrate
from emlin.eventlog.transfer import export_log, import_log
from emlin.eventlog.verify import verify_log
from emlin.platform import credentials, worker
from emlin.platform.threads import Cancel
from emlin.sudoku.rater import RATER_VERSION
from emlin.sudoku.rating_batch import Criteria
from emlin_rater import cluster_rating
from tests.archives import reader_of
from tests.games import DEAL, POOL
from tests.groups.boards import FOUR
from tests.referees import eventually, logged, running, services
from tests.servers import PASSWORD

MAIN = arena_scope("main")
GRIDS = [claim.grid for claim in POOL[:16]]
ANY = Criteria()


@pytest.fixture
async def ada(context, settings, monkeypatch):
    monkeypatch.setattr(worker, "RETRY_SECONDS", 0.01)
    await context.log.append(DIRECTORY, ArenaCreated(arena="main"))
    async with (
        services(settings, "relay", "gateway"),
        connect(credentials.credential(settings, "ada", PASSWORD), patience=60) as client,
    ):
        yield client


async def exported(log):
    await export_log(log, file := io.BytesIO(), public=False)
    return file.getvalue()


async def expire_all(log):
    await log.database.execute("DELETE FROM bulk_blobs")


async def rated_on_cluster(settings):
    chunks = cluster_rating.rate_on_cluster(settings.postgres_url, ["".join(GRIDS).encode()], ANY)
    return [rated.rating for chunk in await asyncio.to_thread(list, chunks) for rated in chunk.results]


def fail(*_):
    raise MemoryError("a secret")


def sixteen_by_sixteen():
    """A full grid with two cells in five emptied, so that its report has many moves."""
    cells = [(row % 4 * 4 + row // 4 + column) % 16 for row in range(16) for column in range(16)]
    return "".join("." if place * 7 % 5 < 2 else "123456789ABCDEFG"[cell] for place, cell in enumerate(cells))


async def test_repeating_a_check_with_other_seconds_adds_little_to_the_log(ada, context, settings):
    async with services(settings, "rater"):
        reports = [await check_groups(ada, sixteen_by_sixteen(), seconds=seconds) for seconds in range(20, 30)]

    assert len(reports[0].model_dump_json()) > 50_000
    assert len(await exported(context.log)) < 15_000
    assert await context.log.database.fetchval("SELECT count(*) FROM bulk_blobs") == 1


async def test_no_puzzle_that_is_checked_or_rated_in_bulk_gets_into_the_log(ada, context, settings):
    async with services(settings, "rater"):
        assert (await ada.check(DEAL.grid)).rating == DEAL.rating
        assert await rated_on_cluster(settings) == [claim.rating for claim in POOL[:16]]

    export = (await exported(context.log)).decode()
    assert [grid for grid in (DEAL.grid, *GRIDS) if grid in export] == []


async def test_a_result_is_reused_until_it_expires_and_the_log_still_verifies(ada, context, settings):
    counts = []
    async with services(settings, "rater"):
        for _ in range(3):
            for _ in range(2):
                assert (await ada.check(DEAL.grid)).rating == DEAL.rating
                assert len(await rated_on_cluster(settings)) == len(GRIDS)
                counts.append(await context.log.database.fetchval("SELECT count(*) FROM events WHERE type = 'JobDone'"))
            await expire_all(context.log)

    assert counts == [3, 3, 6, 6, 9, 9]
    assert verify_log(reader_of(await exported(context.log))).events == await context.log.last_position()


async def test_a_job_whose_task_expires_in_the_queue_is_asked_for_again_by_whoever_waits(ada, context, settings):
    checking = asyncio.create_task(ada.check(DEAL.grid))
    rating = asyncio.create_task(rated_on_cluster(settings))

    async def all_are_queued():
        return await context.log.database.fetchval("SELECT count(*) FROM open_jobs") == 3

    await eventually(all_are_queued)
    await expire_all(context.log)

    async with services(settings, "rater"):
        assert ((await checking).rating, len(await rating)) == (DEAL.rating, len(GRIDS))
    assert len(await logged(context.log, MAIN, JobCancelled)) == 1


async def test_an_export_with_finished_and_open_bulk_jobs_is_imported_and_goes_on(context, settings):
    def check(grid):
        return BulkJob(context.log, MAIN, JobRequested(job="", lane="private", owner="ada", task=RatePuzzle(grid=grid)))

    async def result(job):
        await job.refresh()
        if job.needs_request:
            await job.request()
        return job.result

    async with services(settings, "relay", "rater"):
        first = await eventually(lambda: result(check(GRIDS[0])))
    await result(check(GRIDS[1]))
    export = await exported(context.log)
    await context.log.database.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
    async with context.log.database.acquire() as connection:
        await migrate(connection)

    await import_log(context.log, reader_of(export))

    assert await exported(context.log) == export
    async with services(settings, "relay", "rater"):
        assert await eventually(lambda: result(check(GRIDS[0]))) == first
        assert (await eventually(lambda: result(check(GRIDS[1])))).rating == POOL[1].rating


async def test_a_run_that_the_first_release_began_is_resumed(context, settings):
    """It put tasks and results in the events, and named a job by the hash of its task."""
    for start in (0, 8):
        task = RateChunk(cells="".join(GRIDS[start : start + 8]), rater_version=RATER_VERSION, **ANY._asdict())
        job = hashlib.sha256(task.model_dump_json().encode()).hexdigest()[:32]
        await context.log.append(cluster_rating.SCOPE, JobRequested(job=job, lane="batch", owner="old", task=task))
    await context.log.append(cluster_rating.SCOPE, JobDone(job=job, result=cluster_rating.rate_chunk(task, Cancel())))

    async with services(settings, "relay", "rater"):
        assert await rated_on_cluster(settings) == [claim.rating for claim in POOL[:16]]

    assert await context.log.last_position() == 4


@pytest.mark.parametrize(
    ("service", "ask"),
    [("rater", lambda bot: bot.check(DEAL.grid)), ("submission-validator", lambda bot: check_groups(bot, FOUR))],
)
async def test_a_parked_check_is_refused_until_the_host_retries_it(ada, context, settings, service, ask):
    async with running(worker.work(context, service, fail, 1)), asyncio.timeout(20):
        for _ in range(2):
            with pytest.raises(Refused, match="keeps failing") as refused:
                await ask(ada)

    (parked,) = await parked_jobs(context.log)
    assert refused.value.refusal.retry_after is None
    assert f"emlin log retry {parked.position}" in str(refused.value)
    assert "a secret" not in str(refused.value)
    assert len(await logged(context.log, MAIN, JobRequested)) == 1

    await request_again(context.log, parked)

    async with services(settings, "rater"):
        assert await ask(ada)
    assert await parked_jobs(context.log) == []


async def test_a_parked_chunk_ends_its_run_and_the_next_run_retries_it(ada, context, settings):
    async with running(worker.work(context, "rater", fail, 1)):
        with pytest.raises(BadInput, match=r"keep failing on a job .*a secret"):
            await rated_on_cluster(settings)
    assert {parked.round for parked in await logged(context.log, cluster_rating.SCOPE, JobParked)} == {1}

    async with services(settings, "rater"):
        assert len(await rated_on_cluster(settings)) == len(GRIDS)
    assert await parked_jobs(context.log) == []
