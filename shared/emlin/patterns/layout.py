"""How the referee's posts are set out as BBCode."""

import unicodedata
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta

from emlin.contracts.rules import Rules

POST_LENGTH_MAX = 50_000

_BRACKETS = str.maketrans("[]", "\uff3b\uff3d")
_JOINERS = "\u200c\u200d"  # Invisible, but part of how some scripts and emoji are spelt.


def plain(text: str) -> str:
    """A user's words, on one line, unable to open or close a tag or to steer a terminal."""
    printable = (" " if _is_unprintable(character) and character not in _JOINERS else character for character in text)
    return "".join(printable).translate(_BRACKETS)


def as_seen(name: str) -> str:
    """Equal for two spellings that a reader, or a forum, would take for one name."""
    visible = "".join(character for character in unicodedata.normalize("NFKC", name) if not _is_unprintable(character))
    return " ".join(visible.casefold().split())


def _is_unprintable(character: str) -> bool:
    return unicodedata.category(character) in ("Cc", "Cf", "Zl", "Zp")


def clock_time(time: datetime, rules: Rules) -> str:
    """To the minute, unless the game is so short that seconds matter."""
    return f"{time:%Y-%m-%d %H:%M:%S}" if rules.wait_idle < timedelta(hours=1) else f"{time:%Y-%m-%d %H:%M}"


def counted(count: int, one: str, many: str) -> str:
    return f"{count} {one if count == 1 else many}"


def columns(alignment: str, rows: Sequence[Sequence[object]]) -> list[str]:
    """One line a row. `alignment` has < or > for each column."""
    widths = [max(len(str(cell)) for cell in column) for column in zip(*rows, strict=True)]
    return [
        "  ".join(f"{cell!s:{side}{width}}" for cell, side, width in zip(row, alignment, widths, strict=True)).rstrip()
        for row in rows
    ]


def compose(heading: str, prose: Sequence[str], code: Iterable[str] = ()) -> list[str]:
    """One post, or several under the same heading if it would be too long."""
    pages: list[tuple[list[str], list[str]]] = [([], [])]
    length = 0
    for part, lines in enumerate((prose, code)):
        for line in lines:
            if length and length + len(line) > POST_LENGTH_MAX:
                pages.append(([], []))
                length = 0
            pages[-1][part].append(line[:POST_LENGTH_MAX])
            length += len(line) + 1
    return ["\n".join([heading, *text, *(["[code]", *block, "[/code]"] if block else [])]) for text, block in pages]
