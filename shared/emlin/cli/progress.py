"""Progress, which is drawn only if standard error is a terminal."""

import os
import sys
from collections.abc import Callable, Iterable
from typing import TypeVar

_CLEAR_LINE = "\r\x1b[K"

Item = TypeVar("Item")


class ProgressLine:
    """One line of standard error that is written over. `with` gives `show`, and clears it at the end."""

    def __init__(self) -> None:
        self._is_terminal, self._shown = sys.stderr.isatty(), ""

    def show(self, text: str) -> None:
        if self._is_terminal and text != self._shown:
            from emlin.platform.text import printable  # Most runs draw nothing, and start sooner without it.

            self._shown, width = text, os.get_terminal_size(2).columns or 80
            print(_CLEAR_LINE + printable(text)[: width - 1], end="", file=sys.stderr, flush=True)

    def clear(self) -> None:
        self.show("")

    def __enter__(self) -> Callable[[str], None]:
        return self.show

    def __exit__(self, *_: object) -> None:
        self.clear()


def with_bar(items: Iterable[Item], title: str, count: int | None = None) -> Iterable[Item]:
    """Draw a progress bar while the items are taken."""
    if not sys.stderr.isatty():
        return items
    from rich.console import Console  # Slow to import.
    from rich.progress import track

    return track(items, title, count, console=Console(stderr=True), transient=True)
