"""Guessing the separator of a line of CSV, as spreadsheets in different countries write it."""

import csv
from collections.abc import Callable


def split_fields(line: str, separator: str) -> list[str]:
    """Split one line of CSV into fields, without the spaces around them. Raises csv.Error."""
    return [field.strip() for field in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]


def guess_separator(line: str, fits: Callable[[list[str]], object] = bool, among: str = ",;\t") -> str | None:
    """Return the line's commonest separator whose fields pass `fits`, or None. The earlier in `among` wins a tie."""
    for separator in sorted(filter(line.__contains__, among), key=line.count, reverse=True):
        try:
            if fits(split_fields(line, separator)):
                return separator
        except csv.Error:
            continue
    return None
