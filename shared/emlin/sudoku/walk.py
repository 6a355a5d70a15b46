"""A random walk over the puzzles of one pattern, which takes no account of ratings."""

from bisect import insort
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from random import Random

from emlin._native import ffi, lib
from emlin.platform.threads import Cancel, Cancelled
from emlin.sudoku.checking import check
from emlin.sudoku.minlex import canonical
from emlin.sudoku.neighbours import Move, Neighbour, SeenPuzzles, choices_in_a_move, every_move
from emlin.sudoku.pool import in_order
from emlin.sudoku.puzzle import CELL_COUNT, clue_cells, pattern_of

FEWEST_CLUES, MOST_CLUES = 17, 40  # No valid puzzle has fewer, and no known minimal one has more.
MEMORY_SLOTS = 1 << 22
SHORTLIST_LENGTH = 512
USED_KEPT = 2048
SHARE_OF_LEAPS = 0.1
SHARE_OF_FRESH_STARTS = 0.25


class Shortlist(list[tuple[float, str]]):
    """The most promising of the puzzles that were offered, as pairs of promise and puzzle, with the best last."""

    def offer(self, promise: float, puzzle: str) -> None:
        insort(self, (promise, puzzle))
        del self[:-SHORTLIST_LENGTH]


class Walk:
    """A random walk, in which each step changes one or two clues of some puzzles.

    Where minimal puzzles lie far apart, it crosses over on valid ones with few spare clues. Where valid ones do, it
    leaps by three or four changes, or fills the pattern afresh.
    """

    def __init__(self, pattern: str, random: Random, *, threads: int = 1, slots: int = MEMORY_SLOTS) -> None:
        self.pattern = pattern_of(pattern)
        self._cells = clue_cells(pattern)
        if not FEWEST_CLUES <= len(self._cells) <= MOST_CLUES:
            raise ValueError(f"a search needs {FEWEST_CLUES} to {MOST_CLUES} clues, but this has {len(self._cells)}")
        self.random, self.threads, self.memory = random, threads, SeenPuzzles(slots)
        self.reserve = Shortlist()  # A promise is a random fraction, less the number of spare clues.
        self.used = deque[str](maxlen=USED_KEPT)
        self._near = [move.choices for changes in (1, 2) for move in every_move(self.pattern, changes)]

    def admit(self, puzzles: Iterable[str], *, measuring: bool = False) -> list[Neighbour]:
        """Take in puzzles from elsewhere. Returns the new minimal ones. Raises ValueError for another pattern."""
        moves = [Move(puzzle, [()], CELL_COUNT, measuring) for puzzle in puzzles]
        if stray := next((move.puzzle for move in moves if pattern_of(move.puzzle) != self.pattern), None):
            raise ValueError(f"the clues of {stray} are not in the cells of the pattern")
        return self._keep_new(map(self.memory.explore, moves))

    def set_aside(self, found: Iterable[Neighbour]) -> None:
        """Keep puzzles to step from when there are no better."""
        for neighbour in found:
            self.reserve.offer(self.random.random() - neighbour.spare_clues, neighbour.puzzle)

    def step(self, parents: Sequence[str] = (), *, width: int = 1, measuring: bool = False) -> list[Neighbour]:
        """The new minimal puzzles near the parents. If those are fewer than `width`, the walk adds its own."""
        spare_limit = int(len(parents) < width)
        moves = [move for parent in parents for move in self._moves_near(parent, spare_limit)]
        for _ in range(width - len(parents)):
            if self.reserve and (self.reserve[-1][0] >= 0 or self.random.random() > SHARE_OF_LEAPS):
                promise, puzzle = self.reserve.pop()
                moves += self._moves_near(puzzle, 1 - int(promise // 1))
            elif not parents:
                moves.append(self._leap())
        moves = [move._replace(measures_resistance=measuring) for move in moves]
        return self._keep_new(in_order(self.memory.explore, moves, self.threads))

    def _moves_near(self, puzzle: str, spare_limit: int) -> list[Move]:
        self.used.append(puzzle)
        return [Move(puzzle, choices, spare_limit) for choices in self._near]

    def _leap(self) -> Move:
        if not self.used or self.random.random() < SHARE_OF_FRESH_STARTS:
            cells = ffi.new("char[81]", self.pattern.encode())
            lib.sudoku_fill_pattern(self.random.getrandbits(64), cells)
            return Move(ffi.buffer(cells)[:].decode(), [()], CELL_COUNT)
        changes = self.random.choice((3, 3, 4))
        choices = [tuple(self.random.sample(self._cells, changes)) for _ in range(choices_in_a_move(changes))]
        return Move(self.random.choice(self.used), choices, spare_limit=1)

    def _keep_new(self, packed: Iterable[bytes]) -> list[Neighbour]:
        # The memory is written only after every thread has read it, so their timing changes nothing.
        found = self.memory.keep_new(b"".join(packed))
        self.set_aside(neighbour for neighbour in found if neighbour.spare_clues)
        return [neighbour for neighbour in found if not neighbour.spare_clues]

    def wander(self) -> Iterator[list[str]]:
        """What each step finds, without end."""
        while True:
            self.set_aside(found := self.step())
            yield [neighbour.puzzle for neighbour in found]


def search(seed_puzzle: str, *, seed: int, cancel: Cancel | None = None, patience: int | None = 500) -> Iterator[str]:
    """Valid, minimal puzzles on the pattern of a valid puzzle, isomorphic neither to it nor to each other.

    The same seed gives the same stream. It ends after `patience` fruitless steps in a row (a step takes a few
    milliseconds; None means no limit). It remembers about 200 bytes for each puzzle.

    Raises ValueError at once unless `seed_puzzle` has one solution and at most 40 clues, and Cancelled once `cancel`
    is set.
    """
    if (verdict := check(seed_puzzle).verdict) != "unique":
        raise ValueError(f"a search starts from a puzzle with one solution, but this is {verdict}")
    walk = Walk(seed_puzzle, Random(seed))
    walk.set_aside(walk.admit([seed_puzzle]))

    def stream() -> Iterator[str]:
        forms, fruitless = {canonical(seed_puzzle)}, 0  # The walk itself forgets.
        for found in walk.wander():
            if cancel and cancel.is_set():
                raise Cancelled("the search was cancelled")
            news = {form: puzzle for puzzle in found if (form := canonical(puzzle)) not in forms}
            forms.update(news)
            yield from news.values()
            fruitless = 0 if news else fruitless + 1
            if fruitless == patience:
                return

    return stream()
