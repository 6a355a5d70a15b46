"""Reads the researchers' CSV files, as editors and spreadsheets save them."""

import csv
import io
import re
from collections.abc import Iterator

from emlin.errors import BadInput
from emlin.platform.separators import guess_separator
from emlin.rulegame.findings import Finding, InvalidFiles

_NO_CONTENT = re.compile(r'[\s,;"]*+(#.*)?\s*')
_NUMBER = re.compile(r"[+-]?(\d{1,15}(\.\d{0,30})?|\.\d{1,30})(e[+-]?\d{1,2})?", re.ASCII | re.IGNORECASE)


def read_rows(text: str, file: str) -> Iterator[tuple[int, list[str]]]:
    """Yield each row that is neither empty nor a comment, with its line number. The first one shows the separator."""
    lines = ["" if _NO_CONTENT.fullmatch(line) else line for line in io.StringIO(text, newline=None)]
    separator = guess_separator(next(filter(None, lines), "")) or ","
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        start = 1
        for cells in reader:
            if cells:
                yield start, [cell.strip() for cell in cells]
            start = reader.line_num + 1
    except csv.Error as error:
        raise InvalidFiles(Finding(file, start, f"not CSV: {error}")) from None


def require_number(text: str, what: str) -> str:
    if not _NUMBER.fullmatch(text):
        advice = "; write a decimal point, and no separator of thousands" if "," in text else ""
        raise BadInput(f"{what} must be a number, not {text[:40]!r}{advice}")
    return text


def parse_whole(text: str, what: str, least: int = -(10**9), most: int = 10**9) -> int:
    number = float(require_number(text, what))
    if not (number.is_integer() and least <= number <= most):
        raise BadInput(f"{what} must be a whole number from {least} to {most}, not {text}")
    return int(number)
