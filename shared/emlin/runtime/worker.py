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

from emlin.bus.follow import IDLE_SECONDS
from emlin.bus.job_queue import subscribe
from emlin.contracts.base import Scope
from emlin.contracts.jobs import JobAnswered, JobDone, JobParked, JobRequested, Lane, Result, Task
from emlin.eventlog.jobs import count_attempt, is_open
from emlin.eventlog.record import Record
from emlin.runtime.service import PASSING_TROUBLE, Context, first_of, persist
from emlin.sudoku.rater import Cancel

ATTEMPTS_MAX = 5
HEARTBEAT_SECONDS = 0.5
RETRY_SECONDS = 1.0

# Every lane has threads of its own, so no live job waits for a slot; the kernel gives live threads the processor.
_NICENESS: dict[Lane, int] = {"live": 0, "private": 10, "batch": 19}

Perform = Callable[[Task, Cancel], Result]

logger = structlog.get_logger()


async def work(context: Context, service: str, perform: Perform, threads: int) -> None:
    slots = (_Slot(context, service, lane, perform) for lane in get_args(Lane) for _ in range(threads))
    await first_of(*(slot.run() for slot in slots))


class _Slot:
    """One thread, which holds one job at a time."""

    def __init__(self, context: Context, service: str, lane: Lane, perform: Perform) -> None:
        self._context, self._service, self._lane, self._perform = context, service, lane, perform
        self._thread = ThreadPoolExecutor(1, initializer=_give_way, initargs=(_NICENESS[lane],))

    async def run(self) -> NoReturn:
        with self._thread:
            await persist(f"{self._lane} jobs", self._take_jobs)

    async def _take_jobs(self) -> None:
        subscription = await subscribe(self._context.jetstream, self._service, self._lane)
        try:
            while True:
                try:
                    (message,) = await subscription.fetch(1, timeout=IDLE_SECONDS)
                except TimeoutError:
                    await subscription.consumer_info()  # Raises if NATS has been wiped.
                else:
                    await self._handle(message)
        finally:
            with suppress(*PASSING_TROUBLE):
                await subscription.unsubscribe()

    async def _handle(self, message: Msg) -> None:
        log, position = self._context.log, int(message.data)
        attempts = await count_attempt(log, position)
        if attempts is None or not (record := await log.at(position)):
            await message.ack()
            return
        try:
            answered = await self._answer(message, record, attempts)
        except (asyncio.CancelledError, *PASSING_TROUBLE):
            with suppress(*PASSING_TROUBLE):  # Being stopped, or cut off, is not the job's fault.
                await message.nak()
                await count_attempt(log, position, -1)
            raise
        await (message.ack() if answered else message.nak(delay=RETRY_SECONDS))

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
            logger.error("job failed", position=record.position, origin=record.origin, exc_info=error)
            if attempts < ATTEMPTS_MAX:
                return False
            answer = JobParked(job=request.job, round=request.round, error=repr(error)[:500])
        await self._context.log.append(Scope.parse(record.scope), answer, record)
        logger.info("recorded", origin=record.origin, events=type(answer).__name__)
        return True

    async def _run(self, message: Msg, position: int, task: Task) -> "asyncio.Future[Result] | None":
        """The finished work, or None if the job was cancelled or answered elsewhere meanwhile."""
        cancel = Cancel()
        running = asyncio.wrap_future(self._thread.submit(self._perform, task, cancel))
        try:
            while not (await asyncio.wait([running], timeout=HEARTBEAT_SECONDS))[0]:
                with suppress(*PASSING_TROUBLE):  # The work is still good if a server comes back in time.
                    await message.in_progress()
                    if not await is_open(self._context.log, position):
                        return None
            return running
        finally:
            cancel.set()
            running.cancel()


def _give_way(niceness: int) -> None:
    if sys.platform == "linux":  # Elsewhere this would slow the whole process.
        thread = threading.get_native_id()
        os.setpriority(os.PRIO_PROCESS, thread, min(19, os.getpriority(os.PRIO_PROCESS, thread) + niceness))
