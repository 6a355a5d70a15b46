"""Setting out text, and keeping users' words from being taken for anything else."""

import re
import unicodedata
from collections.abc import Sequence

_JOINERS = "\u200c\u200d"  # Invisible, but part of how some scripts and emoji are spelt.
_FORMULA = re.compile(r'(^|;)(?=[\s"]*[=+\-@\uff1d\uff0b\uff0d\uff20])')


def is_invisible(character: str) -> bool:
    return unicodedata.category(character) in ("Cc", "Cf", "Cs", "Zl", "Zp") or character in "\ufffe\uffff"


def printable(text: str) -> str:
    """Put text on one line, and make it unable to steer a terminal or to break XML."""
    if text.isprintable():
        return text
    return "".join(" " if is_invisible(each) and each not in _JOINERS else each for each in text)


def as_seen(name: str) -> str:
    """Normalise a name, so that two spellings which a reader would take for one are equal."""
    visible = "".join(character for character in unicodedata.normalize("NFKC", name) if not is_invisible(character))
    return " ".join(visible.casefold().split())


def escape_formulas(text: str) -> str:
    """Make text safe for a cell of CSV: on one line, and no formula even where cells are parted at semicolons."""
    return _FORMULA.sub(r"\1'", " ".join(printable(text).split()))


def counted(count: int, one: str, many: str | None = None) -> str:
    return f"{count} {one if count == 1 else many or one + 's'}"


def columns(alignment: str, rows: Sequence[Sequence[object]]) -> list[str]:
    """Lay out a table, one line a row. `alignment` has < or > for each column."""
    widths = [max(len(str(cell)) for cell in column) for column in zip(*rows, strict=True)]
    return [
        "  ".join(f"{cell!s:{side}{width}}" for cell, side, width in zip(row, alignment, widths, strict=True)).rstrip()
        for row in rows
    ]
