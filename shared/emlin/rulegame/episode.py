"""The play of one board. The captive server, the environment and studies all judge moves with `Episode`."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from emlin.rulegame import codes
from emlin.rulegame.atoms import BoardState, new_tuple
from emlin.rulegame.board import ANY_BUCKET, BUCKETS_IN, Board, Moves, Piece
from emlin.rulegame.rules import Rules


class Episode(NamedTuple):
    """A board in play under a rule. Only an accepted move changes it, so the caller counts the attempts."""

    rules: Rules
    board: Board  # As it began.
    cell_of: Mapping[int, int]  # By the piece's id.
    state: BoardState
    line: int  # The rule line that has control.
    line_count: int  # How many more moves that line may accept.
    atom_counts: Sequence[int]  # The same, for each of its atoms.
    offers: Sequence[tuple[int, Moves]]  # The index and the moves of each atom that allows any.
    allowed: Moves
    finish: int

    @classmethod
    def start(cls, rules: Rules, board: Board) -> "Episode":
        cell_of, first = {piece.id: piece.cell for piece in board}, rules[0]
        return _pass_control(rules, board, cell_of, BoardState.of(board), 0, first.limit, first.atom_limits)

    @property
    def pieces(self) -> Mapping[int, Piece]:
        """The pieces that remain, by cell."""
        return self.state.pieces

    def buckets_for(self, piece: Piece) -> list[int]:
        return BUCKETS_IN[self.allowed >> 4 * piece.cell & ANY_BUCKET]

    def movable(self) -> list[Piece]:
        return [piece for piece in self.state.pieces.values() if self.buckets_for(piece)]

    def judge(self, cell: int, bucket: int | None) -> int:
        """Return the code for offering the piece in a cell to a bucket or, with None, for only picking it up."""
        if buckets := self.allowed >> 4 * cell & ANY_BUCKET:
            return codes.ACCEPTED if bucket is None or buckets >> bucket & 1 else codes.WRONG_BUCKET
        if self.finish:
            return codes.EPISODE_OVER
        return codes.IMMOVABLE if cell in self.state.pieces else codes.EMPTY_CELL

    def judge_by_id(self, piece: int, bucket: int | None) -> int:
        code = self.judge(self.cell_of.get(piece, 0), bucket)
        return codes.NO_SUCH_PIECE if code == codes.EMPTY_CELL else code

    def after_move(self, cell: int, bucket: int) -> "Episode":
        """Return the episode after a move that `judge` accepts."""
        rules, board, cell_of, state, line, line_count, atom_counts, offers, _, _ = self
        move, atom_counts = 1 << 4 * cell + bucket, [*atom_counts]
        for index, moves in offers:
            if moves & move:
                atom_counts[index] -= 1
        return _pass_control(rules, board, cell_of, state.after_drop(cell, bucket), line, line_count - 1, atom_counts)

    def ended(self, finish: int) -> "Episode":
        return self._replace(allowed=0, finish=finish)


def _pass_control(
    rules: Rules,
    board: Board,
    cell_of: Mapping[int, int],
    state: BoardState,
    line: int,
    line_count: int,
    atom_counts: Sequence[int],
) -> Episode:
    """Pass control on until a line can accept a move. The line that has it gets a second, fresh chance."""
    allowed, offers, passes = 0, [], 0
    finish = codes.IN_PROGRESS if state.pieces else codes.CLEARED
    while not finish:
        for index, atom in enumerate(rules[line].atoms if line_count else ()):
            if atom_counts[index] and (moves := atom.moves(state)):
                allowed |= moves
                offers.append((index, moves))
        if allowed:
            break
        line, passes = (line + 1) % len(rules), passes + 1
        line_count, _, atom_counts = rules[line]
        finish = codes.STALEMATE if passes > len(rules) else codes.IN_PROGRESS
    return new_tuple(Episode, (rules, board, cell_of, state, line, line_count, atom_counts, offers, allowed, finish))
