"""What a team may send to bot.<player>.loong.<verb>. Each request may be sent again, and then changes nothing."""

from typing import Annotated, Literal

from pydantic import ConfigDict, Field

from emlin.contracts.base import Model
from emlin.contracts.loong.values import PART_BYTES_MAX, Bounds, CollectionName, FitReport, Label, Number, Parts, Seed
from emlin.contracts.requests import Call, Request, Wait
from emlin.contracts.values import BlobName

_IN_BASE64 = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")


class PutPart(Request):
    model_config = _IN_BASE64
    weight = 0.05  # The quota already bounds what a team can store.
    is_recorded = True
    data: Annotated[bytes, Field(min_length=1, max_length=PART_BYTES_MAX)]


class CollectionRequest(Request):
    collection: CollectionName


class OpenCollection(CollectionRequest):
    weight = 5
    is_recorded = True
    parts: Parts


class AddGame(CollectionRequest):
    is_recorded = True
    replay: Label
    parts: Parts
    seed: Seed | None = None


class RemoveGame(CollectionRequest):
    is_recorded = True
    replay: Label


class StartFit(CollectionRequest, Bounds):
    weight = 5
    is_recorded = True


class GetFit(CollectionRequest):
    fit: Number | None = None  # By default the latest.
    steps_seen: Annotated[int, Field(ge=0)] | None = None  # If given, one more step also ends the wait.
    wait: Wait = 5


class Download(CollectionRequest):
    weight = 5
    fit: Number
    table: Number = 1
    file: Literal["map", "record"] = "map"
    offset: Annotated[int, Field(ge=0)] = 0


class ListCollections(Request):
    pass


class PartStored(Model):
    part: BlobName


class CollectionSummary(Model):
    collection: str
    map_name: str
    games: int
    fits: int


class FitState(Model):
    collection: str
    fit: int
    refines: int | None
    state: Literal["pending", "finished", "failed"]
    steps: tuple[str, ...]
    report: FitReport | None
    failure: str | None


class FilePart(Model):
    model_config = _IN_BASE64
    data: bytes
    size: int  # Of the whole file.


class Collections(Model):
    collections: tuple[CollectionSummary, ...]
    used_bytes: int
    quota_bytes: int


CALLS = {
    "loong.put": Call("Store one part of a map or a replay.", PutPart, PartStored),
    "loong.open": Call("Open a collection of games, on a published map.", OpenCollection, CollectionSummary),
    "loong.add": Call("Add a replay to a collection.", AddGame, CollectionSummary),
    "loong.remove": Call("Leave a replay out of later fits.", RemoveGame, CollectionSummary),
    "loong.fit": Call("Ask for a fit of a collection's games.", StartFit, FitState),
    "loong.result": Call("Get a fit's steps and report.", GetFit, FitState),
    "loong.download": Call("Get one part of a fitted map, or of its record.", Download, FilePart),
    "loong.list": Call("List your collections, and your quota.", ListCollections, Collections),
}
