"""Runs one task of the C code over a stream of puzzles, on several threads and in input order."""

from collections.abc import Generator, Iterable, Iterator
from itertools import islice

from emlin._native import ffi, lib
from emlin.platform.threads import all_cores
from emlin.sudoku.puzzle import CELL_COUNT, are_cells, encode_puzzle

CHUNK_PUZZLES = 4096
PATIENCE_MS = 20  # Python sees Ctrl-C, and a reader sees results, at least this often.


def thread_count(threads: int | None) -> int:
    if threads is None:
        return min(all_cores(), int(lib.BATCH_MAX_THREADS))
    if not 1 <= threads <= lib.BATCH_MAX_THREADS:
        raise ValueError(f"the number of threads must be from 1 to {lib.BATCH_MAX_THREADS}, not {threads}")
    return threads


def run_batch(task: int, chunks: Iterable[bytes], threads: int, options: object = ffi.NULL) -> Generator[bytes]:
    """Turn chunks of puzzles, 81 bytes each and end to end, into chunks of the task's results.

    The chunks that come out are not cut like those that go in, and are empty while a slow puzzle holds things up. A
    source that has to wait should yield empty chunks meanwhile, so that results keep flowing. If it raises, the
    results of its earlier puzzles come first. Closing the generator stops the threads.
    """
    result_size = lib.batch_result_size(task)
    results = ffi.new("char[]", CHUNK_PUZZLES * result_size)
    pending = 0

    def take(patience_ms: int) -> bytes:
        nonlocal pending
        count = lib.batch_take(batch, results, CHUNK_PUZZLES, patience_ms)
        pending -= count
        return ffi.buffer(results, count * result_size)[:]

    def drain() -> Iterator[bytes]:
        while pending:
            yield take(PATIENCE_MS)

    batch = lib.batch_new(task, options, threads)
    if not batch:
        raise MemoryError("no memory for a batch of puzzles")
    try:
        for chunk in chunks:
            count = len(chunk) // CELL_COUNT
            for start in range(0, count, CHUNK_PUZZLES):
                while pending + CHUNK_PUZZLES > lib.BATCH_CAPACITY:
                    yield take(PATIENCE_MS)
                part = chunk[start * CELL_COUNT : (start + CHUNK_PUZZLES) * CELL_COUNT]
                if (added := lib.batch_put(batch, part, len(part) // CELL_COUNT)) < 0:
                    raise OSError("the system would not start a thread")
                pending += added
            yield take(0 if count else PATIENCE_MS)
        yield from drain()
    except Exception:
        yield from drain()
        raise
    finally:
        lib.batch_free(batch)


def chunked(puzzles: Iterable[str]) -> Iterator[bytes]:
    """Group puzzles into chunks for `run_batch`. They start small, so that a slow source gets results soon."""
    if isinstance(puzzles, str):
        raise ValueError("a batch takes a list or an iterator of puzzles, not one string")
    source, size, passed = iter(puzzles), 1, 0
    while chunk := list(islice(source, size)):
        if (
            set(map(type, chunk)) == {str}
            and set(map(len, chunk)) == {CELL_COUNT}
            and are_cells(text := "".join(chunk))
        ):
            yield text.encode()
        else:
            yield from _one_by_one(chunk, passed)
        size, passed = min(2 * size, CHUNK_PUZZLES), passed + len(chunk)


def _one_by_one(puzzles: list[str], passed: int) -> Iterator[bytes]:
    for number, puzzle in enumerate(puzzles, passed + 1):
        try:
            yield encode_puzzle(puzzle)
        except ValueError as fault:
            raise ValueError(f"puzzle {number}: {fault}") from None
