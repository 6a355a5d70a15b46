"""The replay-fitter service: Loong fits, as jobs, on as many replicas as you like."""

import asyncio
from collections.abc import Awaitable, Callable
from concurrent.futures import wait
from functools import partial
from itertools import count
from typing import TypeVar

from emlin.contracts.jobs import Result, Task
from emlin.contracts.loong.events import FitCollection, LoongFitStepped
from emlin.contracts.loong.values import SCOPE, SERVICE, STEPS_MAX
from emlin.eventlog.blobs import get_blob, put_blob
from emlin.eventlog.store import POSTGRES_ERRORS, EventLog
from emlin.loong import Cancel, Cancelled
from emlin.loong.serving import DISPATCHER, fit_collection
from emlin.platform.runner import react
from emlin.platform.service import Context, first_of
from emlin.platform.worker import work
from emlin_replay_fitter.storage import Shelves

PAUSE_SECONDS = 0.2

Answer = TypeVar("Answer")


async def _patiently(ask: Callable[[], Awaitable[Answer]]) -> Answer:
    """An outage of Postgres must not count against the job."""
    while True:
        try:
            return await ask()
        except POSTGRES_ERRORS:
            await asyncio.sleep(PAUSE_SECONDS)


def _perform(loop: asyncio.AbstractEventLoop, log: EventLog, shelves: Shelves, task: Task, cancel: Cancel) -> Result:
    """It runs in a worker's thread, and reaches the log through the service's loop."""
    assert isinstance(task, FitCollection)
    steps = count(1)

    def call(ask: Callable[[], Awaitable[Answer]]) -> Answer:
        future = asyncio.run_coroutine_threadsafe(_patiently(ask), loop)
        while not wait([future], PAUSE_SECONDS).done:
            if cancel.is_set():
                future.cancel()
                raise Cancelled
        return future.result()

    def note(text: str) -> None:
        if (step := next(steps)) <= STEPS_MAX:
            event = LoongFitStepped(team=task.team, collection=task.collection, fit=task.fit, step=step, text=text)
            call(lambda: log.append(SCOPE, event))

    return fit_collection(
        call(lambda: shelves.shelf(task.team)).collection(task.collection),
        task.fit,
        get=lambda name: call(lambda: get_blob(log, name)),
        put=lambda content: call(lambda: put_blob(log, content)),
        on_step=note,
        cancel=cancel,
    )


async def serve(context: Context) -> None:
    perform = partial(_perform, asyncio.get_running_loop(), context.log, Shelves(context.log))
    await first_of(react(context, SERVICE, SCOPE, DISPATCHER), work(context, SERVICE, perform, threads=1))
