"""The puzzles that differ from one in the digits of a few clues, which players write {-n+n}."""

from collections.abc import Iterable, Iterator
from itertools import chain, combinations, islice
from struct import Struct
from typing import Any, NamedTuple

from emlin._native import ffi, lib
from emlin.sudoku.batch import thread_count
from emlin.sudoku.minlex import canonical
from emlin.sudoku.pool import in_order
from emlin.sudoku.puzzle import clue_cells, encode_puzzle

MOST_CHANGES = 6

_NEIGHBOUR = Struct("8xHB81s4x")  # struct sudoku_neighbour


class Neighbour(NamedTuple):
    puzzle: str
    spare_clues: int
    """How many of its clues could each be removed; 0 if it is minimal."""
    resistance: int
    """If it was measured, a quick guess at how hard the puzzle is: 0 below about ER 9."""


class Move(NamedTuple):
    """A puzzle, and some choices of its cells to give other digits. It is a few milliseconds of work."""

    puzzle: str
    choices: list[tuple[int, ...]]
    spare_limit: int = 0
    measures_resistance: bool = False


class SeenPuzzles:
    """The isomorphism classes met so far, in four bytes each. A newcomer takes the slot of an older class."""

    def __init__(self, slot_count: int) -> None:
        self._slots: Any = ffi.new("uint32_t[]", slot_count)
        self._table = (self._slots, slot_count)
        self.bytes: Any = ffi.buffer(self._slots)

    def explore(self, move: Move) -> bytes:
        """The valid puzzles that the move leads to and that are not remembered, packed. Threads may share this."""
        puzzle = ffi.from_buffer(encode_puzzle(move.puzzle))
        cells = ffi.from_buffer("uint8_t[]", bytes(chain.from_iterable(move.choices)))
        sizes = len(move.choices[0]), len(move.choices)
        request = ffi.new(
            "struct sudoku_move *", (puzzle, cells, *sizes, move.spare_limit, move.measures_resistance, self._table)
        )
        capacity, count = 0, 512
        while count > capacity:
            found = ffi.new("struct sudoku_neighbour[]", capacity := count)
            count = lib.sudoku_relabel(request, found, capacity)
        return ffi.buffer(found, count * _NEIGHBOUR.size)[:]

    def keep_new(self, packed: bytes) -> list[Neighbour]:
        """Remember what `explore` found, and return one puzzle of each new class."""
        found = ffi.new("struct sudoku_neighbour[]", len(packed) // _NEIGHBOUR.size)
        ffi.memmove(found, packed, len(packed))
        records = ffi.buffer(found, lib.sudoku_keep_new(self._table, found, len(found)) * _NEIGHBOUR.size)
        return [Neighbour(cells.decode(), spare, hard) for hard, spare, cells in _NEIGHBOUR.iter_unpack(records)]


def choices_in_a_move(changes: int) -> int:
    """Say how many choices of cells fit in one move. Each further change makes a choice about four times as dear."""
    return max(1, 4096 >> 2 * changes)


def every_move(puzzle: str, changes: int) -> Iterator[Move]:
    """The moves that change exactly this many clues."""
    choices = combinations(clue_cells(puzzle), changes)
    while some := list(islice(choices, choices_in_a_move(changes))):
        yield Move(puzzle, some)


def relabel_lots(seeds: Iterable[str], changes: int, threads: int) -> Iterator[list[str]]:
    """As `relabel`, in lots that come every few milliseconds and may be empty."""
    if not 0 <= changes <= MOST_CHANGES:
        raise ValueError(f"the number of changes must be from 0 to {MOST_CHANGES}, not {changes}")
    moves = (move for seed in seeds for count in range(changes + 1) for move in every_move(seed, count))
    forgetful, forms = SeenPuzzles(0), set[str]()  # The answer is to be exact, so whole forms are kept.

    def new_classes(packed: bytes) -> Iterator[str]:
        for neighbour in forgetful.keep_new(packed):
            if (form := canonical(neighbour.puzzle)) not in forms:
                forms.add(form)
                yield neighbour.puzzle

    return (list(new_classes(packed)) for packed in in_order(forgetful.explore, moves, threads))


def relabel(seeds: Iterable[str], changes: int, *, threads: int | None = None) -> Iterator[str]:
    """Every valid, minimal puzzle that differs from a seed in at most `changes` clues, once for each class.

    The seeds' own classes are among them, and a seed need not be valid. The order does not depend on `threads`
    (default: all cores). It remembers about 200 bytes for each puzzle. Raises ValueError.
    """
    if isinstance(seeds, str):
        raise ValueError("the seeds are a list or an iterator of puzzles, not one string")
    return chain.from_iterable(relabel_lots(seeds, changes, thread_count(threads)))
