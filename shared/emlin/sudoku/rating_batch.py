"""Rating many puzzles at once."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain
from operator import attrgetter
from struct import pack
from typing import NamedTuple

from emlin._native import ffi, lib
from emlin.sudoku.batch import chunked, run_batch, thread_count
from emlin.sudoku.rater import MODES, NO_LIMITS, STATUSES, Mode, Rated, enum_value
from emlin.sudoku.rating import Rating


class Criteria(NamedTuple):
    """The options of `rate` that can end a rating early."""

    mode: Mode = "any"
    at_least: Rating = NO_LIMITS
    at_most: Rating = NO_LIMITS


class RatedChunk(NamedTuple):
    results: Sequence[Rated]
    seconds: Sequence[float]
    """How long each rating took."""


@cache  # Results repeat, so most puzzles run no Python code.
def _rated(code: int) -> Rated:
    status, er, ep, ed, order_dependent, *_ = pack("Q", code)
    if status == lib.RATER_OUT_OF_MEMORY:
        raise MemoryError("a rating ran out of memory")
    return Rated(Rating(er, ep, ed), bool(order_dependent), STATUSES[status])


def _unpack(records: bytes) -> RatedChunk:
    """Unpack the C code's results, each of which is a struct batch_rating."""
    view = memoryview(records)
    return RatedChunk(list(map(_rated, view.cast("Q")[::2])), view.cast("d")[1::2])


def rate_chunks(chunks: Iterable[bytes], criteria: Criteria, threads: int) -> Iterator[RatedChunk]:
    """Rate chunks of puzzles on this machine. See `run_batch` for how chunks flow."""
    fields = {"mode": enum_value(MODES, criteria.mode, "mode"), "min": criteria.at_least, "max": criteria.at_most}
    return map(_unpack, run_batch(lib.BATCH_RATE, chunks, threads, ffi.new("struct rater_options *", fields)))


def rate_many(
    puzzles: Iterable[str],
    *,
    threads: int | None = None,
    mode: Mode = "any",
    at_least: Rating = NO_LIMITS,
    at_most: Rating = NO_LIMITS,
) -> Iterator[Rated]:
    """`rate` for each puzzle, in order, on `threads` threads (default: all cores). The results do not depend on that.

    `puzzles` may be endless: it is read on the calling thread, at most 70,000 puzzles ahead of the results. The work
    stops when the iterator is dropped, or on Ctrl-C. An item that is not a puzzle raises ValueError, with its number,
    after the results that come before it.
    """
    chunks = rate_chunks(chunked(puzzles), Criteria(mode, at_least, at_most), thread_count(threads))
    return chain.from_iterable(map(attrgetter("results"), chunks))
