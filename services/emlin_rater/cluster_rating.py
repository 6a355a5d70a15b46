"""Rating a file on every rater replica, as batch jobs.

A job is named by its content, and a file is always cut at the same places. So running the same command again takes up
the chunks whose results have not expired, and nothing has to be remembered for a run to be resumed.
"""

import asyncio
import secrets
from collections import deque
from collections.abc import AsyncGenerator, Generator, Iterable, Iterator
from contextlib import closing, suppress
from typing import Literal, cast

from emlin.contracts.base import Model, Scope
from emlin.contracts.jobs import JobCancelled, JobRequested, Result, Task
from emlin.contracts.sudoku.jobs import ChunkRated, RateChunk
from emlin.errors import BadInput, Unreachable
from emlin.eventlog.bulk_jobs import BulkJob, Parked
from emlin.eventlog.jobs import WINDOWS
from emlin.eventlog.store import POSTGRES_ERRORS, Caused, open_log
from emlin.platform.threads import Cancel, Cancelled
from emlin.platform.watch import listen_for_appends
from emlin.sudoku.puzzle import CELL_COUNT
from emlin.sudoku.rater import RATER_VERSION, Rated, Status
from emlin.sudoku.rating import Rating
from emlin.sudoku.rating_batch import Criteria, RatedChunk, rate_chunks

SCOPE = Scope("batch", "ratings")
CHUNK_MIN, CHUNK_MAX = 8, 2000


def require_same_rater(version: str) -> None:
    if version != RATER_VERSION:
        raise ValueError(f"this rater is {RATER_VERSION}, but the command's is {version}")


def rate_chunk(task: RateChunk, cancel: Cancel) -> ChunkRated:
    """Do one rating job, on a rater replica."""
    require_same_rater(task.rater_version)
    seen: dict[Rated, int] = {}
    picks: list[int] = []
    microseconds: list[int] = []
    for part in rate_chunks([task.cells.encode()], Criteria(task.mode, task.at_least, task.at_most), threads=1):
        if cancel.is_set():
            raise Cancelled("the job was cancelled")
        picks += [seen.setdefault(rated, len(seen)) for rated in part.results]
        microseconds += [round(seconds * 1e6) for seconds in part.seconds]
    results = tuple(f"{rated.rating} {rated.order_dependent:d} {rated.status}" for rated in seen)
    return ChunkRated(results=results, picks=tuple(picks), microseconds=tuple(microseconds))


def rate_on_cluster(postgres_url: str, chunks: Iterable[bytes], criteria: Criteria) -> Iterator[RatedChunk]:
    """Rate chunks as `rate_chunks` does, through jobs. Closing it cancels those that are still open."""
    tasks = (
        RateChunk(cells=cells.decode(), rater_version=RATER_VERSION, **criteria._asdict()) if cells else None
        for cells in _cut(chunks)
    )
    with closing(run_jobs(postgres_url, tasks, WINDOWS["batch"])) as results:
        for result in results:
            yield RatedChunk([], []) if result is None else _unpacked(result)


def run_jobs(postgres_url: str, tasks: Iterator[Task | None], window: int) -> Generator[Result | None]:
    """Yield each task's result in order, with `window` jobs open at once. None, in or out, means nothing is ready."""
    results = _results(postgres_url, tasks, window)

    async def step() -> Result | Literal[False] | None:
        return await anext(results, False)

    with asyncio.Runner() as runner:
        try:
            while (result := runner.run(step())) is not False:
                yield result
        except Parked as parked:
            raise BadInput(f"the raters keep failing on a job ({parked}); run this again to retry it") from None
        except POSTGRES_ERRORS as error:
            raise Unreachable(f"lost the connection to Postgres ({error}); run this again to resume") from None
        finally:
            runner.run(results.aclose())


def _cut(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Cut the puzzles into jobs: small at first, so that a few hard ones spread too, and then larger and cheaper."""
    waiting, passed = bytearray(), 0
    for chunk in chunks:
        waiting += chunk
        while len(waiting) >= (size := min(CHUNK_MAX, max(CHUNK_MIN, passed // 4)) * CELL_COUNT):
            yield bytes(waiting[:size])
            del waiting[:size]
            passed += size // CELL_COUNT
        if not chunk:
            yield b""
    if waiting:
        yield bytes(waiting)


async def _results(postgres_url: str, tasks: Iterator[Task | None], window: int) -> AsyncGenerator[Result | None]:
    owner = secrets.token_hex(4)
    jobs: deque[BulkJob] = deque()
    async with open_log(postgres_url, connections=2) as log, listen_for_appends(log) as wait_for_append:
        try:
            while (task := next(tasks, False)) is not False or jobs:
                if isinstance(task, Model):
                    jobs.append(job := BulkJob(log, SCOPE, JobRequested(job="", lane="batch", owner=owner, task=task)))
                    with suppress(Parked):  # Running the command again is how the host retries a parked job.
                        await job.refresh()
                    if job.needs_request:
                        await job.request()
                    if len(jobs) < window:
                        continue
                # While a task is awaited, look just once.
                while (result := await _take_oldest(jobs)) is None and task is not None:
                    yield None
                    await wait_for_append()
                yield result
        finally:
            cancelled = [JobCancelled(job=each.job, round=each.round) for job in jobs if (each := job.open_request)]
            with suppress(*POSTGRES_ERRORS):
                await log.append_all(SCOPE, [Caused(each) for each in cancelled])


async def _take_oldest(jobs: deque[BulkJob]) -> Result | None:
    """Remove the oldest job and return its result, if it is done. Raises Parked."""
    if not jobs:
        return None
    await (oldest := jobs[0]).refresh()
    if oldest.needs_request:  # Its blob has expired, or another run of the same file has cancelled it.
        await oldest.request()
    return jobs.popleft().result if oldest.result else None


def _unpacked(chunk: Result) -> RatedChunk:
    assert isinstance(chunk, ChunkRated)
    fields = (result.split(" ", 2) for result in chunk.results)
    results = [Rated(Rating.parse(rating), order == "1", cast(Status, status)) for rating, order, status in fields]
    return RatedChunk([results[pick] for pick in chunk.picks], [each / 1e6 for each in chunk.microseconds])
