"""Grids and ratings as field types, each with the one spelling that it has in JSON."""

import re
from typing import Annotated

from pydantic import AfterValidator, PlainSerializer, PlainValidator

from emlin.contracts.values import AS_TEXT
from emlin.sudoku.rating import Rating, parse_tenths, show_tenths


def _grid(text: str) -> str:
    if stray := re.search(r"[^0-9.]", text):
        raise ValueError(f"character {stray.start() + 1} is {stray[0]!r}; a cell is 1 to 9, or . or 0 if empty")
    if len(text) != 81:
        raise ValueError(f"a puzzle has 81 cells, not {len(text)}")
    return text.replace("0", ".")


def _rating(value: object) -> Rating:
    return value if isinstance(value, Rating) else Rating.parse(str(value))


def _tenths(value: object) -> int:
    return parse_tenths(str(value))


Grid = Annotated[str, AfterValidator(_grid)]
RatingValue = Annotated[Rating, PlainValidator(_rating), PlainSerializer(str, return_type=str), AS_TEXT]
Tenths = Annotated[int, PlainValidator(_tenths), PlainSerializer(show_tenths), AS_TEXT]
