"""Turns each request for a fit into a job, and the job's answer into the event that ends the fit."""

from datetime import datetime

from emlin.contracts.base import Event
from emlin.contracts.jobs import JobAnswered, JobDone, JobRequested
from emlin.contracts.loong import events
from emlin.contracts.loong.values import SERVICE
from emlin.platform.decider import Decider

_NO_TEAM = "~"


def _decide(_: None, event: Event, at: datetime) -> list[Event]:
    if isinstance(event, events.LoongFitRequested):
        task = events.FitCollection(team=event.team, collection=event.collection, fit=event.fit)
        owner = event.team or _NO_TEAM
        job = f"{owner}/{event.collection}/{event.fit}"
        return [JobRequested(job=job, service=SERVICE, lane="batch", owner=owner, task=task)]
    assert isinstance(event, JobAnswered)
    owner, collection, number = event.job.split("/")
    fit = {"team": None if owner == _NO_TEAM else owner, "collection": collection, "fit": int(number)}
    if isinstance(event, JobDone) and isinstance(event.result, events.CollectionFitted):
        return [events.LoongFitFinished(**fit, report=event.result.report)]
    return [events.LoongFitFailed(**fit, detail="the fitter could not finish it; ask again, or tell the host")]


DISPATCHER = Decider(
    initial=None,
    streams=lambda _: [],
    evolve=lambda *_: None,
    reacts_to=(events.LoongFitRequested, JobAnswered),
    decide=_decide,
)
