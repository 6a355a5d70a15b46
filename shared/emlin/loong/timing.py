"""The countdowns of a game, for each tile and round."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import Literal, NamedTuple

from emlin._native import ffi
from emlin.errors import BadInput
from emlin.loong.checking import check
from emlin.loong.findings import Tile
from emlin.loong.maps import Map
from emlin.loong.replays import Game, rounds_in

Basis = Literal["known", "inferred", "unknown"]


class Countdown(NamedTuple):
    rounds: int | None  # Until the next attempt, as a bot sees it. It is -1 on a disabled tile, and None if unknown.
    basis: Basis  # Inferred: the tile's gaps are determined, but the order of the draws rests on guessed tiles.


class Span(NamedTuple):
    """The rounds before `attempt`, from the tile's previous attempt on."""

    attempt: int
    basis: Basis


class Countdowns:
    """Gives a game's countdowns under a table. Raises BadInput unless the table explains the game.

    Without `tiles`, which a fit gives, the table is taken as true.
    """

    def __init__(self, table: Map, game: Game, tiles: Sequence[Tile] | None = None) -> None:
        self.table, self.game = table, game
        self._attempts = ffi.new("struct loong_rounds[]", len(table.table))
        self._beyond = ffi.new("int64_t[]", len(table.table))
        if contradiction := check(table, game, schedule=[[self._attempts, self._beyond]]).contradiction:
            raise BadInput(f"the table does not explain {game.name}, so its countdowns are unknown: {contradiction}")
        self._guessed = {cell for cell, tile in enumerate(tiles or ()) if tile.status != "determined"}
        self._spans: dict[int, list[Span]] = {}

    def is_disabled(self, cell: int) -> bool:
        return not self.table.table[cell][1] and cell not in self._guessed

    def spans(self, cell: int) -> list[Span]:
        """List a tile's spans, up to the first attempt after the game. A tile that the table disables has none."""
        if cell not in self._spans:
            self._spans[cell] = self._spans[self.table.mirrors[cell]] = self._spans_of(cell)
        return self._spans[cell]

    def _spans_of(self, cell: int) -> list[Span]:
        if not self.table.table[cell][1]:
            return []
        attempts = [*rounds_in(self._attempts[cell]), self._beyond[cell]]
        lo, hi = self.table.table[cell]
        if not self._guessed or (lo == hi and cell not in self._guessed):
            return [Span(attempt, "known") for attempt in attempts]
        # A spawn ends a countdown for all to see, unless the timer could have attempted unseen on the way.
        pair = cell, self.table.mirrors[cell]
        spawns = {number for each in pair for number in self.game.spawn_rounds(each)}
        hidden = sorted(set(self.game.occupied_rounds(pair[0])).intersection(self.game.occupied_rounds(pair[1])))
        otherwise: Basis = "unknown" if cell in self._guessed else "inferred"
        return [
            Span(attempt, "known")
            if attempt in spawns and bisect_right(hidden, attempt) == bisect_right(hidden, previous)
            else Span(attempt, otherwise)
            for previous, attempt in zip([-1, *attempts], attempts, strict=False)
        ]

    def at(self, x: int, y: int, round: int) -> Countdown:
        """Give a tile's countdown during the turns of a round, after its spawns."""
        if not (0 <= x < self.table.width and 0 <= y < self.table.height):
            raise BadInput(f"({x}, {y}) is off the {self.table.width}x{self.table.height} board")
        if not 0 <= round < self.game.rounds:
            raise BadInput(f"the game has rounds 0 to {self.game.rounds - 1}, and no round {round}")
        if not (spans := self.spans(cell := y * self.table.width + x)):
            return Countdown(-1, "known") if self.is_disabled(cell) else Countdown(None, "unknown")
        attempt, basis = spans[bisect_right(spans, round, key=lambda span: span.attempt)]
        return Countdown(None if basis == "unknown" else attempt - round, basis)
