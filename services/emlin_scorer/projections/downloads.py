"""Writes the catalogue as text, CSV or JSON Lines."""

import csv
import io
from collections.abc import Callable, Iterable
from typing import NamedTuple

from emlin.patterns.layout import plain
from emlin.platform.text import escape_formulas
from emlin.sudoku.rating import show_tenths
from emlin_scorer.projections.catalogue import Catalogued


class Format(NamedTuple):
    media_type: str
    heading: str
    write: Callable[[Iterable[Catalogued]], str]


def as_text(puzzles: Iterable[Catalogued]) -> str:
    """Write a line for each puzzle. The cells come first, so that solvers and `emlin rate` can read the file."""
    return "".join(
        f"{each.grid} ED={each.rating} # {each.arena} {each.game:04} {each.ordinal} {each.kind}"
        f" {'verified' if each.verified else 'listed'} {plain(each.player)}\n"
        for each in puzzles
    )


def as_csv(puzzles: Iterable[Catalogued]) -> str:
    text = io.StringIO()
    # Text is always quoted: where the list separator is a semicolon, one in a name would start a new cell.
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    for each in puzzles:
        rating = (float(show_tenths(tenths)) for tenths in each.rating)
        source = (escape_formulas(each.player), escape_formulas(each.arena), each.game, each.ordinal, each.kind)
        writer.writerow((each.grid, *rating, each.clues, *source, int(each.verified)))
    return text.getvalue()


def as_json_lines(puzzles: Iterable[Catalogued]) -> str:
    return "".join(f"{each.model_dump_json()}\n" for each in puzzles)


FORMATS = {
    "txt": Format("text/plain", "", as_text),
    "csv": Format("text/csv", "grid,er,ep,ed,clues,player,arena,game,ordinal,kind,verified\r\n", as_csv),
    "jsonl": Format("application/x-ndjson", "", as_json_lines),
}
