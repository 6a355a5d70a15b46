"""What Loong's events and requests are made of, and the limits on a team."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field, WithJsonSchema

from emlin.contracts.base import Model, Scope
from emlin.contracts.values import BlobName

SCOPE = Scope("loong", "all")
SERVICE = "replay-fitter"

PART_BYTES_MAX = 262_144  # In base64 it leaves room in a request.
PARTS_MAX = 64
COLLECTIONS_MAX = 100
GAMES_MAX = 200
OPEN_FITS_MAX = 2
FITS_MAX = 500  # Of one collection.
STEPS_MAX = 40
SECONDS_MAX = 120
DEFAULT_QUOTA_BYTES = 200_000_000
EVENT_BYTES = 1000  # What each change counts for against the quota, so that none is free.


def _seed(value: object) -> str:
    from emlin.errors import BadInput
    from emlin.loong.seeds import parse_seed

    if not isinstance(value, str):
        raise ValueError("send a seed as a string, since a JSON number can lose its last digits")
    try:
        return str(parse_seed(value))
    except BadInput as fault:
        raise ValueError(str(fault)) from None


def _label(text: str) -> str:
    if not text.strip() or not text.isprintable():
        raise ValueError("a replay's name must be printable, and not blank")
    return text


def _collection(text: str) -> str:
    if not re.fullmatch(r"[a-z0-9_-]{1,64}", text):
        raise ValueError(f"{text[:80]!r} must be 1 to 64 of a-z, 0-9, _ and -")
    return text


Seed = Annotated[str, BeforeValidator(_seed), WithJsonSchema({"type": "string"})]
Label = Annotated[str, Field(max_length=200), AfterValidator(_label)]
CollectionName = Annotated[str, AfterValidator(_collection)]
Parts = Annotated[tuple[BlobName, ...], Field(min_length=1, max_length=PARTS_MAX)]
Number = Annotated[int, Field(ge=1, le=10**9)]


class Bounds(Model):
    max_gap: Annotated[int, Field(ge=1, le=65_535)] | None = None
    seconds: Annotated[float, Field(gt=0, le=SECONDS_MAX)] = 60


class GameOutcome(Model):
    replay: str
    seed: str
    status: Literal["explained", "unresolved"]
    table: int | None  # 0 for the published table, and from 1 for the fitted ones.
    why: str


class TableSummary(Model):
    source: Literal["published", "fitted"]
    games: int  # How many it explains.
    counts: dict[str, int]
    max_gap: int
    is_complete: bool
    is_thorough: bool
    dragons_differ: bool
    map: BlobName
    record: BlobName  # JSON, gzipped, with every tile.
    size: int  # Of both together.


class FitReport(Model):
    games: tuple[GameOutcome, ...]
    tables: tuple[TableSummary, ...]
    max_gap: int
    cut_short: bool
    more_games_would_help: bool

    @property
    def named_blobs(self) -> tuple[str, ...]:
        return tuple(name for table in self.tables for name in (table.map, table.record))
