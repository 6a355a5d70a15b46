"""The play of one board. Everything that judges a move does so through this class."""

from emlin.rulegame import codes
from emlin.rulegame.atoms import Table
from emlin.rulegame.board import ANY_BUCKET, BUCKETS_IN, Board, Moves, Piece
from emlin.rulegame.rules import Rules


class Episode:
    def __init__(self, rules: Rules, board: Board) -> None:
        self.board = board  # As it began.
        self.attempts = 0
        self.finish = codes.IN_PROGRESS
        self.allowed: Moves = 0
        self.cell_of = {piece.id: piece.cell for piece in board}
        self._rules, self._table = rules, Table(board)
        self.pieces = self._table.pieces  # Those that remain, by cell.
        self.drops = self._table.drops
        self._give_control(0)
        self._settle()

    def buckets_for(self, piece: Piece) -> list[int]:
        return BUCKETS_IN[self.allowed >> 4 * piece.cell & ANY_BUCKET]

    def movable(self) -> list[Piece]:
        return [piece for piece in self.pieces.values() if self.buckets_for(piece)]

    def attempt(self, cell: int, bucket: int | None) -> int:
        """Offers the piece in a cell to a bucket or, with None, only picks it up. Gives the code."""
        if self.finish:
            return codes.EPISODE_OVER
        if cell not in self.pieces:
            return codes.EMPTY_CELL
        self.attempts += 1
        if not (buckets := self.allowed >> 4 * cell & ANY_BUCKET):
            return codes.IMMOVABLE
        if bucket is None:
            return codes.ACCEPTED
        if not buckets >> bucket & 1:
            return codes.WRONG_BUCKET
        move = 1 << 4 * cell + bucket
        self._line_count -= 1
        for index, moves in self._offers:
            if moves & move:
                self._atom_counts[index] -= 1
        self._table.drop(cell, bucket)
        self._settle()
        return codes.ACCEPTED

    def attempt_by_id(self, piece: int, bucket: int | None) -> int:
        code = self.attempt(self.cell_of.get(piece, 0), bucket)
        return codes.NO_SUCH_PIECE if code == codes.EMPTY_CELL else code

    def end(self, finish: int) -> None:
        self.finish, self.allowed = finish, 0

    def _give_control(self, number: int) -> None:
        self._line = number
        self._line_count, self._atoms = self._rules[number]
        self._atom_counts = [atom.limit for atom in self._atoms]

    def _settle(self) -> None:
        """Passes control on until a line can accept a move. The line that has it gets a second, fresh chance."""
        if not self.pieces:
            return self.end(codes.CLEARED)
        for _ in range(len(self._rules) + 1):
            allowed = 0
            self._offers: list[tuple[int, Moves]] = []
            if self._line_count:
                for index, atom in enumerate(self._atoms):
                    if self._atom_counts[index] and (moves := atom.moves(self._table)):
                        allowed |= moves
                        self._offers.append((index, moves))
            if allowed:
                self.allowed = allowed
                return None
            self._give_control((self._line + 1) % len(self._rules))
        return self.end(codes.STALEMATE)
