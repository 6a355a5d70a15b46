"""A fit as a job: the events that start and end it, and the work itself."""

import gzip
import io
import json
from collections.abc import Callable
from datetime import datetime
from typing import Any

from emlin.contracts.base import Event
from emlin.contracts.jobs import JobAnswered, JobDone, JobRequested
from emlin.contracts.loong.events import (
    CollectionFitted,
    FitCollection,
    LoongFitFailed,
    LoongFitFinished,
    LoongFitRequested,
    LoongGameAdded,
)
from emlin.contracts.loong.values import SERVICE, FitReport, GameOutcome, TableSummary
from emlin.contracts.values import blob_name
from emlin.loong.findings import Table
from emlin.loong.fitting import fit
from emlin.loong.library import RECORD_BYTES_MAX
from emlin.loong.maps import Map, parse_map
from emlin.loong.replays import Game, parse_replay
from emlin.loong.shelf import Collection
from emlin.platform.decider import Decider
from emlin.platform.files import as_text
from emlin.platform.threads import Cancel

GetBlob = Callable[[str], bytes]

_NO_TEAM = "~"


def _decide(_: None, event: Event, at: datetime) -> list[Event]:
    if isinstance(event, LoongFitRequested):
        task = FitCollection(team=event.team, collection=event.collection, fit=event.fit)
        owner = event.team or _NO_TEAM
        job = f"{owner}/{event.collection}/{event.fit}"
        return [JobRequested(job=job, service=SERVICE, lane="batch", owner=owner, task=task)]
    assert isinstance(event, JobAnswered)
    owner, collection, number = event.job.split("/")
    team = None if owner == _NO_TEAM else owner
    if isinstance(event, JobDone) and isinstance(event.result, CollectionFitted):
        return [LoongFitFinished(team=team, collection=collection, fit=int(number), report=event.result.report)]
    detail = "the fitter could not finish it; ask again, or tell the host"
    return [LoongFitFailed(team=team, collection=collection, fit=int(number), detail=detail)]


DISPATCHER = Decider(
    initial=None, streams=lambda _: [], evolve=lambda *_: None, hears=(LoongFitRequested, JobAnswered), decide=_decide
)


def map_from(content: bytes) -> Map:
    return parse_map(as_text(content, "the map"))


def game_from(added: LoongGameAdded, get: GetBlob, cancel: Cancel | None = None) -> Game:
    return parse_replay(b"".join(map(get, added.parts)), added.seed, added.replay, cancel=cancel)


def record_from(content: bytes) -> dict[str, Any]:
    record: dict[str, Any] = json.loads(gzip.GzipFile(fileobj=io.BytesIO(content)).read(RECORD_BYTES_MAX))
    return record


def _stored(table: Table, put: Callable[[bytes], object]) -> TableSummary:
    record = table.to_json()
    files = table.map.text.encode(), gzip.compress(json.dumps(record).encode(), compresslevel=6, mtime=0)
    for content in files:
        put(content)
    shared = {name: value for name, value in record.items() if name in TableSummary.model_fields}
    stored = {"map": blob_name(files[0]), "record": blob_name(files[1]), "size": sum(map(len, files))}
    return TableSummary.model_validate(shared | stored | {"games": len(table.games)})


def fit_collection(
    collection: Collection,
    number: int,
    get: GetBlob,
    put: Callable[[bytes], object],
    on_step: Callable[[str], None],
    cancel: Cancel,
) -> CollectionFitted:
    fitting = collection.fitting(number)
    refined = collection.fitting(fitting.asked.refines).report if fitting.asked.refines else None
    on_step(f"reading {len(fitting.games)} games" + (f", to refine fit {fitting.asked.refines}" if refined else ""))
    found = fit(
        map_from(b"".join(map(get, collection.opened.parts))),
        [game_from(added, get, cancel) for added in fitting.games.values()],
        earlier=[map_from(get(table.map)) for table in (refined.tables if refined else ())],
        cancel=cancel,
        on_step=on_step,
        **fitting.asked.bounds.model_dump(),
    )
    report = FitReport(
        games=tuple(GameOutcome.model_validate(game.to_json()) for game in found.games),
        tables=tuple(_stored(table, put) for table in found.tables),
        max_gap=found.max_gap,
        cut_short=found.cut_short,
        more_games_would_help=found.more_games_would_help,
    )
    return CollectionFitted(report=report)
