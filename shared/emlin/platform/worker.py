"""Takes jobs from the queue and runs them, with heartbeats, retries and cancellation."""

import asyncio
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial
from typing import NoReturn, get_args

import structlog
from nats.aio.msg import Msg
from nats.errors import Error as NatsError

from emlin.contracts.base import Scope
from emlin.contracts.jobs import (
    BulkBlob,
    JobAnswered,
    JobCancelled,
    JobDone,
    JobParked,
    JobRequested,
    Lane,
    Result,
    Task,
    parse_payload,
)
from emlin.eventlog.blobs import get_bulk_blob, put_bulk_blob
from emlin.eventlog.jobs import claim, count_attempt, open_request, renew
from emlin.eventlog.record import Record
from emlin.eventlog.store import POSTGRES_ERRORS, EventLog
from emlin.platform.bus.job_queue import subscribe
from emlin.platform.service import (
    TRANSIENT_ERRORS,
    Context,
    cause_of,
    first_of,
    frames_of,
    retry_during_outage,
    run_with_restart,
)
from emlin.platform.threads import Cancel, lower_priority

ATTEMPTS_MAX = 5
ATTEMPTS_TRUSTED = 2
HEARTBEAT_SECONDS = 0.5
RETRY_SECONDS = 1.0

# Every lane has threads of its own, so no live job waits for a slot; the kernel gives live threads the processor.
_NICENESS: dict[Lane, int] = {"live": 0, "private": 5, "batch": 15}

Perform = Callable[[Task, Cancel], Result]
PerformAsync = Callable[[Task, Record], Awaitable[Result]]  # The record is the job's request.

logger = structlog.get_logger()


async def work(context: Context, service: str, perform: Perform, threads: int) -> None:
    """Run a service's jobs that compute. Each lane has this many threads."""
    # A job that kills its process takes its neighbours along. Trying one suspect at a time tells them apart.
    suspect = asyncio.Lock()
    with ExitStack() as stack:
        slots = []
        for lane in get_args(Lane) * threads:
            thread = stack.enter_context(ThreadPoolExecutor(1, initializer=lower_priority, initargs=(_NICENESS[lane],)))
            slots.append(_Slot(context, service, lane, partial(_in_thread, thread, perform), suspect))
        await first_of(*(slot.run() for slot in slots))


async def work_async(
    context: Context, service: str, lane: Lane, perform: PerformAsync, slots: int, only: Scope | None = None
) -> None:
    """Run jobs that mostly wait. One is cancelled if its job is, and an outage does not count against it.

    With `only`, the jobs of other scopes are left for other workers.
    """
    suspect = asyncio.Lock()
    await first_of(*(_Slot(context, service, lane, perform, suspect, only).run() for _ in range(slots)))


async def _in_thread(thread: ThreadPoolExecutor, perform: Perform, task: Task, _: Record) -> Result:
    cancel = Cancel()
    try:
        return await asyncio.wrap_future(thread.submit(perform, task, cancel))
    finally:
        cancel.set()


@dataclass
class _Slot:
    """Takes and runs one job at a time."""

    _context: Context
    _service: str
    _lane: Lane
    _perform: PerformAsync
    _suspect_lock: asyncio.Lock
    _only: Scope | None = None

    async def run(self) -> NoReturn:
        await run_with_restart(f"{self._lane} jobs", self._take_jobs)

    async def _take_jobs(self) -> None:
        async with subscribe(self._context.jetstream, self._service, self._lane) as queue:
            while True:
                (message,) = await queue.take()
                is_finished = await self._handle(message)
                await (message.ack() if is_finished else message.nak(delay=RETRY_SECONDS))

    async def _handle(self, message: Msg) -> bool:
        """Run the job that a message names. Return False if it should be offered again."""
        if not (found := await open_request(self._context.log, int(message.data), self._service)):
            return True
        record, attempts = found
        if self._only and record.scope != str(self._only):
            return False
        if attempts < ATTEMPTS_TRUSTED:
            return await self._attempt(message, record)
        if self._suspect_lock.locked():
            return False
        async with self._suspect_lock:
            return await self._attempt(message, record)

    async def _attempt(self, message: Msg, record: Record) -> bool:
        log = self._context.log
        if not (attempts := await claim(log, record.position)):
            return False  # NATS has lost track of a job that another worker still runs.
        try:
            is_answered = await self._answer(message, record, attempts)
        except (asyncio.CancelledError, *TRANSIENT_ERRORS):
            with suppress(*TRANSIENT_ERRORS):  # Being stopped, or cut off, is not the job's fault.
                await count_attempt(log, record.position, -1)
                await message.nak()
            raise
        if not is_answered:
            await count_attempt(log, record.position, 0)
        return is_answered

    async def _answer(self, message: Msg, record: Record, attempts: int) -> bool:
        """Run or park a claimed job, and record the answer. Return False if it should be tried again."""
        request = record.event()
        assert isinstance(request, JobRequested)
        if attempts > ATTEMPTS_MAX:
            deaths = f"{ATTEMPTS_MAX} workers died on it"
            parked = JobParked(job=request.job, round=request.round, error=deaths, workers_died=True)
            await self._record_answer(message, parked, record)
            return True
        try:
            if finished := await self._run(message, record, request):
                await self._record_answer(message, finished.result(), record)
        except Exception as error:
            if await self._is_outage(error):
                raise
            fault = {"trouble": cause_of(error), "exception": frames_of(error)}
            logger.error("job failed", position=record.position, origin=record.origin, **fault)
            if attempts < ATTEMPTS_MAX:
                return False
            parked = JobParked(job=request.job, round=request.round, error=repr(error)[:500])
            await self._record_answer(message, parked, record)
        return True

    async def _is_outage(self, error: Exception) -> bool:
        """Whether a job failed only because a server is down."""
        if isinstance(error, NatsError) or not isinstance(error, ConnectionError | TimeoutError):
            return isinstance(error, TRANSIENT_ERRORS)
        try:  # Postgres's client raises these two, but so may the job's own pipes and timers.
            await self._context.log.last_position()
        except POSTGRES_ERRORS:
            return True
        return False

    async def _record_answer(self, message: Msg, answer: JobAnswered, request: Record) -> None:
        """Append the answer. It waits for Postgres, since giving up would waste the work and count against the job."""
        await retry_during_outage(
            lambda: _append_answer(self._context.log, answer, request), lambda: _extend_ack_wait(message)
        )
        logger.info("recorded", origin=request.origin, events=type(answer).__name__)

    async def _run(self, message: Msg, record: Record, request: JobRequested) -> "asyncio.Future[JobAnswered] | None":
        """Do the work, with heartbeats. Return None if the job was cancelled or answered elsewhere meanwhile."""
        running = asyncio.ensure_future(self._work_on(record, request))
        try:
            while not (await asyncio.wait([running], timeout=HEARTBEAT_SECONDS))[0]:
                await _extend_ack_wait(message)
                with suppress(*TRANSIENT_ERRORS):  # The work is still good if Postgres comes back.
                    if not await renew(self._context.log, record.position):
                        return None
            return running
        finally:
            if running.cancel():
                await asyncio.wait([running])

    async def _work_on(self, record: Record, request: JobRequested) -> JobAnswered:
        """Do the task. If it has expired, the job is cancelled, and whoever still waits for it asks again."""
        if isinstance(task := request.task, BulkBlob):
            if not (content := await get_bulk_blob(self._context.log, request, task)):
                return JobCancelled(job=request.job, round=request.round)
            task = parse_payload(content)
        return JobDone(job=request.job, round=request.round, result=await self._perform(task, record))


async def _append_answer(log: EventLog, answer: JobAnswered, record: Record) -> None:
    """Append an answer to the request in `record`. A bulk job's result is stored in place of its task."""
    request = record.event()
    if isinstance(answer, JobDone) and isinstance(request, JobRequested) and isinstance(request.task, BulkBlob):
        blob = await put_bulk_blob(log, request, answer.result.model_dump_json().encode(), replacing=request.task)
        answer = answer.model_copy(update={"result": blob})
    await log.append(Scope.parse(record.scope), answer, record)


async def _extend_ack_wait(message: Msg) -> None:
    with suppress(*TRANSIENT_ERRORS):
        await message.in_progress()
