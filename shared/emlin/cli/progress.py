"""Progress, which is drawn only if standard error is a terminal."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from emlin.platform.text import printable

CLEAR_LINE = "\r\x1b[K"

Item = TypeVar("Item")


@contextmanager
def progress_line() -> Iterator[Callable[[str], None]]:
    """A function that writes over one line, which is wiped at the end."""
    is_terminal, shown = sys.stderr.isatty(), ""

    def tell(text: str) -> None:
        nonlocal shown
        if is_terminal and text != shown:
            line = printable(shown := text)[: (os.get_terminal_size(2).columns or 80) - 1]
            print(CLEAR_LINE + line, end="", file=sys.stderr, flush=True)

    try:
        yield tell
    finally:
        tell("")


def with_bar(items: Iterable[Item], title: str, count: int | None = None) -> Iterable[Item]:
    if not sys.stderr.isatty():
        return items
    from rich.console import Console  # Slow to import.
    from rich.progress import track

    return track(items, title, count, console=Console(stderr=True), transient=True)
