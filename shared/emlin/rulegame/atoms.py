"""An atom, which is one parenthesised part of a rule line, and the moves that it allows."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from emlin.rulegame.board import ANY_BUCKET, BUCKETS, EACH_CELL, Board, Moves, Piece
from emlin.rulegame.expressions import Evaluate, Values
from emlin.rulegame.orders import Order
from emlin.rulegame.variables import BUCKET, Drop, Variable

UNLIMITED = -1  # As a count: it is never brought to 0 by taking 1 from it.
CACHED_OUTCOMES_MAX = 4096

new_tuple = tuple.__new__  # Twice as quick as calling a NamedTuple's class, which matters at every move.


class BoardState(NamedTuple):
    """The pieces that remain and the moves accepted so far, which is all that an atom can depend on."""

    pieces: dict[int, Piece]  # Those that remain, by cell.
    drops: tuple[Drop, ...]
    occupied: Moves
    by_shape: dict[str, Moves]
    by_color: dict[str, Moves]

    @classmethod
    def of(cls, board: Board) -> "BoardState":
        occupied = 0
        by_shape: dict[str, Moves] = {}
        by_color: dict[str, Moves] = {}
        for _, shape, color, cell in board:
            occupied |= (moves := ANY_BUCKET << 4 * cell)
            by_shape[shape] = by_shape.get(shape, 0) | moves
            by_color[color] = by_color.get(color, 0) | moves
        return cls({piece.cell: piece for piece in board}, (), occupied, by_shape, by_color)

    def after_drop(self, cell: int, bucket: int) -> "BoardState":
        pieces, drops, occupied, by_shape, by_color = self
        _, shape, color, _ = (pieces := pieces.copy()).pop(cell)
        drops += ((shape, color, cell, bucket),)
        return new_tuple(BoardState, (pieces, drops, occupied ^ ANY_BUCKET << 4 * cell, by_shape, by_color))


class Positions(NamedTuple):
    cells: Moves
    orders: tuple[Order, ...]

    def admit(self, present: Moves) -> Moves:
        """Return the cells that are named, and for each order the best rank that has any of `present`."""
        admitted = self.cells
        for order in self.orders:
            for rank in order:
                if rank & present:
                    admitted |= rank
                    break
        return admitted


class Formula:
    """Evaluates an atom's expressions. Their variables take few values, so each outcome is worked out once."""

    def __init__(self, variables: Sequence[Variable], conditions: Sequence[Evaluate], buckets: Evaluate | None) -> None:
        @lru_cache(CACHED_OUTCOMES_MAX)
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

    def narrow(self, state: BoardState, moves: Moves) -> Moves:
        if self._constant is not None:
            return moves & self._constant
        if not self._needs:
            return moves & self._buckets(state, ("", "", 0, 0)) * EACH_CELL
        allowed = 0
        for _, shape, color, cell in state.pieces.values():
            if not moves >> 4 * cell & 1:
                continue
            if BUCKET in self._needs:
                for bucket in BUCKETS:
                    allowed |= (self._buckets(state, (shape, color, cell, bucket)) & 1 << bucket) << 4 * cell
            else:
                allowed |= self._buckets(state, (shape, color, cell, 0)) << 4 * cell
        return allowed

    def _buckets(self, state: BoardState, this: Drop) -> int:
        values: Values = ()
        for read in self._readers:
            values += (read(state.drops, this),)
        return self._outcome(values)


class Atom(NamedTuple):
    limit: int  # The count in the file.
    shapes: tuple[str, ...]  # Empty for any.
    colors: tuple[str, ...]
    positions: tuple[Positions, ...]
    formula: Formula
    post_positions: Positions | None

    def moves(self, state: BoardState) -> Moves:
        _, shapes, colors, positions, formula, post_positions = self
        moves = occupied = state.occupied
        if shapes:
            moves &= _named(state.by_shape, shapes)
        if colors:
            moves &= _named(state.by_color, colors)
        for each in positions:
            moves &= each.admit(occupied)
        if moves:
            moves = formula.narrow(state, moves)
        return moves & post_positions.admit(moves) if post_positions else moves


def _named(by_name: dict[str, Moves], names: tuple[str, ...]) -> Moves:
    moves = 0
    for name in names:
        moves |= by_name.get(name, 0)
    return moves
