"""Checks whether a table explains a game."""

from dataclasses import dataclass
from typing import Any, Literal

from emlin._native import ffi, lib
from emlin.errors import BadInput
from emlin.loong.maps import Map
from emlin.loong.replays import Game


@dataclass(frozen=True)
class Contradiction:
    round: int
    x: int
    y: int
    rule: Literal["missing-pearl", "unexpected-pearl"]

    def __str__(self) -> str:
        if self.rule == "missing-pearl":
            what = "the table attempts a spawn and the tile is free, but no pearl appeared"
        else:
            what = "a pearl appeared, but the table makes no attempt"
        return f"round {self.round}, tile ({self.x}, {self.y}): {what}"


@dataclass(frozen=True)
class Check:
    contradiction: Contradiction | None  # The first.
    dragons_differ: bool  # The replay's were used.

    @property
    def is_consistent(self) -> bool:
        return self.contradiction is None


def check(candidate: Map, game: Game, *, schedule: Any = ffi.NULL) -> Check:
    """Find a game's first contradiction of a table. Raises BadInput if their sizes, symmetries or edges differ."""
    if difference := candidate.layout_difference(game.map):
        raise BadInput(f"{game.name} was played on another layout: {difference}")
    verdict = lib.loong_check(candidate.native_board, candidate.native_table, [game.native], schedule)
    if verdict.rule == lib.LOONG_UNCHECKED:
        raise MemoryError
    contradiction = None
    if verdict.rule != lib.LOONG_CONSISTENT:
        is_missing = verdict.rule == lib.LOONG_MISSING_PEARL
        x, y = candidate.place(verdict.cell)
        contradiction = Contradiction(verdict.round, x, y, "missing-pearl" if is_missing else "unexpected-pearl")
    return Check(contradiction, candidate.dragons != game.map.dragons)


def explains(candidate: Map, game: Game) -> bool:
    return not candidate.layout_difference(game.map) and check(candidate, game).is_consistent
