"""Reads the one puzzle, with or without a rating, that a player's command is given."""

import re
from argparse import ArgumentParser
from typing import NamedTuple

from emlin.errors import BadInput
from emlin.platform.files import read_text
from emlin.sudoku.rating import Rating
from emlin.sudoku.reading import Puzzles, Reader

TEXT_BYTES_MAX = 16_384

_COMMENT = re.compile(r"#.*")
_RATING = re.compile(r"(?:\bE[DPR] *=|[0-9.]{81}[ \t]+(?!E[DPR] *=)(?=\S)) *([^\s\[]*)", re.IGNORECASE)


class PuzzleLine(NamedTuple):
    grid: str
    rating: Rating | None


def add_puzzle_line(parser: ArgumentParser) -> None:
    parser.add_argument(
        "puzzle",
        nargs="+",
        metavar="PUZZLE",
        help="81 cells and, if you wish, the rating, as `emlin search` prints them; or - for standard input",
    )


def read_puzzle_line(operands: list[str]) -> PuzzleLine:
    """Read the operands as one line, whether or not the shell has split it. Raises BadInput."""
    text = read_text("-", TEXT_BYTES_MAX) if operands == ["-"] else " ".join(operands)
    puzzles = Puzzles()
    reader = Reader(puzzles, _refuse)
    reader.feed(text.replace("\r\n", "\n"))
    reader.finish()
    if len(puzzles.cells) != 1:
        raise BadInput(f"give one puzzle, not {len(puzzles.cells)}")
    claims = _RATING.findall(_COMMENT.sub("", text))
    if len(claims) > 1:
        raise BadInput(f"give one rating, not {len(claims)}")
    try:
        return PuzzleLine(puzzles.dotted()[0], Rating.parse(claims[0]) if claims else None)
    except ValueError as error:
        raise BadInput(str(error)) from None


def _refuse(line_number: int, cause: str) -> None:
    raise BadInput(f"line {line_number}: {cause}")
