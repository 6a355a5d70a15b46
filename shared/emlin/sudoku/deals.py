"""Composing a deal for the Patterns Game, and judging how rich a pattern is."""

from collections.abc import Iterator
from random import Random
from typing import NamedTuple

from emlin._native import ffi, lib
from emlin.platform.threads import Cancel, Cancelled
from emlin.sudoku.checking import check
from emlin.sudoku.climb import Climb
from emlin.sudoku.goals import Goal
from emlin.sudoku.puzzle import CELL_COUNT
from emlin.sudoku.rating import Rating
from emlin.sudoku.walk import FEWEST_CLUES, MOST_CLUES, Walk

DRAWS = 3000
STEPS = 3000
SLOTS = 1 << 16

# A game needs about a hundred puzzles, and a pattern on which they come more slowly than this would bore its players.
RICH_PUZZLES = 100
STEPS_TO_START = 20
STEPS_A_PUZZLE = 3
FILLS = 3

SURVEY_WORK = 2_000_000


class Richness(NamedTuple):
    """What a second or two of search finds on a pattern. A longer one finds more."""

    puzzles: int
    ers: int
    highest: Rating | None

    @property
    def is_rich(self) -> bool:
        return self.puzzles >= RICH_PUZZLES


def survey(deal: str, ers: frozenset[int], *, threads: int | None = None) -> Richness:
    """Search a deal's pattern for these ERs, with a fixed effort and seed. Raises ValueError as `Climb` does."""
    climb = Climb(deal, Goal(ers), seed=0, threads=threads, slots=SLOTS)
    climb.start_from([deal])
    while climb.work.total() < SURVEY_WORK and not climb.is_done:
        climb.advance()
    return Richness(climb.puzzles, len(climb.hand), max((find.rating for find in climb.hand.values()), default=None))


def _tries_on(pattern: str, random: Random) -> Iterator[str | None]:
    """Search a pattern for a deal, yielding None at each step until it has one. It gives up on a poor pattern."""
    walk, deal, count = Walk(pattern, random, slots=SLOTS), None, 0
    for steps, found in enumerate(walk.wander(), 1):
        deal = deal or next((puzzle for puzzle in found if check(puzzle).singles_only), None)
        count += len(found)
        yield deal if count >= RICH_PUZZLES else None
        if steps > STEPS_TO_START + STEPS_A_PUZZLE * min(count, RICH_PUZZLES) or (steps > FILLS and not walk.used):
            return


def compose_deal(
    *, seed: int, clues: tuple[int, int] = (19, 29), symmetry: tuple[int, int] = (2, 8), cancel: Cancel | None = None
) -> str | None:
    """Compose a valid, minimal, singles-only puzzle of maximal symmetry, on a random pattern rich enough for play.

    `clues` and `symmetry` are inclusive ranges. The same arguments give the same deal. Returns None, after ten
    seconds or so at most, if the ranges are too hard or hold nothing. Raises Cancelled once `cancel` is set.
    """
    fewest, most = max(clues[0], FEWEST_CLUES), min(clues[1], MOST_CLUES)
    if fewest > most:
        return None
    ranges = [fewest, most, *(max(0, min(order, CELL_COUNT)) for order in symmetry)]
    random, cells = Random(seed), ffi.new("char[]", CELL_COUNT)
    patterns = (
        ffi.buffer(cells)[:].decode()
        for _ in range(DRAWS)
        if lib.sudoku_draw_pattern(random.getrandbits(64), ranges, cells)
    )
    for steps, deal in enumerate(deal for pattern in patterns for deal in _tries_on(pattern, random)):
        if cancel and cancel.is_set():
            raise Cancelled("composing was cancelled")
        if deal or steps == STEPS:
            return deal
    return None
