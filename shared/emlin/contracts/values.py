"""Field types, each with the one spelling that it has in JSON."""

import hashlib
import re
import unicodedata
from datetime import UTC, timedelta
from typing import Annotated

from pydantic import AfterValidator, AwareDatetime, Field, PlainSerializer, PlainValidator, WithJsonSchema

POST_BYTES_MAX = 65_536
BLOB_BYTES_MAX = 64_000_000
BLOB_PREFIX = "sha256:"
NAME_LENGTH_MAX = 64
WAIT_MAX = timedelta(days=3650)

AS_TEXT = WithJsonSchema({"type": "string"})
_UNITS = {"d": 86_400, "h": 3600, "m": 60, "s": 1}
_DURATION_PART = re.compile(r"(\d{1,9}(?:\.\d+)?) *(d(?:ays?)?|h(?:ours?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?) *")


def _slug(text: str) -> str:
    if not re.fullmatch(r"[a-z0-9_-]{1,32}", text):
        raise ValueError(f"{text[:40]!r} must be 1 to 32 of a-z, 0-9, _ and -, since it goes into NATS subjects")
    return text


def _post_text(text: str) -> str:
    if "\0" in text:
        raise ValueError(f"character {text.index(chr(0)) + 1} is a NUL, which no text may hold")
    if (size := len(text.encode())) > POST_BYTES_MAX:
        raise ValueError(f"the text is {size} bytes, and the limit is {POST_BYTES_MAX}; send it in parts")
    return text


def _name(text: str) -> str:
    if not text.strip() or len(text) > NAME_LENGTH_MAX:
        raise ValueError(f"a name has 1 to {NAME_LENGTH_MAX} characters")
    if any(unicodedata.category(character) == "Cc" for character in text):
        raise ValueError(f"{text!r} holds a control character")
    return text.strip()


def parse_duration(value: object) -> timedelta:
    """Read "16h", "10 min" or "1h30m". Raises ValueError; a bare number is refused, since it could be any unit."""
    if isinstance(value, timedelta):
        return value
    text = str(value).strip().lower()
    if text == "0":
        return timedelta()
    if not text or _DURATION_PART.sub("", text):
        raise ValueError(f"{value!r} is not a length of time; give a unit, as in 16h, 10m or 2.5s")
    seconds = sum(float(count) * _UNITS[unit[0]] for count, unit in _DURATION_PART.findall(text))
    if seconds > WAIT_MAX.total_seconds():
        raise ValueError(f"{value!r} is longer than {WAIT_MAX.days} days")
    return timedelta(seconds=seconds)


def show_duration(duration: timedelta) -> str:
    for unit in "hm":
        count, rest = divmod(duration, timedelta(seconds=_UNITS[unit]))
        if count and not rest:
            return f"{count}{unit}"
    return f"{duration.total_seconds():f}".rstrip("0").rstrip(".") + "s"


def blob_name(content: bytes) -> str:
    return BLOB_PREFIX + hashlib.sha256(content).hexdigest()


BlobName = Annotated[str, Field(pattern=f"^{BLOB_PREFIX}[0-9a-f]{{64}}$")]
Slug = Annotated[str, AfterValidator(_slug)]
PostText = Annotated[str, AfterValidator(_post_text)]
Reason = Annotated[str, Field(min_length=1, max_length=500), AfterValidator(_post_text)]
Name = Annotated[str, AfterValidator(_name)]
Time = Annotated[AwareDatetime, AfterValidator(lambda time: time.astimezone(UTC))]
Duration = Annotated[timedelta, PlainValidator(parse_duration), PlainSerializer(show_duration), AS_TEXT]
