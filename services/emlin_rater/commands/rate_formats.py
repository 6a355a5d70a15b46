"""The output of `emlin rate`: serate's format strings, and JSON.

Results repeat, so the part of a line that depends on the result is made only once.
"""

import json
import re
from collections.abc import Callable, Iterator
from functools import cache
from itertools import compress, count, repeat

from emlin.sudoku.rater import RATER_VERSION, Rated
from emlin.sudoku.rating import show_tenths
from emlin.sudoku.rating_batch import RatedChunk
from emlin.sudoku.reading import Puzzles

Format = Callable[[Puzzles, RatedChunk, int], Iterator[str]]
"""Gives the output lines for some puzzles, their results, and the ordinal of the first."""


@cache
def _is_within_limits(result: Rated) -> bool:
    return result.status not in ("above max", "below min")


def show_elapsed(seconds: float) -> str:
    """Write a duration as serate does, truncated: 7.05s, 3m07s, 2h05m or 1d03h."""
    whole, hundredths = divmod(int(seconds * 1000) // 10, 100)
    minutes, hours, days = whole // 60, whole // 3600, whole // 86400
    if not minutes:
        return f"{whole}.{hundredths:02}s"
    if not hours:
        return f"{minutes}m{whole % 60:02}s"
    return f"{days}d{hours % 24:02}h" if days else f"{hours}h{minutes % 60:02}m"


def serate_format(text: str) -> Format:
    """Make the function that writes results in a format string. Puzzles outside the limits get no line."""

    @cache
    def template(result: Rated) -> str:
        er, ep, ed = map(show_tenths, result.rating)
        fields = {"%r": er, "%p": ep, "%d": ed, "%g": "{0}", "%n": "{1}", "%e": "{2}", "{": "{{", "}": "}}"}
        return re.sub(r"(?s)%.?|[{}]", lambda match: fields.get(match[0], "%"), text)

    def lines(puzzles: Puzzles, chunk: RatedChunk, first_ordinal: int) -> Iterator[str]:
        elapsed = map(show_elapsed, chunk.seconds) if "%e" in text else repeat("")
        every_line = map(str.format, map(template, chunk.results), puzzles.lines, count(first_ordinal), elapsed)
        return compress(every_line, map(_is_within_limits, chunk.results))

    return lines


@cache
def _json_fields(result: Rated) -> str:
    is_exact = _is_within_limits(result)
    fields = {
        "status": result.status,
        "rating": str(result.rating) if is_exact else None,
        **{name: tenths / 10 if is_exact else None for name, tenths in result.rating._asdict().items()},
        "order_dependent": result.order_dependent,
        "rater": RATER_VERSION,
    }
    return json.dumps(fields).removeprefix("{")


def json_format(puzzles: Puzzles, chunk: RatedChunk, first_ordinal: int) -> Iterator[str]:
    template = '{{"line": {}, "puzzle": "{}", {}'
    return map(template.format, puzzles.line_numbers, puzzles.dotted(), map(_json_fields, chunk.results))
