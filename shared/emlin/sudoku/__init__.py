"""Sudoku: checking, canonical forms, symmetry, searching and rating.

A puzzle is a string of 81 cells in reading order: "1" to "9" for a clue, and "." or "0" for an empty cell. Anything
else raises ValueError. Every function is thread-safe, and releases the GIL while it works.

Names are imported on first use, so that a command loads only what it needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from emlin.sudoku.checking import Check as Check
    from emlin.sudoku.checking import check as check
    from emlin.sudoku.deals import compose_deal as compose_deal
    from emlin.sudoku.minlex import canonical as canonical
    from emlin.sudoku.minlex import canonical_pattern as canonical_pattern
    from emlin.sudoku.neighbours import search as search
    from emlin.sudoku.rating import Rating as Rating

_HOMES = {
    "Check": "checking",
    "Rating": "rating",
    "canonical": "minlex",
    "canonical_pattern": "minlex",
    "check": "checking",
    "compose_deal": "deals",
    "search": "neighbours",
}

if not TYPE_CHECKING:  # A type checker would let any misspelt name through.
    __all__ = list(_HOMES)

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        globals()[name] = value = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
        return value

    def __dir__() -> list[str]:
        return sorted({*globals(), *_HOMES})
