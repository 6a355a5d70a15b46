"""Puzzles as lines, grids, jigsaws and samurai."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, takewhile
from math import isqrt
from typing import NamedTuple

from emlin.contracts.groups import GroupPuzzle, Position, TextFormat
from emlin.errors import BadInput
from emlin.groups import layouts
from emlin.groups.alphabet import BLANKS, spellings
from emlin.groups.rows import Row, is_title, split_cells, split_rows
from emlin.sudoku.puzzle import position_name

TITLE_LINES_MAX = 5
SHORTEST_LINE = 16  # Narrower rows are taken for those of a grid.

_SAMURAI_CELLS = {position for group in layouts.samurai() for position in group}


class Written(NamedTuple):
    line: int
    text: str


def read_text_puzzles(text: str, form: TextFormat, alphabet: str) -> Iterator[GroupPuzzle]:
    rows, reader = split_rows(text), _Reader(form, alphabet)
    try:
        return chain([next(puzzles := reader.puzzles(rows))], puzzles)
    except BadInput:
        # Letters can be symbols, so words are taken for a title only if they cannot be read as cells.
        titles = list(takewhile(is_title, rows[:-1][:TITLE_LINES_MAX]))
        if not titles or all(len(row.cells) == len(rows) for row in titles):
            raise
    reader.warnings += [f"line {row.number} was taken for a title, not for cells or rules" for row in titles]
    reader.name = titles[0].text
    return reader.puzzles(rows[len(titles) :])


class _Reader:
    def __init__(self, form: TextFormat, alphabet: str) -> None:
        self._form, self._alphabet = form, alphabet
        self.name = ""
        self.warnings: list[str] = []

    def puzzles(self, rows: list[Row]) -> Iterator[GroupPuzzle]:
        if not rows:
            raise BadInput("there is no puzzle in the input")
        if self._form == "samurai" or (self._form == "auto" and _is_samurai(rows)):
            yield self._samurai(rows)
        elif self._form == "line":
            yield from map(self._line, rows)
        elif self._form != "grid" and _is_one_jigsaw(rows, is_stated=self._form == "jigsaw"):
            yield self._jigsaw(_cells(rows))
        elif self._form == "jigsaw" or (self._form == "auto" and _are_lines(rows)):
            yield from map(self._line, rows)
        else:
            yield from self._grids(rows)

    def _grids(self, rows: list[Row]) -> Iterator[GroupPuzzle]:
        ((size, _),) = Counter(len(row.cells) for row in rows).most_common(1)
        for row in rows:
            if len(row.cells) != size:
                raise BadInput(f"line {row.number} has {len(row.cells)} cells, but other rows have {size}")
        if len(rows) % size:
            raise BadInput(f"rows of {size} cells make a grid of {size} rows, but there are {len(rows)}")
        for start in range(0, len(rows), size):
            yield self._square(_cells(rows[start : start + size]))

    def _line(self, row: Row) -> GroupPuzzle:
        cells, remark = _without_remark(row)
        written = _cells([row._replace(cells=cells)])
        if _side(len(cells) / 2) and self._form != "line":
            return self._jigsaw(written, remark)
        if self._form == "jigsaw" or not _side(len(cells)):
            wanted = "a jigsaw has n x n and as many region labels" if self._form == "jigsaw" else "a puzzle has n x n"
            raise BadInput(f"line {row.number} has {len(cells)} cells; {wanted}, as 81 for a 9x9")
        return self._square(written, remark=remark)

    def _jigsaw(self, cells: list[Written], remark: str = "") -> GroupPuzzle:
        return self._square(cells[: len(cells) // 2], cells[len(cells) // 2 :], remark)

    def _square(self, cells: list[Written], labels: list[Written] | None = None, remark: str = "") -> GroupPuzzle:
        size = layouts.check_size(isqrt(len(cells)))
        positions, warnings = layouts.square(size), list(self.warnings)
        givens = self._values(size, dict(zip(positions, cells, strict=True)))
        if labels and _is_solution(cells, labels):
            warnings.append(f"the full grid on line {labels[0].line} was taken for the solution, and not read")
            labels = None
        if labels and (blank := next((label for label in labels if not label.text.isalnum()), None)):
            raise BadInput(f"line {blank.line}: {blank.text!r} is not a region label; use letters or digits")
        regions = dict(zip(positions, (label.text for label in labels), strict=True)) if labels else None
        groups = layouts.lines(size) + (layouts.regions(size, regions) if regions else layouts.boxes(size))
        name = remark or self.name
        return layouts.assemble(size, groups, givens, name=name, alphabet=self._alphabet, warnings=warnings)

    def _samurai(self, rows: list[Row]) -> GroupPuzzle:
        givens = self._picture(rows) if len(rows) == layouts.SAMURAI_SIDE else self._five_grids(rows)
        details = {"name": self.name, "alphabet": self._alphabet, "warnings": self.warnings}
        return layouts.assemble(9, layouts.samurai(), givens, **details)

    def _five_grids(self, rows: list[Row]) -> dict[Position, int]:
        if len(cells := _cells(rows)) != 5 * 81:
            raise BadInput(f"a samurai is five lines of 81 cells or a picture of 21 rows, not {len(cells)} cells")
        givens: dict[Position, int] = {}
        for index, corner in enumerate(layouts.SAMURAI_CORNERS):
            grid = dict(zip(layouts.rectangle(*corner, 9, 9), cells[81 * index :], strict=False))
            for position, value in self._values(9, grid).items():
                known = givens.get(position, value)
                # Five unrelated puzzles may well agree but for blanks, so that passes only if the format is stated.
                if known != value and (self._form == "auto" or (known and value)):
                    where = f"line {grid[position].line} disagrees with an earlier one at {position_name(position)}"
                    advice = "state the format: line for five puzzles, or samurai to fill blanks from the other grid"
                    raise BadInput(f"as a samurai, {where}" + (f"; {advice}" if self._form == "auto" else ""))
                givens[position] = value or known
        return givens

    def _picture(self, rows: list[Row]) -> dict[Position, int]:
        cells: dict[Position, Written] = {}
        for index, row in enumerate(rows):
            columns = [column for column in range(layouts.SAMURAI_SIDE) if (index, column) in _SAMURAI_CELLS]
            texts = row.cells
            if len(texts) in (columns[-1] + 1, layouts.SAMURAI_SIDE):  # The gaps between the grids are filled in.
                if stray := [column for column, text in enumerate(texts) if _is_digit(text) and column not in columns]:
                    raise BadInput(f"line {row.number}: {position_name((index, stray[0]))} is outside the five grids")
                texts = [texts[column] for column in columns]
            if len(texts) != len(columns):
                raise BadInput(f"line {row.number} has {len(texts)} cells; that row of a samurai has {len(columns)}")
            cells |= {(index, column): Written(row.number, text) for column, text in zip(columns, texts, strict=True)}
        return self._values(9, cells)

    def _values(self, size: int, cells: dict[Position, Written]) -> dict[Position, int]:
        values = spellings(size, self._alphabet, {cell.text for cell in cells.values()})
        for position, cell in cells.items():
            if cell.text not in values:
                advice = "" if self._alphabet else "; if they are not 1 to 9 and then A, B, ..., state the alphabet"
                where = f"line {cell.line}: {cell.text!r} at {position_name(position)}"
                raise BadInput(f"{where} is not a blank or one of the {size} symbols{advice}")
        return {position: values[cell.text] for position, cell in cells.items()}


def _cells(rows: list[Row]) -> list[Written]:
    return [Written(row.number, cell) for row in rows for cell in row.cells]


def _side(area: float) -> int:
    """Give the side of a grid with this area, or 0 if there is none."""
    return side if (side := isqrt(int(area))) > 1 and side * side == area else 0


def _is_digit(text: str) -> bool:
    return text.isdigit() and text != "0"


def _without_remark(row: Row) -> tuple[list[str], str]:
    """Drop a name or a rating after a puzzle. What could be most of a jigsaw's labels is never taken for one."""
    first, *rest = re.split(r"[\s,;]+", row.text, maxsplit=1)
    cells, remark = split_cells(first), "".join(rest)
    is_whole = len(cells) >= SHORTEST_LINE and (_side(len(cells)) or _side(len(cells) / 2))
    is_more_cells = re.fullmatch(r'[\w.\s"]*', remark) and 2 * len(split_cells(remark)) > len(cells)
    return (cells, remark.strip(',; "')) if is_whole and not is_more_cells else (row.cells, "")


def _are_lines(rows: list[Row]) -> bool:
    """Whether each row is a whole puzzle. Sixteen 4x4 puzzles would make a 16x16 grid full of clashes."""
    ((width, _),) = Counter(len(_without_remark(row)[0]) for row in rows).most_common(1)
    if len(rows) == 1 or width > 64:
        return True
    if width < SHORTEST_LINE or not (side := _side(width) or _side(width / 2)):
        return False
    symbols = [[cell for cell in row.cells if cell not in (*BLANKS, "0")] for row in rows]
    has_few_symbols = len({symbol for row in symbols for symbol in row}) <= side
    if len(rows) == width:
        return has_few_symbols and any(len(set(row)) < len(row) for row in symbols)
    return has_few_symbols or 2 * len(rows) < width or any(_without_remark(row)[1] for row in rows)


def _is_one_jigsaw(rows: list[Row], *, is_stated: bool) -> bool:
    """Whether the second half is region labels. In a puzzle, it would have far more blanks than a region has cells."""
    cells = [cell for row in rows for cell in row.cells]
    if len(rows) == 1 or not (size := _side(len(cells) / 2)):
        return False
    labels = Counter(cells[size * size :])
    return all(map(str.isalnum, labels)) and (is_stated or max(labels.values()) <= size + size // 2)


def _is_solution(cells: list[Written], labels: list[Written]) -> bool:
    """Whether the labels repeat the givens. As regions, they would put all equal givens in one."""
    pairs = [(cell.text, label.text) for cell, label in zip(cells, labels, strict=True) if cell.text.strip("._0")]
    size = isqrt(len(cells))
    first_row_differs = len({label.text for label in labels[:size]}) == size
    return first_row_differs and all(given == label for given, label in pairs) and len(set(pairs)) < len(pairs)


def _is_samurai(rows: list[Row]) -> bool:
    """Whether the rows are five lines of 81, or a samurai's picture: a 21x21 grid with gaps, and no tenth symbol."""
    widths = [len(row.cells) for row in rows]
    if len(rows) != layouts.SAMURAI_SIDE or layouts.SAMURAI_SIDE not in widths:
        return widths == [81] * 5
    if min(widths) < layouts.SAMURAI_SIDE:
        return widths.count(layouts.SAMURAI_SIDE) <= layouts.SAMURAI_SIDE - 3
    return all(len(text := rows[row].cells[column]) <= 1 and not text.isalpha() for row, column in _SAMURAI_CELLS)
