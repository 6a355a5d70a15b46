"""A tournament's plan: the settings and the entrants, which are fixed before its first game."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from emlin.contracts.base import Model
from emlin.contracts.values import BlobName, Slug

PLAYERS_MAX = 100
DUEL_PAIRS_MAX = 5000
BOT_NAME = r"[A-Za-z][A-Za-z0-9_-]{0,63}"

BotName = Annotated[str, Field(pattern=f"^{BOT_NAME}$")]
HostedKind = Literal["python", "java", "program"]
Level = Literal["debug", "info", "warn", "error", "fatal"]


class Conditions(Model):
    """The settings of quadrature.ini, with their usual values."""

    timeout: Annotated[float, Field(ge=0.01, le=3600)] = 30
    logging: bool = True
    logging_level: Level = "debug"
    logging_pattern: Annotated[str, Field(pattern=r"^[^\x00]{1,500}$")] = "%d [%t] (%F:%L) - %m%n"
    record_games: bool = True
    replay_delay: Annotated[int, Field(ge=0, le=60_000)] = 100
    games_per_match: Annotated[int, Field(ge=1, le=1001)] = 3
    enforce_no_threads: bool = True
    repetition: Literal["forbid", "draw"] = "forbid"
    memory_limit: Annotated[int, Field(ge=32, le=65_536)] = 512
    opening_plies: Annotated[int, Field(ge=0, le=8)] = 0
    seed: Annotated[int, Field(ge=0, lt=2**53)] | None = None


class Entrant(Model):
    name: BotName
    kind: HostedKind | Literal["remote"]
    player: Slug | None = None  # Whose credential a remote bot has.
    digest: str | None = None  # Of the files that were handed in.


class Duel(Model):
    """Pairs of games between two bots, until a sequential test tells the two Elo differences apart."""

    pairs: Annotated[int, Field(ge=1, le=DUEL_PAIRS_MAX)]
    elo: tuple[float, float] | None = None  # None plays every pair.


class Plan(Model):
    conditions: Conditions
    entrants: Annotated[tuple[Entrant, ...], Field(min_length=2, max_length=PLAYERS_MAX)]
    duel: Duel | None = None

    @model_validator(mode="after")
    def _names_differ(self) -> Self:
        if len({entrant.name.lower() for entrant in self.entrants}) < len(self.entrants):
            raise ValueError("two bots have the same name")
        return self

    def entrant(self, name: str) -> Entrant:
        return next(entrant for entrant in self.entrants if entrant.name == name)


class Bundle(Model):
    """A hosted entry, built and ready to start."""

    kind: HostedKind
    command: tuple[str, ...]  # For a class, its name.
    files: BlobName | None = None  # A tar archive; a built-in player has none.
    source: BlobName | None = None
