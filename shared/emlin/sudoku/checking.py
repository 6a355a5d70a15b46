"""Whether a puzzle is valid, minimal and singles-only, and how symmetric its pattern is."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from struct import Struct
from typing import Literal, NamedTuple

from emlin._native import ffi, lib
from emlin.sudoku.batch import chunked, run_batch, thread_count
from emlin.sudoku.puzzle import CELL_COUNT, encode_puzzle

Verdict = Literal["no-solution", "unique", "many-solutions"]

_VERDICTS: tuple[Verdict, ...] = ("no-solution", "unique", "many-solutions")
_FACTS = Struct("81sB?b?BBB")  # struct sudoku_facts


class Check(NamedTuple):
    """The facts about a puzzle. One that is not "unique" has no solution, and is neither minimal nor singles-only."""

    verdict: Verdict
    solution: str | None
    minimal: bool
    removable: int | None
    """The first clue that can go, as a cell from 0 to 80."""
    singles_only: bool
    clues: int
    symmetry: int
    """How many of the eight motions of the square keep the pattern: 1, 2, 4 or 8."""
    best_symmetry: int
    """The greatest symmetry of any isomorph. The symmetry is maximal if the two are equal."""


def _none_for(blank: object, values: Sequence[object]) -> Iterator[object]:
    return map({blank: None}.get, values, values)


def unpack_checks(facts: bytes) -> list[Check]:
    """Unpack the C code's results. It works a field at a time, so that no Python code runs for each puzzle."""
    if not facts:
        return []
    grids, counts, minimal, removable, *rest = zip(*_FACTS.iter_unpack(facts), strict=True)
    verdicts = map(_VERDICTS.__getitem__, counts)
    solutions = _none_for("." * CELL_COUNT, list(map(bytes.decode, grids)))
    rows = zip(verdicts, solutions, minimal, _none_for(-1, removable), *rest, strict=True)
    return list(map(partial(tuple.__new__, Check), rows))


def check(puzzle: str) -> Check:
    """Find every fact that the Patterns Game asks of a puzzle, but its rating. Raises ValueError."""
    facts = ffi.new("struct sudoku_facts *")
    lib.sudoku_check(encode_puzzle(puzzle), facts)
    return unpack_checks(ffi.buffer(facts)[:])[0]


def check_chunks(chunks: Iterable[bytes], threads: int) -> Iterator[list[Check]]:
    return map(unpack_checks, run_batch(lib.BATCH_CHECK, chunks, threads))


def check_many(puzzles: Iterable[str], *, threads: int | None = None) -> Iterator[Check]:
    """`check` for each puzzle, streamed as `rate_many` streams."""
    return chain.from_iterable(check_chunks(chunked(puzzles), thread_count(threads)))
