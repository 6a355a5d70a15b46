"""Turns each request for a fit into a job, and the job's answer into the event that ends the fit."""

from datetime import datetime

from emlin.contracts.base import Event
from emlin.contracts.jobs import JobAnswered, JobDone, JobRequested
from emlin.contracts.loong.events import (
    CollectionFitted,
    FitCollection,
    LoongFitFailed,
    LoongFitFinished,
    LoongFitRequested,
)
from emlin.contracts.loong.values import SERVICE
from emlin.platform.decider import Decider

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
    initial=None,
    streams=lambda _: [],
    evolve=lambda *_: None,
    reacts_to=(LoongFitRequested, JobAnswered),
    decide=_decide,
)
