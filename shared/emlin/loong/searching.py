"""Calls the native search on games that are taken to share a table."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from emlin._native import ffi, lib
from emlin.loong.findings import Tile
from emlin.loong.maps import DISABLED, Gaps, Map
from emlin.loong.replays import Game
from emlin.platform.threads import Cancel, Cancelled

EFFORTS = 4
EFFORTS_WITH_ONE_GAME = 2  # A wide search on one game mostly finds coincidences.


class SearchResult:
    def __init__(self, cells: int, listed_max: int) -> None:
        self.outcome = lib.LOONG_UNDECIDED
        self._listed_max = listed_max
        self._findings = ffi.new("struct loong_finding[]", cells)
        self._listed = ffi.new("struct loong_gaps[]", cells * listed_max)
        self._table = ffi.new("struct loong_gaps[]", cells)
        self.native: Any = ffi.new("struct loong_answer *", [self._findings, self._listed, self._table])

    @property
    def is_impossible(self) -> bool:
        """Whether it is proved that no table within the bounds explains all the games."""
        return bool(self.outcome == lib.LOONG_IMPOSSIBLE)

    @property
    def table(self) -> list[Gaps] | None:
        """The table that explains most games, if any explains one."""
        return [(gaps.lo, gaps.hi) for gaps in self._table] if self.native.explained else None

    def tiles(self, picked: Map, published: Map) -> tuple[Tile, ...]:
        """Say how certain each tile is in a table that explains the games."""
        tiles: list[Tile] = []
        for cell, mirror in enumerate(picked.mirrors):
            rest = tiles[mirror][2:] if mirror < cell else self._describe(cell, picked.table[cell], published)
            tiles.append(Tile._make((cell % picked.width, cell // picked.width, *rest)))
        return tuple(tiles)

    def _describe(self, cell: int, gaps: Gaps, published: Map) -> tuple[object, ...]:
        finding = self._findings[cell]
        guess = "as published" if gaps == published.table[cell] else "the likeliest, given the other tiles"
        if not finding.seen_in:
            if self.native.is_complete and finding.is_disabled and gaps == DISABLED:
                return "determined", gaps, 0, 1, (), "there is no draw left for it"
            return "never-seen", gaps, 0, None, (), f"a guess, {guess}: it may be disabled, slow or always covered"
        first = cell * self._listed_max
        listed = [(each.lo, each.hi) for each in self._listed[first : first + min(finding.survivors, self._listed_max)]]
        survivors = finding.survivors if self.native.is_complete else None
        if survivors == 1 and finding.rival.hi:
            why = "a guess, the only pair within the bounds: a slower one may fit too"
            return "ambiguous", gaps, finding.seen_in, 2, ((finding.rival.lo, finding.rival.hi),), why
        if survivors == 1 and listed == [gaps]:
            return "determined", gaps, finding.seen_in, 1, (), "no other pair fits"
        others = tuple(each for each in listed if each != gaps)
        return "ambiguous", gaps, finding.seen_in, survivors, others, f"a guess, {guess}"


@dataclass(frozen=True)
class Searcher:
    published: Map
    max_gap: int
    deadline: float  # On the monotonic clock.
    listed_max: int = 8
    cancel: Cancel | None = None

    @property
    def is_out_of_time(self) -> bool:
        return time.monotonic() >= self.deadline

    def compare(self, games: Sequence[Game]) -> SearchResult:
        """Test whether the games can share a table, by their first draws alone, which is quick."""
        return self._search(lib.LOONG_COMPARE, games)

    def prove(self, games: Sequence[Game]) -> SearchResult:
        return self._search(lib.LOONG_PROVE, games)

    def find(self, games: Sequence[Game]) -> SearchResult:
        return self._search(lib.LOONG_FIND, games)

    def _search(self, goal: int, games: Sequence[Game]) -> SearchResult:
        result = SearchResult(len(self.published.table), self.listed_max)
        native_games = ffi.new("struct loong_game[]", [game.native for game in games])
        question = {
            "board": self.published.native_board,
            "games": native_games,
            "game_count": len(games),
            "hint": self.published.native_table,
            "max_gap": self.max_gap,
            "efforts": EFFORTS if len(games) > 1 else EFFORTS_WITH_ONE_GAME,
            "listed_max": self.listed_max,
            "goal": goal,
            "seconds": self.deadline - time.monotonic(),
            "cancel": self.cancel.flag if self.cancel else ffi.NULL,
        }
        result.outcome = lib.loong_fit([question], result.native)
        if self.cancel and self.cancel.is_set():
            raise Cancelled
        if result.outcome == lib.LOONG_NO_MEMORY:
            raise MemoryError
        return result
