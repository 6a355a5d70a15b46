"""Reads tables on disk: a map with the record of its fit, and folders of maps in which to look a game up."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from emlin.errors import BadInput
from emlin.loong.checking import check, explains
from emlin.loong.findings import RECORD_BYTES_MAX, Tile, table_hash, tiles_from_json
from emlin.loong.maps import MAP_BYTES_MAX, Map, parse_map
from emlin.loong.replays import Game
from emlin.platform.files import read_text


def record_path(map_path: Path) -> Path:
    return map_path.with_name(f"{map_path.stem}.fit.json")


def load_certainty(map_path: Path, table: Map) -> tuple[Tile, ...] | None:
    """Read what the fit that wrote a map said of each tile. None if it has no record, and so is taken as given."""
    if not (path := record_path(map_path)).is_file():
        return None
    try:
        record = json.loads(read_text(path, RECORD_BYTES_MAX))
        tiles = tiles_from_json(record["tiles"])
        if record["table_sha256"] == table_hash(table) and len(tiles) == len(table.table):
            return tiles
    except (ValueError, TypeError, KeyError, RecursionError):
        raise BadInput(f"{path} is not the record of a fit; remove it, or fit again") from None
    raise BadInput(f"{path} describes another table than {map_path} now holds; remove it, or fit again")


class LibraryEntry(NamedTuple):
    path: Path
    kind: Literal["published", "variant"]
    map: Map


class Library:
    """The .map files in and under some folders. A file is parsed only when a game of its size asks for it."""

    def __init__(self, published: Iterable[str | Path] = (), variants: Iterable[str | Path] = ()) -> None:
        self._texts: dict[Path, tuple[Literal["published", "variant"], str]] = {}
        self._by_size: dict[tuple[int, int], list[LibraryEntry]] = {}
        self._add(published, "published")
        self._add(variants, "variant")

    def _add(self, folders: Iterable[str | Path], kind: Literal["published", "variant"]) -> None:
        for folder in map(Path, folders):
            if not folder.is_dir():
                raise BadInput(f"there is no folder {folder}")
            for path in sorted(folder.rglob("*.[mM][aA][pP]")):
                if not path.name.startswith(".") and path.is_file():  # A variants folder may be within the other.
                    self._texts[path] = kind, read_text(path, MAP_BYTES_MAX)

    def candidates(self, played: Map) -> list[LibraryEntry]:
        """List the different tables with this layout. Of equal ones, the first counts, and the published come first."""
        if (size := (played.width, played.height)) not in self._by_size:
            self._by_size[size] = [
                LibraryEntry(path, kind, parse_map(text, str(path)))
                for path, (kind, text) in sorted(self._texts.items(), key=lambda item: item[1][0])
                if (opening := text.split(None, 3)[:3])[:1] != ["MAP"] or opening[1:] == list(map(str, size))
            ]
        different: dict[object, LibraryEntry] = {}
        for entry in self._by_size[size]:
            if not entry.map.layout_difference(played):
                different.setdefault(entry.map.table, entry)
        return list(different.values())

    def lookup(self, game: Game) -> LibraryEntry:
        """Find the one table that explains the game. Raises BadInput if there is none, or several."""
        candidates = self.candidates(game.map)
        fitting = [entry for entry in candidates if explains(entry.map, game)]
        if len(fitting) == 1:
            return fitting[0]
        if fitting:
            paths = ", ".join(str(entry.path) for entry in fitting)
            raise BadInput(f"several different tables explain {game.name}: {paths}; move all but one away")
        if not candidates:
            raise BadInput(
                f"no compatible table for {game.name}: none of the {len(self._texts)} maps in the folders"
                " has its size, symmetry and edges"
            )
        faults = "".join(f"\n  {entry.path}: {check(entry.map, game).contradiction}" for entry in candidates)
        raise BadInput(f"no compatible table for {game.name}; `emlin loong fit` can search for one{faults}")


@dataclass
class SurveyCounts:
    """The games under one map name."""

    games: int = 0
    published: int = 0
    variants: Counter[str] = field(default_factory=Counter)  # By the map's path.
    several: list[str] = field(default_factory=list)  # Games that different variants explain.
    unresolved: list[str] = field(default_factory=list)


def survey(library: Library, games: Iterable[Game]) -> dict[str, SurveyCounts]:
    by_name: dict[str, SurveyCounts] = defaultdict(SurveyCounts)
    for game in games:
        surveyed = by_name[game.map.name]
        surveyed.games += 1
        fitting = [entry for entry in library.candidates(game.map) if explains(entry.map, game)]
        if fitting and fitting[0].kind == "published":
            surveyed.published += 1
        elif len(fitting) == 1:
            surveyed.variants[str(fitting[0].path)] += 1
        else:
            (surveyed.several if fitting else surveyed.unresolved).append(game.name)
    return dict(sorted(by_name.items()))
