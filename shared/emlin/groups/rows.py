"""Splits typed or pasted text into rows of cells, without its comments and borders."""

import re
from typing import NamedTuple

from emlin.platform.separators import guess_separator, split_fields

CSV_LINE_LENGTH_MAX = 131_072  # No puzzle's line is as long, and parsing one would take seconds.

_BORDER_MARK = re.compile(r"[|!+*\-\u2500-\u257f]")
_BORDER_LINE = re.compile(r"(?=.*(--|==))[-=+*|!.:' \t]+")
_CODE_TAG = re.compile(r"\[/?code\]|```\w*", re.IGNORECASE)
_SECTION = re.compile(r"\[(\w+)\]")
_NUMBER_OR_BLANK = re.compile(r"[0-9]{1,2}|[._]")
_WHOLE_NUMBER = re.compile(r"^([0-9]{1,2})\.0$")  # As pandas writes a column that has blanks.


class Row(NamedTuple):
    number: int
    """Its line in the text."""
    text: str
    cells: list[str]


def split_rows(text: str) -> list[Row]:
    rows, is_puzzle = [], True
    for number, line in enumerate(text.splitlines(), 1):
        line = _CODE_TAG.sub("", line).partition("#")[0]
        if section := _SECTION.fullmatch(line.strip()):  # A saved game also has sections for the player's progress.
            is_puzzle = section[1].lower() == "puzzle"
        elif is_puzzle and not _BORDER_LINE.fullmatch(line) and (cells := split_cells(line)):
            rows.append(Row(number, line.strip(), cells))
    if all(len(row.cells) == len(rows) + 1 and not row.cells[-1] for row in rows):  # A separator ends each row.
        return [row._replace(cells=row.cells[:-1]) for row in rows]
    # A spreadsheet writes an empty row just as it writes a row of blanks. It is blanks if the grid needs it.
    filled = [row for row in rows if any(row.cells)]
    return rows if len(rows) == len(rows[0].cells) else filled


def split_cells(line: str) -> list[str]:
    # Tabs are tried last, however many there are, since they may only be padding between commas.
    if len(line) < CSV_LINE_LENGTH_MAX and (
        separator := guess_separator(line, _are_cells, ",;") or guess_separator(line, _are_cells, "\t")
    ):
        fields = (_WHOLE_NUMBER.sub(r"\1", field) for field in split_fields(line, separator))
        return [field for field in fields if not _BORDER_MARK.match(field)]
    words = re.sub(r'[,;"]', " ", _BORDER_MARK.sub(" ", line)).split()
    is_numbered = len(words) > 9 and all(map(_NUMBER_OR_BLANK.fullmatch, words))
    return words if is_numbered else list("".join(words))


def is_title(row: Row) -> bool:
    letters = sum(cell.isalpha() for cell in row.cells)
    return bool(re.search(r"[^\W\d_]{3}", row.text)) and 4 * letters > len(row.cells) and ".." not in row.text


def _are_cells(fields: list[str]) -> bool:
    return len(fields) > 3 and all(
        len(field) <= 1 or _NUMBER_OR_BLANK.fullmatch(_WHOLE_NUMBER.sub(r"\1", field)) for field in fields
    )
