"""Reads puzzles from text as people save and paste it: one to a line, or as grids of nine rows.

A line gives a puzzle, is part of a grid, is skipped (blank, a comment, a frame, the title), or is reported.
"""

import re
from collections.abc import Callable
from operator import itemgetter

from emlin.sudoku.puzzle import CELL_COUNT

MAX_LINE_LENGTH = 1024

_CELL = r"[0-9._*?xX-]"
_PADDING = " \t\f\ufeff\xa0\x1a"
_SEPARATORS = re.compile(r"[\s|!,;:\"'\[\]\u2500-\u257f]+")
_OTHER_EMPTY_MARKS = str.maketrans("_*?xX-", "......")

# Not possessive: Python 3.11.2, which Debian 12 has, would then match part of a line.
_PLAIN_LINES = re.compile(rf"(?:[0-9.]{{81}}(?:[^0-9.\n].{{0,{MAX_LINE_LENGTH - 82}}})?\n)*")
_SKIPPED = re.compile(r"(#|//).*|[-=+*|!.:',\s]*?[-=]{3}[-=+*|!.:',\s]*|[\s|!,;\u2500-\u257f]+")
_CODE_TAG = re.compile(r"\[/?code\]", re.IGNORECASE)
_RATING_LABEL = re.compile(r"\bE[DPR] *=.*", re.IGNORECASE)
_CELLS = re.compile(f"{_CELL}*")
_SPREADSHEET_ROW = re.compile(rf"{_CELL}?(?:[,;\t]{_CELL}?){{8}}")
_TITLE = re.compile(r"(?!.*[0-9.]{9})(?=.*[^\W\d_]{3})[^\0]*")
_NEARLY_A_ROW = re.compile(rf"(?=.{{7,11}}$){_CELL}*.?{_CELL}*")

_first_81 = itemgetter(slice(CELL_COUNT))


class Puzzles:
    """Puzzles in input order, kept in columns so that plain lines cost no Python work each."""

    def __init__(self) -> None:
        self.cells: list[str] = []
        self.lines: list[str] = []  # As they came. For a grid, its 81 cells.
        self.line_numbers: list[int] = []

    def add(self, cells: str, line: str, line_number: int) -> None:
        self.cells.append(cells.translate(_OTHER_EMPTY_MARKS))
        self.lines.append(line)
        self.line_numbers.append(line_number)

    def dotted(self) -> list[str]:
        """The cells, with "." for every empty one."""
        return [cells.replace("0", ".") for cells in self.cells]

    def take(self, count: int) -> "Puzzles":
        """Remove and return the first `count`."""
        taken = Puzzles()
        taken.cells, taken.lines, taken.line_numbers = self.cells[:count], self.lines[:count], self.line_numbers[:count]
        del self.cells[:count], self.lines[:count], self.line_numbers[:count]
        return taken


class Reader:
    """Takes one text in pieces of any size, with "\\n" for line ends, and adds its puzzles to `puzzles`."""

    def __init__(self, puzzles: Puzzles, report: Callable[[int, str], None]) -> None:
        self._puzzles = puzzles
        self._report = report
        self._line_number = 0
        self._unfinished = ""
        self._rows: list[str | None] = []  # None holds the place of a bad row, so that later grids stay in step.
        self._grid_line = 0
        self._has_begun = False
        self._title: tuple[int, str] | None = None  # What is wrong with it, should no puzzle follow.
        self.title_line: int | None = None

    def feed(self, piece: str) -> None:
        text, start = self._unfinished + piece, 0
        while True:
            start = self._read_plain_lines(text, start)
            if (end := text.find("\n", start)) < 0:
                break
            self._read_line(text[start:end])
            start = end + 1
        self._unfinished = text[start : start + MAX_LINE_LENGTH + 1]

    def finish(self) -> None:
        if self._unfinished:
            self.feed("\n")
        self._abandon_grid()
        self._reject_title()

    def _read_plain_lines(self, text: str, start: int) -> int:
        plain = _PLAIN_LINES.match(text, start)
        if not plain or plain.end() == start:
            return start
        self._abandon_grid()
        self._begin()
        lines = plain[0].split("\n")[:-1]
        self._puzzles.cells += map(_first_81, lines)
        self._puzzles.lines += lines
        self._puzzles.line_numbers += range(self._line_number + 1, self._line_number + 1 + len(lines))
        self._line_number += len(lines)
        return plain.end()

    def _read_line(self, line: str) -> None:
        self._line_number += 1
        if len(line) > MAX_LINE_LENGTH:
            self._refuse(f"it is longer than the limit of {MAX_LINE_LENGTH} characters; put one puzzle on each line")
            return
        if _SPREADSHEET_ROW.fullmatch(line) and (self._rows or line.strip(",;\t")):
            self._add_row("".join(cell or "." for cell in re.split("[,;\t]", line)))
            return
        text = _RATING_LABEL.sub("", _CODE_TAG.sub("", line)).strip(_PADDING)
        if not text:
            if len(self._rows) % 3:
                self._abandon_grid()
        elif not _SKIPPED.fullmatch(text):
            self._read_cells(text, line)

    def _read_cells(self, text: str, line: str) -> None:
        groups = [group for group in _SEPARATORS.split(text) if group] or [text]
        cells = "".join(groups)
        # Uneven groups are refused: 80 cells and a count would otherwise pass for a puzzle.
        is_regular = len(set(map(len, groups))) == 1 and cells == _leading_cells(cells)
        leading = _leading_cells(groups[0])
        if leading[CELL_COUNT - 1 :] and not leading[CELL_COUNT:].startswith(tuple("0123456789.")):
            self._add_puzzle(leading[:CELL_COUNT], line)
        elif is_regular and len(cells) == CELL_COUNT:
            self._add_puzzle(cells, line)
        elif is_regular and len(cells) == 9:
            self._add_row(cells)
        elif _NEARLY_A_ROW.fullmatch(cells):
            self._report(self._line_number, f"a row has nine cells, evenly spaced, but this is {text!r}")
            self._add_row(None)
        elif not (self._has_begun or self._title) and _TITLE.fullmatch(text) and sum(map(str.isdigit, text)) < 17:
            self._title = self._line_number, _describe_fault(text)
        else:
            self._refuse(_describe_fault(text))

    def _add_puzzle(self, cells: str, line: str) -> None:
        self._abandon_grid()
        self._begin()
        self._puzzles.add(cells, line, self._line_number)

    def _add_row(self, row: str | None) -> None:
        self._begin()
        if not self._rows:
            self._grid_line = self._line_number
        self._rows.append(row)
        if len(self._rows) == 9:
            if len(cells := "".join(filter(None, self._rows))) == CELL_COUNT:
                self._puzzles.add(cells, cells, self._grid_line)
            self._rows = []

    def _refuse(self, cause: str) -> None:
        self._abandon_grid()
        self._reject_title()
        self._report(self._line_number, cause)

    def _begin(self) -> None:
        if self._title:
            self.title_line = self._title[0]
        self._title, self._has_begun = None, True

    def _reject_title(self) -> None:
        if self._title:
            self._report(*self._title)
        self._title, self._has_begun = None, True

    def _abandon_grid(self) -> None:
        if self._rows and None not in self._rows:
            self._report(self._grid_line, f"a grid has nine rows, but the one that starts here has {len(self._rows)}")
        self._rows = []


def _leading_cells(text: str) -> str:
    match = _CELLS.match(text)
    return match[0] if match else ""


def _describe_fault(text: str) -> str:
    leading = len(_leading_cells(text))
    if "\0" in text:
        return "it holds NUL bytes, as UTF-16 and binary files do; save the file as UTF-8 text"
    if leading < CELL_COUNT and re.search("[0-9.]{81}", text):
        return "something stands before the puzzle; the 81 cells must come first on the line"
    if leading == len(text) or leading > CELL_COUNT or (leading and _SEPARATORS.match(text, leading)):
        return f"a puzzle has 81 cells, but this line starts with {leading}"
    hint = "; if this line is a title, start it with #" if leading < 9 else ""
    return f"character {leading + 1} is {text[leading]!r}, but a cell is 1 to 9, or . or 0 if it is empty{hint}"
