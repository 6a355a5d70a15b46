"""Arenas. Each is a named series of games, with its own rules, dealer queue and venue."""

from typing import Literal

from emlin.contracts.base import Event, Scope
from emlin.contracts.directory import Listing
from emlin.contracts.values import Slug

DEFAULT_ARENA = "main"
Venue = Literal["bus", "forum"]


def arena_scope(arena: str) -> Scope:
    return Scope("patterns", arena)


def arena_of(scope: str) -> str | None:
    """Name the arena whose games a scope holds, if it holds any."""
    domain, arena = Scope.parse(scope)
    return arena if domain == "patterns" else None


class ArenaCreated(Event, stream="arenas", key="arena/{arena}"):
    arena: Slug
    venue: Venue = "bus"


ARENAS = Listing("arenas", ArenaCreated, lambda created: arena_scope(created.arena))
