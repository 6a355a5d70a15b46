"""The directory, which lists the installation's players and each game's scopes."""

from collections.abc import Callable
from typing import Generic, NamedTuple, TypeVar

from emlin.contracts.base import Event, Scope
from emlin.contracts.values import Name, Reason, Slug

DIRECTORY = Scope("directory", "all")

Listed = TypeVar("Listed", bound=Event)


class Listing(NamedTuple, Generic[Listed]):
    """A stream of the directory in which a game records each scope that it opens, such as an arena or a tournament."""

    stream: str
    kind: type[Listed]
    scope_of: Callable[[Listed], Scope]


class PlayerEvent(Event, stream="players"):
    player: Slug


class PlayerAdded(PlayerEvent, key="player/{player}"):
    name: Name


class CredentialIssued(PlayerEvent):
    """A player has a new credential, and any earlier one has stopped working. The secret is never in the log."""


class CredentialRevoked(PlayerEvent):
    reason: Reason
