"""How the referee's posts are set out as BBCode."""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from functools import lru_cache

from emlin.contracts.patterns.rules import Rules
from emlin.platform.text import printable

POST_LENGTH_MAX = 50_000  # In bytes of UTF-8.

_BRACKETS = str.maketrans("[]", "\uff3b\uff3d")


@lru_cache(maxsize=1024)  # A final listing has a name on each of its lines.
def plain(text: str) -> str:
    """Put a user's words on one line, unable to open or close a tag or to steer a terminal."""
    return printable(text).translate(_BRACKETS)


def clock_time(time: datetime, rules: Rules) -> str:
    """Write a time to the minute, unless the game is so short that seconds matter."""
    return f"{time:%Y-%m-%d %H:%M:%S}" if rules.wait_idle < timedelta(hours=1) else f"{time:%Y-%m-%d %H:%M}"


def compose(heading: str, prose: Sequence[str], code: Iterable[str] = ()) -> list[str]:
    """Write one post, or several under the same heading if one would be too long."""
    pages: list[tuple[list[str], list[str]]] = [([], [])]
    length = 0
    for part, lines in enumerate((prose, code)):
        for line in lines:
            encoded = line.encode()[:POST_LENGTH_MAX]
            if length and length + len(encoded) > POST_LENGTH_MAX:
                pages.append(([], []))
                length = 0
            pages[-1][part].append(encoded.decode(errors="ignore"))  # The cut may fall inside a character.
            length += len(encoded) + 1
    return ["\n".join([heading, *text, *(["[code]", *block, "[/code]"] if block else [])]) for text, block in pages]
