"""What the sudoku commands share: their operands, reading them, and writing results as they come."""

import codecs
import os
import sys
from argparse import ArgumentTypeError, Namespace
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from io import FileIO, IncrementalNewlineDecoder
from select import select
from time import monotonic
from typing import TextIO

from emlin.cli.command import Command, Run
from emlin.cli.progress import ProgressLine
from emlin.errors import BadInput
from emlin.sudoku.batch import PATIENCE_MS, thread_count
from emlin.sudoku.puzzle import CELL_COUNT
from emlin.sudoku.reading import MAX_LINE_LENGTH, Puzzles, Reader

READ_BYTES = 1 << 18
PROGRESS_SECONDS = 0.5
# Past either of these since its last puzzle, a file is taken to be something else, which may have no end.
GAP_CHARACTERS_MAX, GAP_BAD_LINES_MAX = 4_000_000, 10_000


class SudokuCommand(Command):
    def __init__(self, name: str, description: str | None, examples: str, run: Run) -> None:
        super().__init__(name, description, examples, run)
        self.add_argument("--json", action="store_true", help="print a JSON object on a line for each puzzle")
        self.add_argument(
            "--threads",
            type=_threads,
            default=thread_count(None),
            metavar="N",
            help="use N threads (default: all cores)",
        )


class PuzzlesCommand(SudokuCommand):
    def __init__(self, name: str, description: str | None, examples: str, run: Run) -> None:
        super().__init__(name, description, examples, run)
        self.add_argument(
            "operands",
            nargs="*",
            metavar="FILE|PUZZLE",
            help="a file with a puzzle on each line or with 9x9 grids, or 81 cells; - or nothing is standard input",
        )

    def parse(self, arguments: list[str]) -> Namespace:
        end = [*arguments, "--"].index("--")
        options = super().parse(arguments[:end])
        options.operands += arguments[end + 1 :]
        return options


def _threads(text: str) -> int:
    try:
        return thread_count(int(text))
    except ValueError as fault:
        raise ArgumentTypeError(str(fault)) from None


def names_a_file(operand: str) -> bool:
    """Whether an operand is meant as a file. If not, it is meant as a puzzle, even if it is mistyped."""
    return os.path.lexists(operand) or sum(map(operand.count, "0123456789.-_*")) <= 40


class PuzzleStream:
    """One run of a command. Puzzles go out through `chunks`, and `take` hands them back as their results arrive."""

    def __init__(self, command: str, operands: list[str], output: TextIO | None = None) -> None:
        self.bad_lines = 0
        self.taken = 0
        self._command = command
        self._operands = operands or ["-"]
        self._output = output or sys.stdout
        self._waiting = Puzzles()
        self._started = self._drawn = monotonic()
        self._progress = ProgressLine()

    def chunks(self) -> Iterator[bytes]:
        """The puzzles of all operands, 81 bytes each. Empty chunks come while input is awaited. Raises BadInput."""
        for position, operand in enumerate(self._operands, 1):
            if names_a_file(operand):
                name, pieces = "standard input" if operand == "-" else operand, _read_file(operand)
            else:
                name, pieces = f"operand {position}", iter([operand])
            if operand == "-" and os.isatty(0):
                self.warn("paste puzzles or grids, and end with Ctrl-D")
            yield from self._chunks_of(name, pieces)
        if not (self.taken or self._waiting.cells or self.bad_lines):
            self.warn("the input holds no puzzle")

    def _chunks_of(self, name: str, pieces: Iterable[str]) -> Iterator[bytes]:
        reader = Reader(self._waiting, partial(self._report, name))
        gap, bad_before = 0, self.bad_lines
        for piece in pieces:
            known = len(self._waiting.cells)
            reader.feed(piece)
            found = self._waiting.cells[known:]
            gap, bad_before = (0, self.bad_lines) if found else (gap + len(piece), bad_before)
            yield "".join(found).encode()
            if gap > GAP_CHARACTERS_MAX or self.bad_lines - bad_before > GAP_BAD_LINES_MAX:
                self.bad_lines += 1
                self.warn(
                    f"{name} is read no further, after {GAP_CHARACTERS_MAX} characters or {GAP_BAD_LINES_MAX} bad lines"
                    f" with no puzzle; put one on each line, within the limit of {MAX_LINE_LENGTH} characters"
                )
                return
        known = len(self._waiting.cells)
        reader.finish()
        if reader.title_line:
            self.warn(f"{name}, line {reader.title_line} was taken for a title")
        if last := self._waiting.cells[known:]:
            yield "".join(last).encode()

    def take(self, count: int) -> Puzzles:
        self.taken += count
        return self._waiting.take(count)

    def one_by_one(self) -> Iterator[tuple[int, str, str]]:
        """Each puzzle's line number, cells and line, for a command that works long on each."""
        for chunk in self.chunks():
            puzzles = self.take(len(chunk) // CELL_COUNT)
            yield from zip(puzzles.line_numbers, puzzles.dotted(), puzzles.lines, strict=True)

    def write(self, lines: Iterable[str], progress: str | None = None) -> None:
        """Write results, and draw progress. On a terminal that shows the results, only a given `progress` is drawn."""
        if lines := list(lines):
            if self._output.isatty():
                self._progress.clear()
            self._send("\n".join(lines) + "\n")
        if (now := monotonic()) > self._drawn + PROGRESS_SECONDS and (progress or not self._output.isatty()):
            self._drawn = now
            self._progress.show(f"{progress or f'{self.taken:,} puzzles'} in {now - self._started:.0f} s")

    def warn(self, message: str) -> None:
        self._progress.clear()
        print(f"emlin {self._command}: {message}", file=sys.stderr)

    def exit_status(self, *, negative: bool = False) -> int:
        self._progress.clear()
        return 2 if self.bad_lines else int(negative)

    def _send(self, text: str) -> None:
        try:
            self._output.write(text)
            self._output.flush()
        except BrokenPipeError:
            raise
        except OSError as fault:
            with suppress(OSError):  # Or the unwritten text would fail again at exit.
                self._output.close()
            raise BadInput(f"cannot write the results: {fault.strerror}") from None

    def _report(self, name: str, line_number: int, cause: str) -> None:
        self.bad_lines += 1
        self.warn(f"{name}, line {line_number}: {cause}")


def _read_file(path: str) -> Iterator[str]:
    """The text in pieces as it arrives, and an empty piece whenever none is to be had."""
    decoder = IncrementalNewlineDecoder(codecs.getincrementaldecoder("utf-8-sig")("surrogateescape"), translate=True)
    try:
        with FileIO(0, closefd=False) if path == "-" else FileIO(path) as file:
            patience = 0.0
            while True:
                if not select([file], [], [], patience)[0]:
                    patience = PATIENCE_MS / 1000
                    yield ""
                    continue
                data, patience = file.read(READ_BYTES), 0.0
                yield decoder.decode(data, final=not data)
                if not data:
                    return
    except OSError as fault:
        raise BadInput(f"cannot read {path}: {fault.strerror}") from None
