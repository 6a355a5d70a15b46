"""Sudoku: checking, canonical forms, symmetry, searching and rating.

A puzzle is a string of 81 cells in reading order: "1" to "9" for a clue, and "." or "0" for an empty cell. Anything
else raises ValueError. Every function is thread-safe, and releases the GIL while it works.

Names are imported on first use, so that a command loads only what it needs. Type checkers read __init__.pyi.
"""

from importlib import import_module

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
