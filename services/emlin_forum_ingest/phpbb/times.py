"""The times that a board shows as text, in the viewer's format and zone."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from typing import NamedTuple
from zoneinfo import ZoneInfo

from selectolax.lexbor import LexborHTMLParser

from emlin_forum_ingest.phpbb.markup import words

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
    """Read a time. Gives None for a text that names no instant, such as "5 minutes ago"."""
    for layout in _FORMATS:
        with suppress(ValueError, OverflowError):
            return datetime.strptime(_ORDINAL_ENDING.sub("", text), layout).replace(tzinfo=zone).astimezone(UTC)
    return None


def footer_zone(page: LexborHTMLParser) -> tzinfo | None:
    if not (footer := _footer(page)):
        return None
    if footer.region:  # The offset beside it is today's, not a post's.
        with suppress(KeyError, ValueError, OSError):
            return ZoneInfo(footer.region.replace(".", "").replace(" ", "_"))
    return timezone(footer.offset)


def names_region(page: LexborHTMLParser) -> bool:
    """Whether the page's zone may have summer time, at the end of which one text names two instants."""
    return bool((footer := _footer(page)) and footer.region)


class _Footer(NamedTuple):
    offset: timedelta
    region: str | None  # From 3.1, in the board's own words: "America/St. Johns".


def _footer(page: LexborHTMLParser) -> _Footer | None:
    for item in page.css("#page-footer li"):
        if not (found := _OFFSET.search(text := words(item))):
            continue
        sign, hours, minutes = found.groups("0")
        offset = timedelta(hours=int(hours), minutes=int(minutes)) * (-1 if sign == "-" else 1)
        for named in item.css("span[title], abbr[title]"):  # 3.1 has the second.
            if _OFFSET.search(words(named)):
                name = named.attributes["title"] or ""
                return _Footer(offset, None if _OFFSET.match(name) else name)
        is_summer = "[" in text[found.end() :]  # 3.0 then adds an hour to every date.
        return _Footer(offset + timedelta(hours=is_summer), None)
    return None
