"""An atom, and the moves that it allows."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from emlin.rulegame.board import ANY_BUCKET, BUCKETS, EACH_CELL, Board, Moves
from emlin.rulegame.expressions import Evaluate, Values
from emlin.rulegame.orders import Order
from emlin.rulegame.variables import BUCKET, Drop, Variable

UNLIMITED = -1  # As a count: it is never brought to 0 by taking 1 from it.
REMEMBERED_MAX = 4096


class Table:
    """A board in play."""

    def __init__(self, board: Board) -> None:
        self.pieces = {piece.cell: piece for piece in board}
        self.drops: list[Drop] = []
        self.occupied: Moves = 0
        self.by_shape: dict[str, Moves] = {}
        self.by_color: dict[str, Moves] = {}
        for _, shape, color, cell in board:
            self.occupied |= (moves := ANY_BUCKET << 4 * cell)
            self.by_shape[shape] = self.by_shape.get(shape, 0) | moves
            self.by_color[color] = self.by_color.get(color, 0) | moves

    def drop(self, cell: int, bucket: int) -> None:
        piece = self.pieces.pop(cell)
        self.drops.append((piece.shape, piece.color, cell, bucket))
        self.occupied ^= ANY_BUCKET << 4 * cell


class Positions(NamedTuple):
    cells: Moves
    orders: tuple[Order, ...]

    def admit(self, present: Moves) -> Moves:
        """The cells that are named, and for each order the best rank that has any of `present`."""
        admitted = self.cells
        for order in self.orders:
            for rank in order:
                if rank & present:
                    admitted |= rank
                    break
        return admitted


class Formula:
    """All of an atom's expressions. Their variables take few values, so each outcome is worked out once."""

    def __init__(self, variables: Sequence[Variable], conditions: Sequence[Evaluate], buckets: Evaluate | None) -> None:
        @lru_cache(REMEMBERED_MAX)
        def outcome(values: Values) -> int:
            if not all(condition(values) for condition in conditions):
                return 0
            if not buckets:
                return ANY_BUCKET
            return sum({1 << value % len(BUCKETS) for value in buckets(values) if isinstance(value, int)})

        self._outcome = outcome
        self._readers = [each.read for each in variables]
        self._needs = {need for each in variables for need in each.needs}
        self._constant = None if variables else outcome(()) * EACH_CELL

    def narrow(self, table: Table, moves: Moves) -> Moves:
        if self._constant is not None:
            return moves & self._constant
        if not self._needs:
            return moves & self._buckets(table, ("", "", 0, 0)) * EACH_CELL
        allowed = 0
        for _, shape, color, cell in table.pieces.values():
            if not moves >> 4 * cell & 1:
                continue
            if BUCKET in self._needs:
                for bucket in BUCKETS:
                    allowed |= (self._buckets(table, (shape, color, cell, bucket)) & 1 << bucket) << 4 * cell
            else:
                allowed |= self._buckets(table, (shape, color, cell, 0)) << 4 * cell
        return allowed

    def _buckets(self, table: Table, this: Drop) -> int:
        values: Values = ()
        for read in self._readers:
            values += (read(table.drops, this),)
        return self._outcome(values)


class Atom(NamedTuple):
    limit: int  # The count in the file.
    shapes: tuple[str, ...]  # Empty for any.
    colors: tuple[str, ...]
    positions: tuple[Positions, ...]
    formula: Formula
    afterwards: Positions | None

    def moves(self, table: Table) -> Moves:
        _, shapes, colors, positions, formula, afterwards = self
        moves = table.occupied
        if shapes:
            moves &= _named(table.by_shape, shapes)
        if colors:
            moves &= _named(table.by_color, colors)
        for each in positions:
            moves &= each.admit(table.occupied)
        if moves:
            moves = formula.narrow(table, moves)
        return moves & afterwards.admit(moves) if afterwards else moves


def _named(by_name: dict[str, Moves], names: tuple[str, ...]) -> Moves:
    moves = 0
    for name in names:
        moves |= by_name.get(name, 0)
    return moves
