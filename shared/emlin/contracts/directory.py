"""The installation's arenas and players."""

from typing import Literal

from emlin.contracts.base import Event, Scope
from emlin.contracts.values import Name, Reason, Slug

DIRECTORY = Scope("directory", "all")
DEFAULT_ARENA = "main"

Venue = Literal["bus", "forum"]


def arena_scope(arena: str) -> Scope:
    return Scope("patterns", arena)


def arena_of(scope: str) -> str | None:
    """The arena whose games a scope holds, if it holds any."""
    domain, arena = Scope.parse(scope)
    return arena if domain == "patterns" else None


class ArenaCreated(Event):
    arena: Slug
    venue: Venue = "bus"

    @property
    def stream(self) -> str:
        return "arenas"

    @property
    def key(self) -> str:
        return f"arena/{self.arena}"


class PlayerEvent(Event):
    player: Slug

    @property
    def stream(self) -> str:
        return "players"


class PlayerAdded(PlayerEvent):
    name: Name

    @property
    def key(self) -> str:
        return f"player/{self.player}"


class CredentialIssued(PlayerEvent):
    """Any earlier credential has stopped working. The secret itself is never in the log."""


class CredentialRevoked(PlayerEvent):
    reason: Reason
