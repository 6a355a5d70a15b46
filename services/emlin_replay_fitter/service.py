"""The replay-fitter service: it decodes uploads and runs fits as jobs, on any number of replicas."""

import asyncio
import gzip
import json
from collections.abc import Awaitable, Callable
from concurrent.futures import wait
from functools import partial
from itertools import count
from typing import TypeVar

from nats.aio.msg import Msg

from emlin import loong
from emlin.client.loong_repository import TeamRepository
from emlin.contracts.jobs import Result, Task
from emlin.contracts.loong.events import CollectionFitted, FitCollection, LoongFitStepped
from emlin.contracts.loong.requests import CALLS
from emlin.contracts.loong.values import SCOPE, SERVICE, STEPS_MAX, FitReport, TableSummary
from emlin.eventlog.blobs import put_blob
from emlin.eventlog.store import EventLog
from emlin.loong.jobs import DISPATCHER
from emlin.loong.maps import decode_map
from emlin.platform.requests import Admitted, serve_requests
from emlin.platform.runner import react
from emlin.platform.service import Context, first_of, retry_during_outage
from emlin.platform.worker import work
from emlin_replay_fitter.requests import UPLOAD_SUBJECT

CANCEL_CHECK_SECONDS = 0.2

Value = TypeVar("Value")


def _fit(
    loop: asyncio.AbstractEventLoop, log: EventLog, repository: TeamRepository, task: Task, cancel: loong.Cancel
) -> Result:
    """Fit a collection in a worker's thread, which reaches the log through the service's event loop."""
    assert isinstance(task, FitCollection)
    steps = count(1)

    def call(function: Callable[..., Awaitable[Value]], *arguments: object) -> Value:
        future = asyncio.run_coroutine_threadsafe(retry_during_outage(partial(function, *arguments)), loop)
        while not wait([future], CANCEL_CHECK_SECONDS).done:
            if cancel.is_set():
                future.cancel()
                raise loong.Cancelled
        return future.result()

    def record_step(text: str) -> None:
        if (step := next(steps)) <= STEPS_MAX:
            stepped = LoongFitStepped(**task.model_dump(exclude={"kind"}), step=step, text=text)
            call(repository.change, task.team, stepped)

    collection, read = call(repository.load, task.team).collection(task.collection), partial(call, repository.read_file)
    request, games = collection.fit(task.fit).request, collection.fit(task.fit).games.values()
    refined = collection.fit(request.refines).report if request.refines else None
    record_step(f"reading {len(games)} games" + (f", to refine fit {request.refines}" if refined else ""))
    found = loong.fit(
        decode_map(read(*collection.opened.parts)),
        [loong.parse_replay(read(*game.parts), game.seed, game.replay, cancel=cancel) for game in games],
        earlier=[decode_map(read(table.map)) for table in (refined.tables if refined else ())],
        cancel=cancel,
        on_step=record_step,
        **request.bounds.model_dump(),
    )
    tables = [_store_table(table, partial(call, put_blob, log)) for table in found.tables]
    return CollectionFitted(report=FitReport.model_validate(found.to_json() | {"tables": tables}))


def _store_table(table: loong.Table, put: Callable[[bytes], str]) -> TableSummary:
    record = table.to_json()
    text, packed = table.map.text.encode(), gzip.compress(json.dumps(record).encode(), compresslevel=6, mtime=0)
    stored = {"map": put(text), "record": put(packed), "size": len(text) + len(packed), "games": len(table.games)}
    return TableSummary.model_validate(record | stored, extra="ignore")


def _admit(repository: TeamRepository, upload: Msg) -> Admitted:
    name, _, team = upload.subject.rpartition(".")
    return Admitted(partial(repository.answer, team, CALLS[name].request.model_validate_json(upload.data)))


async def serve(context: Context) -> None:
    repository = TeamRepository(context.log)
    await first_of(
        serve_requests(context.nats, UPLOAD_SUBJECT.format(verb="*", team="*"), SERVICE, partial(_admit, repository)),
        react(context, SERVICE, SCOPE, DISPATCHER),
        work(context, SERVICE, partial(_fit, asyncio.get_running_loop(), context.log, repository), threads=1),
    )
