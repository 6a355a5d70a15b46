"""The protocol between the referee and any bot: one JSON object for each call, and one for its answer."""

import json
from typing import NamedTuple

from emlin.platform.text import printable

ANSWER_BYTES_MAX = 65_536
DETAIL_LENGTH_MAX = 200

encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class Reply(NamedTuple):
    """An answer as the referee takes it. A `cause` makes it a fault."""

    microseconds: int = 0
    move: str | None = None
    cause: str | None = None
    detail: str = ""


def excerpt(text: str, length: int = DETAIL_LENGTH_MAX) -> str:
    """Make a bot's words safe to show: short, on one line and unable to steer a terminal."""
    return printable(text[:length]).strip()


def read_answer(line: bytes | str, microseconds: int) -> Reply:
    try:
        answer = json.loads(line) if len(line) <= ANSWER_BYTES_MAX else None
    except (ValueError, RecursionError):
        answer = None
    if not isinstance(answer, dict):
        shown = line[:60].decode(errors="replace") if isinstance(line, bytes) else line[:60]
        return Reply(microseconds, None, "malformed", excerpt(f"the answer is not one JSON object: {shown}"))
    if (error := answer.get("error")) is not None:
        cause = answer["cause"] if answer.get("cause") in ("memory", "thread") else "exception"
        return Reply(microseconds, None, cause, excerpt(error if isinstance(error, str) else "an error"))
    move = answer.get("move")
    return Reply(microseconds, move if isinstance(move, str) else None)
