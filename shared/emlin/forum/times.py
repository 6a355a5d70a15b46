"""The times that a board shows as text, in the viewer's format and zone."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from selectolax.lexbor import LexborHTMLParser

from emlin.forum.markup import words

EXACT_FORMAT = "Y-m-d H:i:s"  # In PHP's letters.

_EXACT = re.compile(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d")
_OFFSET = re.compile(r"\bUTC(?: ?([+-]) ?([01]?\d)(?::([0-5]\d))?)?")
_ORDINAL_ENDING = re.compile(r"(?<=\d)(st|nd|rd|th)\b")
# The exact format, and those that an English board offers.
_FORMATS = (
    "%Y-%m-%d %H:%M:%S",
    "%a %b %d, %Y %I:%M %p",
    "%d %b %Y, %H:%M",
    "%d %b %Y %H:%M",
    "%b %d, '%y, %H:%M",
    "%B %d, %Y, %I:%M %p",
)


def has_seconds(text: str) -> bool:
    return _EXACT.fullmatch(text) is not None


def read_time(text: str, zone: tzinfo) -> datetime | None:
    """None for a text that names no instant, such as "5 minutes ago"."""
    for layout in _FORMATS:
        with suppress(ValueError, OverflowError):
            return datetime.strptime(_ORDINAL_ENDING.sub("", text), layout).replace(tzinfo=zone).astimezone(UTC)
    return None


def footer_zone(page: LexborHTMLParser) -> tzinfo | None:
    for item in page.css("#page-footer li"):
        if not (offset := _OFFSET.search(words(item))):
            continue
        if named := item.css_first("span[title]"):  # From 3.1. The offset beside it is today's, not a post's.
            with suppress(KeyError, ValueError, OSError):
                return ZoneInfo(named.attributes["title"] or "")
        sign, hours, minutes = offset.groups("0")
        shift = timedelta(hours=int(hours), minutes=int(minutes)) * (-1 if sign == "-" else 1)
        summer = timedelta(hours=1 if item.css_first("abbr") else 0)  # 3.0 adds it to every date.
        return timezone(shift + summer)
    return None
