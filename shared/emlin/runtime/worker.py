"""Takes jobs from the queue and runs them in threads, with heartbeats, retries and cancellation."""

import asyncio
import os
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import NoReturn, get_args

import structlog
from nats.aio.msg import Msg

from emlin.bus.job_queue import subscribe
from emlin.contracts.base import Scope
from emlin.contracts.jobs import JobAnswered, JobDone, JobParked, JobRequested, Lane, Result, Task
from emlin.eventlog.jobs import claim, count_attempt, open_request, renew
from emlin.eventlog.record import Record
from emlin.eventlog.store import POSTGRES_TROUBLE
from emlin.runtime.service import PASSING_TROUBLE, Context, cause_of, first_of, frames_of, persist
from emlin.sudoku.rater import Cancel

ATTEMPTS_MAX = 5
ATTEMPTS_TRUSTED = 2
HEARTBEAT_SECONDS = 0.5
RETRY_SECONDS = 1.0

# Every lane has threads of its own, so no live job waits for a slot; the kernel gives live threads the processor.
_NICENESS: dict[Lane, int] = {"live": 0, "private": 5, "batch": 15}

Perform = Callable[[Task, Cancel], Result]

logger = structlog.get_logger()


async def work(context: Context, service: str, perform: Perform, threads: int) -> None:
    # A job that kills its process takes its neighbours along. Trying one suspect at a time tells them apart.
    suspect = asyncio.Lock()
    slots = (_Slot(context, service, lane, perform, suspect) for lane in get_args(Lane) for _ in range(threads))
    await first_of(*(slot.run() for slot in slots))


class _Slot:
    """One thread, which holds one job at a time."""

    def __init__(self, context: Context, service: str, lane: Lane, perform: Perform, suspect: asyncio.Lock) -> None:
        self._suspect = suspect
        self._context, self._service, self._lane, self._perform = context, service, lane, perform
        self._thread = ThreadPoolExecutor(1, initializer=give_way, initargs=(_NICENESS[lane],))

    async def run(self) -> NoReturn:
        with self._thread:
            await persist(f"{self._lane} jobs", self._take_jobs)

    async def _take_jobs(self) -> None:
        async with subscribe(self._context.jetstream, self._service, self._lane) as queue:
            while True:
                (message,) = await queue.take()
                is_settled = await self._handle(message)
                await (message.ack() if is_settled else message.nak(delay=RETRY_SECONDS))

    async def _handle(self, message: Msg) -> bool:
        """False if the job should be offered again."""
        if not (found := await open_request(self._context.log, int(message.data), self._service)):
            return True
        record, attempts = found
        if attempts < ATTEMPTS_TRUSTED:
            return await self._attempt(message, record)
        if self._suspect.locked():
            return False
        async with self._suspect:
            return await self._attempt(message, record)

    async def _attempt(self, message: Msg, record: Record) -> bool:
        log = self._context.log
        if not (attempts := await claim(log, record.position)):
            return False  # NATS has lost track of a job that another worker still runs.
        try:
            is_answered = await self._answer(message, record, attempts)
        except (asyncio.CancelledError, *PASSING_TROUBLE):
            with suppress(*PASSING_TROUBLE):  # Being stopped, or cut off, is not the job's fault.
                await count_attempt(log, record.position, -1)
                await message.nak()
            raise
        if not is_answered:
            await count_attempt(log, record.position, 0)
        return is_answered

    async def _answer(self, message: Msg, record: Record, attempts: int) -> bool:
        """False if the job should be tried again."""
        request = record.event()
        assert isinstance(request, JobRequested)
        answer: JobAnswered
        if attempts > ATTEMPTS_MAX:
            answer = JobParked(job=request.job, round=request.round, error=f"{ATTEMPTS_MAX} workers died on it")
        elif not (finished := await self._run(message, record.position, request.task)):
            return True
        elif not (error := finished.exception()):
            answer = JobDone(job=request.job, round=request.round, result=finished.result())
        else:
            fault = {"trouble": cause_of(error), "exception": frames_of(error)}
            logger.error("job failed", position=record.position, origin=record.origin, **fault)
            if attempts < ATTEMPTS_MAX:
                return False
            answer = JobParked(job=request.job, round=request.round, error=repr(error)[:500])
        await self._record(message, answer, record)
        logger.info("recorded", origin=record.origin, events=type(answer).__name__)
        return True

    async def _record(self, message: Msg, answer: JobAnswered, request: Record) -> None:
        """Waits for Postgres, since giving up would waste the work and count against the job."""
        while True:
            with suppress(*POSTGRES_TROUBLE):
                await self._context.log.append(Scope.parse(request.scope), answer, request)
                return
            await _keep(message)
            await asyncio.sleep(HEARTBEAT_SECONDS)

    async def _run(self, message: Msg, position: int, task: Task) -> "asyncio.Future[Result] | None":
        """The finished work, or None if the job was cancelled or answered elsewhere meanwhile."""
        cancel = Cancel()
        running = asyncio.wrap_future(self._thread.submit(self._perform, task, cancel))
        try:
            while not (await asyncio.wait([running], timeout=HEARTBEAT_SECONDS))[0]:
                await _keep(message)
                with suppress(*PASSING_TROUBLE):  # The work is still good if Postgres comes back.
                    if not await renew(self._context.log, position):
                        return None
            return running
        finally:
            cancel.set()
            running.cancel()


async def _keep(message: Msg) -> None:
    with suppress(*PASSING_TROUBLE):
        await message.in_progress()


def give_way(niceness: int) -> None:
    if sys.platform == "linux":  # Elsewhere this would slow the whole process.
        thread = threading.get_native_id()
        os.setpriority(os.PRIO_PROCESS, thread, min(19, os.getpriority(os.PRIO_PROCESS, thread) + niceness))
