"""Finding puzzles on a pattern by changing the digits of a few clues, which players write {-n+n}."""

from collections import deque
from collections.abc import Iterator
from itertools import combinations
from random import Random

from emlin._native import ffi, lib
from emlin.sudoku.checking import check
from emlin.sudoku.minlex import canonical
from emlin.sudoku.puzzle import CELL_COUNT, encode_puzzle, split_puzzles
from emlin.sudoku.rater import Cancel, Cancelled

MOST_CHANGES = 3
PARENTS_KEPT = 20_000
PARENTS_IN_PLAY = 8


def relabel(puzzle: str, cells: tuple[int, ...]) -> list[str]:
    """The valid, minimal puzzles that differ in exactly these clues (ascending) and in one later clue."""
    clues, capacity = encode_puzzle(puzzle), 16
    while True:
        found = ffi.new("char[]", capacity * CELL_COUNT)
        count = lib.sudoku_relabel(clues, bytes(cells), len(cells), found, capacity)
        if count <= capacity:
            return split_puzzles(ffi.buffer(found, count * CELL_COUNT)[:])
        capacity = count


def _moves(puzzle: str, changes: int, random: Random) -> Iterator[list[str]]:
    """All neighbours with this many changed clues, in lots that take about a millisecond to find."""
    clues = [cell for cell, digit in enumerate(puzzle) if digit not in ".0"]
    choices = list(combinations(clues[:-1], changes - 1))
    random.shuffle(choices)
    for cells in choices:
        yield relabel(puzzle, cells)


def walk(start: str, random: Random) -> Iterator[list[str]]:
    """The new isomorphism classes that each move finds, which are often none.

    Moves start from the latest finds, so the walk keeps drifting. It makes a wider, dearer change only when every
    narrower one has been tried.
    """
    seen = {canonical(start)}
    widths = [deque[Iterator[list[str]]](maxlen=PARENTS_KEPT) for _ in range(MOST_CHANGES)]
    news = [start]
    while True:
        for changes, parents in enumerate(widths, 1):
            parents.extend(_moves(puzzle, changes, random) for puzzle in news)
        news = []
        if not any(widths):
            return
        parents = next(filter(None, widths))
        parent = -1 - random.randrange(min(len(parents), PARENTS_IN_PLAY))
        neighbours = next(parents[parent], None)
        if neighbours is None:
            del parents[parent]
            continue
        for puzzle in neighbours:
            if (form := canonical(puzzle)) not in seen:
                seen.add(form)
                news.append(puzzle)
        yield news


def search(seed_puzzle: str, *, seed: int, cancel: Cancel | None = None, patience: int | None = 2000) -> Iterator[str]:
    """Valid, minimal puzzles on the pattern of a valid puzzle, isomorphic neither to it nor to each other.

    The same seed gives the same stream. It ends when no change of up to three clues leads anywhere new, or after
    `patience` fruitless moves in a row (a move takes about a millisecond; None means no limit). It remembers about
    200 bytes for each puzzle.

    Raises ValueError at once unless `seed_puzzle` has exactly one solution, and Cancelled once `cancel` is set.
    """
    if (verdict := check(seed_puzzle).verdict) != "unique":
        raise ValueError(f"a search starts from a puzzle with one solution, but this is {verdict}")

    def stream() -> Iterator[str]:
        fruitless = 0
        for news in walk(seed_puzzle, Random(seed)):
            if cancel and cancel.is_set():
                raise Cancelled("the search was cancelled")
            yield from news
            fruitless = 0 if news else fruitless + 1
            if fruitless == patience:
                return

    return stream()
