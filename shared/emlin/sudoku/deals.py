"""Composing a deal for the Patterns Game."""

from itertools import chain, islice
from random import Random

from emlin._native import ffi, lib
from emlin.sudoku.neighbours import walk
from emlin.sudoku.puzzle import CELL_COUNT

TRIES = 1500

# A game needs about a hundred puzzles, and a pattern on which they come this slowly would bore its players.
RICH_PUZZLES = 100
RICH_MOVES = 300
RICHNESS_TRIES = 10


def is_rich(deal: str) -> bool:
    """Whether a short search finds enough other puzzles on the deal's pattern."""
    puzzles = chain.from_iterable(islice(walk(deal, Random(0)), RICH_MOVES))
    return len(list(islice(puzzles, RICH_PUZZLES))) == RICH_PUZZLES


def compose_deal(*, seed: int, clues: tuple[int, int] = (19, 29), symmetry: tuple[int, int] = (2, 8)) -> str | None:
    """A valid, minimal, singles-only puzzle of maximal symmetry, on a random pattern that is rich enough to play on.

    `clues` and `symmetry` are inclusive ranges. The same arguments give the same deal. Returns None, after some
    seconds at most, if the ranges are too hard or hold nothing.
    """
    ranges = [max(0, min(bound, CELL_COUNT)) for bound in (*clues, *symmetry)]
    if clues[0] > clues[1]:
        return None
    random, cells, poor_deals = Random(seed), ffi.new("char[]", CELL_COUNT), 0
    for _ in range(TRIES):
        if not lib.sudoku_try_deal(random.getrandbits(64), ranges, cells):
            continue
        if is_rich(deal := ffi.buffer(cells)[:].decode()):
            return deal
        poor_deals += 1
        if poor_deals == RICHNESS_TRIES:
            break
    return None
