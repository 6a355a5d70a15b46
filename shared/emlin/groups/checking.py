"""The verdict on a puzzle, and how far a person gets without guessing."""

from typing import Any

from emlin.contracts.groups import DEFAULT_LEVEL, Contradiction, GroupPuzzle, Level, Move, Report
from emlin.groups.engine import DEFAULT_SECONDS, Engine, Outcome
from emlin.groups.reasons import Reasons, find_clashes
from emlin.groups.removal import find_removable
from emlin.platform.text import counted
from emlin.platform.threads import Cancel


def check(
    puzzle: GroupPuzzle,
    *,
    up_to: Level = DEFAULT_LEVEL,
    moves: bool = False,
    path: bool = False,
    removable: bool = False,
    seconds: float = DEFAULT_SECONDS,
    cancel: Cancel | None = None,
) -> Report:
    """Prove the verdict, and solve by the techniques up to `up_to`. The verdict is the same whichever those are.

    `moves` adds the placements that can be proved now, `path` all those that the techniques make, and `removable` the
    givens that a unique puzzle can do without. What `seconds` or `cancel` cuts short is unknown or undecided.
    """
    if clash := find_clashes(puzzle):
        return _broken(puzzle, clash)
    engine = Engine(puzzle, seconds, cancel)
    trace = engine.trace(up_to)
    logic = Reasons(puzzle, trace)
    if trace.outcome == Outcome.BROKEN:
        return _broken(puzzle, logic.contradiction())

    # Before the search, which may use up the time.
    found: dict[str, Any] = {}
    if trace.outcome != Outcome.CUT_SHORT:
        found["open_after_logic"] = logic.open_count
        found["candidates"] = logic.candidates() if logic.open_count else None
        found["moves"] = _next_moves(puzzle, engine, up_to) if moves else None
        found["path"] = tuple(map(logic.move, logic.singles())) if path else None

    outcome, solution, other = engine.search()
    if Outcome.CUT_SHORT in (outcome, trace.outcome):
        return Report(verdict="unknown", text="the search was stopped before it had a proof", puzzle=puzzle, **found)
    if outcome == Outcome.BROKEN:
        return _broken(puzzle, Contradiction(kind="search", text="search ruled out every way to fill it"))
    if outcome == Outcome.AMBIGUOUS:
        differing = tuple(cell for cell, value in enumerate(solution) if value != other[cell])
        text = f"there is more than one solution; two differ in {counted(len(differing), 'cell')}"
        found |= {"two_solutions": (solution, other), "differing_cells": differing}
        return Report(verdict="ambiguous", text=text, puzzle=puzzle, **found)

    if removable:
        found |= find_removable(engine, up_to)
    if logic.open_count:
        found["needs"] = "beyond"
        text = f"one solution, but the techniques stall with {counted(logic.open_count, 'cell')} open"
    else:
        found["needs"] = logic.hardest_level()
        text = f"one solution, reached without guessing; it needs {found['needs'].replace('_', ' ')}"
    return Report(verdict="unique", text=text, solution=solution, puzzle=puzzle, **found)


def _broken(puzzle: GroupPuzzle, contradiction: Contradiction) -> Report:
    return Report(verdict="broken", text=contradiction.text, contradiction=contradiction, puzzle=puzzle)


def _next_moves(puzzle: GroupPuzzle, engine: Engine, up_to: Level) -> tuple[Move, ...] | None:
    trace = engine.trace(up_to, next_only=True)
    reasons = Reasons(puzzle, trace, are_placed=False)
    return None if trace.outcome == Outcome.CUT_SHORT else tuple(map(reasons.move, reasons.singles()))
