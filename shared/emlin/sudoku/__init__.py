"""Sudoku: checking, canonical forms, symmetry, searching and rating.

A puzzle is a string of 81 cells in reading order: "1" to "9" for a clue, and "." or "0" for an empty cell. Anything
else raises ValueError. Every function is thread-safe, and releases the GIL while it works.

Names are imported on first use, so that a command loads only what it needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from emlin.platform.threads import Cancel as Cancel
    from emlin.platform.threads import Cancelled as Cancelled
    from emlin.sudoku.checking import Check as Check
    from emlin.sudoku.checking import check as check
    from emlin.sudoku.checking import check_many as check_many
    from emlin.sudoku.climb import Climb as Climb
    from emlin.sudoku.deals import compose_deal as compose_deal
    from emlin.sudoku.explain_batch import explain_many as explain_many
    from emlin.sudoku.goals import Find as Find
    from emlin.sudoku.goals import Goal as Goal
    from emlin.sudoku.minlex import canonical as canonical
    from emlin.sudoku.minlex import canonical_many as canonical_many
    from emlin.sudoku.minlex import canonical_pattern as canonical_pattern
    from emlin.sudoku.neighbours import relabel as relabel
    from emlin.sudoku.rater import Rated as Rated
    from emlin.sudoku.rater import explain as explain
    from emlin.sudoku.rater import rate as rate
    from emlin.sudoku.rating import Rating as Rating
    from emlin.sudoku.rating_batch import rate_many as rate_many
    from emlin.sudoku.steps import Step as Step
    from emlin.sudoku.walk import search as search
else:  # A type checker that saw __getattr__ would let any misspelt name through.
    _EXPORTS = {
        "checking": ["Check", "check", "check_many"],
        "climb": ["Climb"],
        "deals": ["compose_deal"],
        "explain_batch": ["explain_many"],
        "goals": ["Find", "Goal"],
        "minlex": ["canonical", "canonical_many", "canonical_pattern"],
        "neighbours": ["relabel"],
        "rater": ["Cancel", "Cancelled", "Rated", "explain", "rate"],
        "rating": ["Rating"],
        "rating_batch": ["rate_many"],
        "steps": ["Step"],
        "walk": ["search"],
    }
    _HOMES = {name: module for module, names in _EXPORTS.items() for name in names}
    __all__ = sorted(_HOMES)

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        globals()[name] = value = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
        return value

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
