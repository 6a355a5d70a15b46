"""Showing a game in a terminal."""

from rich.console import Console

from emlin.contracts.base import Event
from emlin.contracts.patterns.dealing import OfferAnswered
from emlin.contracts.patterns.game import Announced, EntryRuled
from emlin.contracts.patterns.host import HostAlerted
from emlin.patterns.layout import plain

_HEADING_STYLES = {"open": "bold green", "final": "bold magenta", "adjustment": "bold red", "notice": "bold yellow"}


class Terminal:
    def __init__(self) -> None:
        self._console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
        self._after_gap = True

    def say(self, text: str, style: str = "") -> None:
        self._console.print(text, style=style)
        self._after_gap = text.endswith("\n")

    def show(self, event: Event | None, arena: str | None = None) -> None:
        """The referee's posts, and a line for each accepted entry. Other events are passed over."""
        where = f"  [{arena}]" if arena else ""
        match event:
            case Announced(kind=kind, text=text):
                self.post(text, _HEADING_STYLES.get(kind, "bold cyan"), where)
            case OfferAnswered(subject=subject, body=body):
                self.post(f"{subject}\n{body}", "bold cyan")
            case EntryRuled(outcome="standing", verified=True):
                self.say(f"  entry {event.ordinal:>3} {event.rating!s:>14}  {plain(event.player or '')}{where}", "dim")
            case HostAlerted(text=text):
                self.say(f"\nFor the host{where}: {plain(text)}\n", "bold red")

    def post(self, text: str, style: str = "bold cyan", suffix: str = "") -> None:
        heading, *lines = text.split("\n")
        self.say(("" if self._after_gap else "\n") + heading + suffix, style)
        self.say("\n".join(line for line in lines if line not in ("[code]", "[/code]")) + "\n")
