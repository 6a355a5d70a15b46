"""Styled text on standard output."""

from rich.console import Console


class Terminal:
    def __init__(self) -> None:
        self._console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
        self.is_after_blank_line = True

    def say(self, text: str, style: str = "") -> None:
        self._console.print(text, style=style)
        self.is_after_blank_line = text.endswith("\n")
