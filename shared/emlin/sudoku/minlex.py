"""Canonical forms: two puzzles, or two patterns, are isomorphic exactly if their forms are equal."""

from collections.abc import Callable

from emlin._native import ffi, lib
from emlin.sudoku.puzzle import CELL_COUNT, encode_puzzle


def _form(write_form: Callable[[bytes, object], None], puzzle: str) -> str:
    form = ffi.new("char[]", CELL_COUNT)
    write_form(encode_puzzle(puzzle), form)
    return ffi.buffer(form)[:].decode()


def canonical(puzzle: str) -> str:
    """The minlex form: the isomorph that sorts first, with "." for empty. Raises ValueError.

    The puzzle need not be valid. Do not rate this form in its place, since isomorphs can rate differently.
    """
    return _form(lib.sudoku_minlex, puzzle)


def canonical_pattern(puzzle: str) -> str:
    """The minlex form of the puzzle's pattern, with "1" for a clue and "." for an empty cell. Raises ValueError."""
    return _form(lib.sudoku_minlex_pattern, puzzle)
