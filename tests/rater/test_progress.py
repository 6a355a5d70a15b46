import io
import os
import sys

import pytest

from emlin_rater.commands import puzzle_files
from emlin_rater.commands.puzzle_files import PuzzleStream

CLEAR = "\r\x1b[K"


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize(
    ("errors", "output", "progress", "drawn"),
    [
        (Terminal, io.StringIO, None, f"{CLEAR}0 puzzles in 0 s{CLEAR}"),
        (Terminal, Terminal, "3 deals", f"{CLEAR}3 deals in 0 s{CLEAR}"),
        (Terminal, Terminal, None, ""),
        (io.StringIO, io.StringIO, "3 deals", ""),
    ],
)
def test_progress_is_drawn_only_on_a_terminal_and_cleared_for_a_warning(monkeypatch, errors, output, progress, drawn):
    monkeypatch.setattr(puzzle_files, "PROGRESS_SECONDS", -1)
    monkeypatch.setattr(puzzle_files, "monotonic", lambda: 0)
    monkeypatch.setattr(os, "get_terminal_size", lambda _: os.terminal_size((80, 24)))
    monkeypatch.setattr(sys, "stderr", errors())
    stream = PuzzleStream("rate", [], results := output())

    stream.write(["a result"], progress)
    stream.warn("a warning")

    assert (results.getvalue(), sys.stderr.getvalue()) == ("a result\n", f"{drawn}emlin rate: a warning\n")
