"""What a fit finds, and its form in JSON."""

import gzip
import io
import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import sha256
from typing import Any, Literal, NamedTuple

from emlin.loong.maps import Gaps, Map

RECORD_BYTES_MAX = 256_000_000

Status = Literal["determined", "ambiguous", "never-seen"]
STATUSES: tuple[Status, ...] = ("determined", "ambiguous", "never-seen")


class Tile(NamedTuple):
    """What a fit found for one tile. Unless it is determined, its gaps are a guess. (0, 0) means disabled."""

    x: int
    y: int
    status: Status
    gaps: Gaps
    seen_in: int  # Games in which it or its mirror spawned.
    survivors: int | None  # Pairs that are not ruled out; None if they could not be counted.
    alternatives: tuple[Gaps, ...]  # The likeliest of the others.
    why: str


def tiles_from_json(items: Iterable[dict[str, Any]]) -> tuple[Tile, ...]:
    """Read the tiles of a table's record. Raises ValueError, TypeError or KeyError."""
    return tuple(
        Tile(
            x=int(item["x"]),
            y=int(item["y"]),
            status=STATUSES[STATUSES.index(item["status"])],
            gaps=_gaps(*item["gaps"]),
            seen_in=int(item["seen_in"]),
            survivors=None if item["survivors"] is None else int(item["survivors"]),
            alternatives=tuple(_gaps(*each) for each in item["alternatives"]),
            why=str(item["why"]),
        )
        for item in items
    )


def _gaps(lo: int, hi: int) -> Gaps:
    return int(lo), int(hi)


def decode_record(content: bytes) -> dict[str, Any]:
    """Read a table's record from the gzipped JSON in which the service stores it."""
    return dict(json.loads(gzip.GzipFile(fileobj=io.BytesIO(content)).read(RECORD_BYTES_MAX)))


def table_hash(table: Map) -> str:
    return sha256(" ".join(f"{lo} {hi}" for lo, hi in table.table).encode()).hexdigest()


@dataclass(frozen=True)
class Table:
    map: Map  # With the layout and the dragons of its games.
    source: Literal["published", "fitted"]
    games: tuple[str, ...]  # Those that it explains.
    evidence: tuple[str, ...]  # Those that the certainty rests on: no other table explains them, and chance does not.
    tiles: tuple[Tile, ...]  # For each cell.
    max_gap: int
    is_complete: bool  # No pair within the bounds is missing from a tile's survivors. If not, none is determined.
    is_thorough: bool  # If not, a longer proof might rule out more of them.
    dragons_differ: bool  # From those of the published map.

    @property
    def counts(self) -> dict[Status, int]:
        counted = Counter(tile.status for tile in self.tiles)
        return {status: counted[status] for status in STATUSES}

    @property
    def more_games_would_help(self) -> bool:
        return any(tile.status != "determined" for tile in self.tiles)

    def to_json(self) -> dict[str, object]:
        return {
            "source": self.source,
            "table_sha256": table_hash(self.map),
            "games": self.games,
            "evidence": self.evidence,
            "counts": self.counts,
            "max_gap": self.max_gap,
            "is_complete": self.is_complete,
            "is_thorough": self.is_thorough,
            "dragons_differ": self.dragons_differ,
            "more_games_would_help": self.more_games_would_help,
            "tiles": [tile._asdict() for tile in self.tiles],
        }


@dataclass(frozen=True)
class Outcome:
    replay: str
    seed: int
    status: Literal["explained", "unresolved"]
    table: int | None = None  # 0 for the published table, and from 1 for the fitted ones.
    why: str = ""

    def to_json(self) -> dict[str, object]:
        return vars(self) | {"seed": str(self.seed)}


@dataclass(frozen=True)
class Fit:
    tables: tuple[Table, ...]  # The fitted ones, the commonest first; or the published one, if it explains every game.
    games: tuple[Outcome, ...]
    max_gap: int
    cut_short: bool  # Some search stopped at a limit, so a table or a tile's survivors may have been missed.
    gave_up: bool  # On some game that is not proved to be beyond every table.

    @property
    def unresolved(self) -> list[Outcome]:
        return [game for game in self.games if game.status == "unresolved"]

    @property
    def more_games_would_help(self) -> bool:
        return self.gave_up or any(each.more_games_would_help for each in self.tables)

    def to_json(self) -> dict[str, object]:
        return {
            "games": [game.to_json() for game in self.games],
            "max_gap": self.max_gap,
            "cut_short": self.cut_short,
            "more_games_would_help": self.more_games_would_help,
            "tables": [table.to_json() for table in self.tables],
        }
