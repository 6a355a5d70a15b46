"""Loong's events and jobs. Each belongs to one team, or with no team to the operators, and nobody else may see it."""

from typing import Literal

from pydantic import Field

from emlin.contracts.base import OPERATORS, Event, only_for
from emlin.contracts.jobs import JobPayload
from emlin.contracts.loong.values import Bounds, CollectionName, FitReport, Label, Parts, Seed
from emlin.contracts.values import BlobName, Slug


def storage_stream(team: str | None) -> str:
    return f"shelf/{team or '~'}"  # Stored logs have this name.


def fits_stream(team: str | None) -> str:
    return f"fits/{team or '~'}"


class LoongEvent(Event):
    team: Slug | None

    @property
    def audience(self) -> str:
        return only_for(self.team) if self.team else OPERATORS


class LoongStorageEvent(LoongEvent):
    """A change that a team or the host has made to the team's storage."""

    schema_version = 2
    change: int | None = Field(None, exclude=True)  # Schema 1 numbered the changes. Nothing reads this.

    @property
    def stream(self) -> str:
        return storage_stream(self.team)


class LoongQuotaSet(LoongStorageEvent):
    bytes: int


class LoongPartStored(LoongStorageEvent):
    part: BlobName
    size: int

    @property
    def named_blobs(self) -> tuple[str, ...]:
        return (self.part,)


class LoongCollectionOpened(LoongStorageEvent):
    collection: CollectionName
    parts: Parts  # Of the published map.
    map_name: str


class LoongGameAdded(LoongStorageEvent):
    collection: CollectionName
    replay: Label
    seed: Seed
    parts: Parts


class LoongGameRemoved(LoongStorageEvent):
    collection: CollectionName
    replay: Label


class LoongFitRequested(LoongStorageEvent):
    collection: CollectionName
    fit: int
    bounds: Bounds
    refines: int | None  # The latest fit that had finished.


class LoongFitEvent(LoongEvent):
    collection: CollectionName
    fit: int

    @property
    def stream(self) -> str:
        return fits_stream(self.team)


class LoongFitStepped(LoongFitEvent):
    step: int  # A job that is run again repeats its steps, and each is recorded once.
    text: str

    @property
    def key(self) -> str:
        return f"{self.stream}/{self.collection}/{self.fit}/step/{self.step}"


class LoongFitFinished(LoongFitEvent):
    report: FitReport

    @property
    def named_blobs(self) -> tuple[str, ...]:
        return self.report.named_blobs


class LoongFitFailed(LoongFitEvent):
    detail: str


class FitCollection(JobPayload):
    """The task of fitting the games that a collection held when the fit was asked for."""

    kind: Literal["loong-fit"] = "loong-fit"
    team: Slug | None
    collection: CollectionName
    fit: int


class CollectionFitted(JobPayload):
    kind: Literal["loong-fitted"] = "loong-fitted"
    report: FitReport

    @property
    def named_blobs(self) -> tuple[str, ...]:
        return self.report.named_blobs
