"""log4j's pattern notation, for Python's logging."""

import logging
import re
from collections.abc import Callable

_CONVERSION = re.compile(r"%(-?\d{1,3})?(?:\.(\d{1,3}))?([A-Za-z%])(?:\{[^}]*\})?")
_LEVELS = {logging.WARNING: "WARN", logging.CRITICAL: "FATAL"}

_VALUES: dict[str, Callable[[logging.LogRecord], object]] = {
    "d": logging.Formatter().formatTime,
    "t": lambda record: record.threadName,
    "F": lambda record: record.filename,
    "L": lambda record: record.lineno,
    "M": lambda record: record.funcName,
    "c": lambda record: record.name,
    "C": lambda record: record.module,
    "p": lambda record: _LEVELS.get(record.levelno, record.levelname),
    "r": lambda record: int(record.relativeCreated),
    "m": logging.LogRecord.getMessage,
    "n": lambda _: "\n",
    "%": lambda _: "%",
}


class PatternLayout(logging.Formatter):
    def __init__(self, pattern: str) -> None:
        super().__init__()
        self._pattern = pattern

    def format(self, record: logging.LogRecord) -> str:
        def convert(found: re.Match[str]) -> str:
            width, longest = int(found[1] or 0), int(found[2] or 0)
            text = str(_VALUES[found[3]](record))[-longest:] if found[3] in _VALUES else found[0]
            return text.ljust(-width).rjust(width)

        line = _CONVERSION.sub(convert, self._pattern)
        return f"{line}{self.formatException(record.exc_info)}\n" if record.exc_info else line
