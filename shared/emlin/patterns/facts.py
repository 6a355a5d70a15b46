"""What can be said of a puzzle by looking at it, and why that may disqualify it."""

from collections.abc import Mapping
from typing import NamedTuple

from emlin import sudoku
from emlin.contracts.patterns.game import Outcome
from emlin.contracts.patterns.puzzles import Deal, DealFacts, Facts, Puzzle
from emlin.contracts.patterns.rules import Rules
from emlin.sudoku.puzzle import cell_name

_CELLS_NAMED_MAX = 6


class Fault(NamedTuple):
    reason: Outcome
    detail: str


def facts_of(grid: str) -> Facts:
    return _facts(grid, sudoku.check(grid))


def deal_facts_of(grid: str) -> DealFacts:
    check = sudoku.check(grid)
    return DealFacts(
        **_facts(grid, check).model_dump(),
        clues=check.clues,
        symmetry=check.symmetry,
        best_symmetry=check.best_symmetry,
        singles_only=check.singles_only,
        canonical_pattern=sudoku.canonical_pattern(grid),
    )


def _facts(grid: str, check: sudoku.Check) -> Facts:
    canonical = sudoku.canonical(grid) if check.verdict == "unique" else None
    return Facts(verdict=check.verdict, removable=check.removable, canonical=canonical)


def pattern_fault(grid: str, deal: Deal) -> Fault | None:
    """Say how the places of a puzzle's clues differ from the deal's, if they do."""
    off = [cell for cell, dealt in enumerate(deal.grid) if (grid[cell] == ".") != (dealt == ".")]
    if not off:
        return None
    extra = [cell for cell in off if grid[cell] != "."]
    missing = [cell for cell in off if grid[cell] == "."]
    sides = (("clues off the pattern at", extra), ("no clue at", missing))
    return Fault("wrong-pattern", "; ".join(f"{what} {_cell_names(cells)}" for what, cells in sides if cells))


def soundness_fault(puzzle: Puzzle | Deal) -> Fault | None:
    facts = puzzle.facts
    if facts.verdict == "no-solution":
        return Fault("no-solution", "the clues cannot be completed")
    if facts.verdict == "many-solutions":
        return Fault("many-solutions", "the clues can be completed in more than one way")
    if facts.removable is not None:
        clue = f"the {puzzle.grid[facts.removable]} at {_cell_names([facts.removable])}"
        return Fault("not-minimal", f"without {clue} it still has one solution")
    return None


def deal_fault(deal: Deal, rules: Rules, used: Mapping[str, int]) -> tuple[str, str] | None:
    """Give the first test that a deal fails, its rating aside. `used` maps patterns to their games."""
    facts = deal.facts
    if fault := soundness_fault(deal):
        return fault
    if not rules.symmetry_min <= facts.symmetry <= rules.symmetry_max:
        return "no-symmetry", f"order {facts.symmetry}, but it must be {rules.symmetry_min} to {rules.symmetry_max}"
    if facts.best_symmetry > facts.symmetry:
        detail = f"order {facts.symmetry} as sent, but an isomorph has order {facts.best_symmetry}"
        return "symmetry-not-maximal", detail
    if rules.constraints == "singles" and not facts.singles_only:
        return "not-singles", "naked and hidden singles alone do not solve it"
    if not rules.clues_min <= facts.clues <= rules.clues_max:
        return "clue-count", f"{facts.clues} clues, but it must have {rules.clues_min} to {rules.clues_max}"
    if facts.canonical_pattern in used:
        return "pattern-used", f"game {used[facts.canonical_pattern]:04} had an isomorphic pattern"
    return None


def _cell_names(cells: list[int]) -> str:
    names = " ".join(map(cell_name, cells[:_CELLS_NAMED_MAX]))
    unnamed = len(cells) - _CELLS_NAMED_MAX
    return f"{names} and {unnamed} more" if unnamed > 0 else names
