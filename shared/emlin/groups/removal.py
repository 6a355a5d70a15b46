"""Givens that a unique puzzle can do without."""

import random
from collections.abc import Callable
from typing import NamedTuple

from emlin.contracts.groups import Cells, GroupPuzzle, Level, Values
from emlin.groups.engine import DEFAULT_SECONDS, Engine, Outcome
from emlin.platform.threads import Cancel


class Minimized(NamedTuple):
    puzzle: GroupPuzzle
    removed: Cells
    undecided: Cells
    """Givens that were kept only because the time ran out."""


def find_removable(engine: Engine, up_to: Level) -> dict[str, Cells]:
    """Find the givens that a unique puzzle can do without, trying each alone. Returns those fields of a `Report`."""
    cells = _given_cells(tuple(engine.givens))
    logic = {cell: _deduce_without(engine, cell, up_to) for cell in cells}
    by_logic = [cell for cell in cells if logic[cell] == Outcome.SOLVED]
    stalled = [cell for cell in cells if logic[cell] == Outcome.STALLED]
    by_search = _take_turns(engine, stalled, lambda cell, share: _is_implied(engine, cell, share))
    return {
        "removable": tuple(sorted([*by_logic, *(cell for cell, is_spare in by_search.items() if is_spare)])),
        "removable_by_logic": tuple(by_logic),
        "undecided": tuple(cell for cell in cells if logic[cell] != Outcome.SOLVED and cell not in by_search),
    }


def minimize(
    puzzle: GroupPuzzle,
    *,
    up_to: Level | None = None,
    seed: int | None = None,
    seconds: float = DEFAULT_SECONDS,
    cancel: Cancel | None = None,
) -> Minimized | None:
    """Remove givens one at a time for as long as the puzzle stays unique, or with `up_to`, solvable by that level.

    They are tried in order, or as `seed` shuffles them. None if the puzzle is not proved to be so to begin with.
    """
    engine = Engine(puzzle, seconds, cancel)
    if (engine.deduce(up_to) if up_to else engine.search()[0]) != Outcome.SOLVED:
        return None

    def remove_if_spare(cell: int, share: float) -> bool | None:
        if up_to:
            outcome = _deduce_without(engine, cell, up_to)
            is_spare = None if outcome == Outcome.CUT_SHORT else outcome == Outcome.SOLVED
        else:
            is_spare = _is_implied(engine, cell, share)
        if is_spare:
            engine.givens[cell] = 0
        return is_spare

    cells = _given_cells(puzzle.givens)
    if seed is not None:
        random.Random(seed).shuffle(cells)
    # A given that is needed now is needed all the more once others have gone, so none has to be tried twice.
    decided = _take_turns(engine, cells, remove_if_spare)
    removed = tuple(cell for cell, is_spare in decided.items() if is_spare)
    undecided = tuple(cell for cell in cells if cell not in decided)
    return Minimized(puzzle.with_values(dict.fromkeys(removed, 0)), removed, undecided)


def _take_turns(engine: Engine, cells: list[int], decide: Callable[[int, float], bool | None]) -> dict[int, bool]:
    """Gives each cell a share of the time that is left, so that one hard search does not starve the rest."""
    decided = {}
    while cells and engine.has_time():
        for turn, cell in enumerate(cells):
            if engine.has_time() and (answer := decide(cell, min(1, 4 / (len(cells) - turn)))) is not None:
                decided[cell] = answer
        cells = [cell for cell in cells if cell not in decided]
    return decided


def _is_implied(engine: Engine, cell: int, share: float) -> bool | None:
    outcome = engine.search_other(cell, share)
    return None if outcome == Outcome.CUT_SHORT else outcome == Outcome.BROKEN


def _deduce_without(engine: Engine, cell: int, up_to: Level) -> Outcome:
    value, engine.givens[cell] = engine.givens[cell], 0
    outcome = engine.deduce(up_to) if engine.has_time() else Outcome.CUT_SHORT
    engine.givens[cell] = value
    return outcome


def _given_cells(givens: Values) -> list[int]:
    return [cell for cell, value in enumerate(givens) if value]
