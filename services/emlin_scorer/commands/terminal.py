"""Showing a game in a terminal."""

from emlin.cli.terminal import Terminal
from emlin.contracts.base import Event
from emlin.contracts.patterns.dealing import OfferAnswered
from emlin.contracts.patterns.game import Announced, EntryRuled
from emlin.contracts.patterns.host import HostAlerted
from emlin.patterns.layout import plain

_HEADING_STYLES = {"open": "bold green", "final": "bold magenta", "adjustment": "bold red", "notice": "bold yellow"}


class GamePrinter:
    def __init__(self, output: Terminal | None = None) -> None:
        self._output = output or Terminal()

    def show(self, event: Event | None, arena: str | None = None) -> None:
        """Print the referee's posts, and a line for each accepted entry. Other events are passed over."""
        where = f"  [{arena}]" if arena else ""
        match event:
            case Announced(kind=kind, text=text):
                self.post(text, _HEADING_STYLES.get(kind, "bold cyan"), where)
            case OfferAnswered(subject=subject, body=body):
                self.post(f"{subject}\n{body}", "bold cyan")
            case EntryRuled(outcome="standing", verified=True):
                entry = f"  entry {event.ordinal:>3} {event.rating!s:>14}  {plain(event.player or '')}"
                self._output.say(entry + where, "dim")
            case HostAlerted(text=text):
                self._output.say(f"\nFor the host{where}: {plain(text)}\n", "bold red")

    def post(self, text: str, style: str = "bold cyan", suffix: str = "") -> None:
        heading, *lines = text.split("\n")
        self._output.say(("" if self._output.is_after_blank_line else "\n") + heading + suffix, style)
        self._output.say("\n".join(line for line in lines if line not in ("[code]", "[/code]")) + "\n")
