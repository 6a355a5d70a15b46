"""Canonical forms: two puzzles, or two patterns, are isomorphic exactly if their forms are equal."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain

from emlin._native import ffi, lib
from emlin.sudoku.batch import chunked, run_batch, thread_count
from emlin.sudoku.puzzle import CELL_COUNT, encode_puzzle, split_puzzles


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


def canonical_chunks(chunks: Iterable[bytes], threads: int, *, patterns: bool) -> Iterator[list[str]]:
    return map(split_puzzles, run_batch(lib.BATCH_MINLEX_PATTERN if patterns else lib.BATCH_MINLEX, chunks, threads))


def canonical_many(puzzles: Iterable[str], *, threads: int | None = None, patterns: bool = False) -> Iterator[str]:
    """`canonical`, or with `patterns` `canonical_pattern`, for each puzzle, streamed as `rate_many` streams."""
    return chain.from_iterable(canonical_chunks(chunked(puzzles), thread_count(threads), patterns=patterns))
