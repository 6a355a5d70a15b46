"""A tournament's events. All are public but the entries' files and the bots' logs."""

from typing import Annotated, Literal

from pydantic import Field

from emlin.contracts.base import Event, Model, PublicEvent, Scope
from emlin.contracts.directory import Listing
from emlin.contracts.quadrature.plan import BotName, Bundle, Plan
from emlin.contracts.values import BlobName, Reason, Slug

LISTING = "quadrature"  # The directory's stream of tournaments.
ORDERS, RULINGS, BUNDLES, LOGS = "orders", "rulings", "bundles", "logs"

Colour = Literal[1, 2]
CallName = Literal["startGame", "doTurn", "skipTurn", "endGame"]
FaultCause = Literal["timeout", "illegal", "malformed", "exception", "crash", "thread", "memory"]
GameId = Annotated[str, Field(pattern=r"^[0-9]{1,6}(-[0-9]{1,6}){2,3}$")]


def tournament_scope(tournament: str) -> Scope:
    return Scope("quadrature", tournament)


def game_stream(game: str) -> str:
    return f"game/{game}"


class Fixture(Model):
    game: GameId  # Round, match and number; and from the second time that it is scheduled, which time.
    round: int
    match: int
    number: int
    white: BotName
    black: BotName
    seed: int
    opening_seed: int

    @property
    def names(self) -> tuple[str, str]:
        return self.white, self.black


class Fault(Model):
    colour: Colour
    call: CallName
    cause: FaultCause
    detail: str
    microseconds: int


class Conduct(Model):
    """One bot's use of time and memory in a game. Memory is None where it could not be seen."""

    start_microseconds: int | None = None
    end_microseconds: int | None = None
    longest_microseconds: int = 0
    peak_bytes: int | None = None
    retained_bytes: int | None = None
    contained: bool | None = None


class Outcome(Model):
    winner: Colour | None
    cause: Literal[
        "reduction", "home_plate", "repetition", "no_moves", "length", "forfeit", "disqualification", "abandoned"
    ]
    plies: int
    faults: tuple[Fault, ...] = ()
    conduct: tuple[Conduct, Conduct] = (Conduct(), Conduct())


# The outcome of a game that kept killing the processes that played it. Nothing shows which bot did that, if either did.
ABANDONED = Outcome(winner=None, cause="abandoned", plies=0)


class Order(Model):
    """An organiser's order: withdraw `bot`, play the match of `bot` as White against `rival` again, or stop."""

    action: Literal["withdraw", "rerun", "stop"]
    reason: Reason
    bot: BotName | None = None
    rival: BotName | None = None
    round: int | None = None  # By default, the latest in which the two met.


class QuadratureListed(Event, stream=LISTING, key="quadrature/{tournament}"):
    tournament: Slug
    fingerprint: str  # The same whenever the same file is run with the same entries.


class QuadratureBundlesStored(Event, stream=BUNDLES):
    bundles: dict[BotName, Bundle]

    @property
    def named_blobs(self) -> tuple[str, ...]:
        return tuple(name for each in self.bundles.values() for name in (each.files, each.source) if name)


class QuadratureAsked(PublicEvent, stream=ORDERS):
    pass


class QuadraturePlanned(QuadratureAsked):
    plan: Plan
    release: str


class QuadratureOrderGiven(QuadratureAsked):
    order: Order


class QuadratureRuling(PublicEvent, stream=RULINGS):
    pass


class QuadratureBegun(QuadratureRuling):
    plan: Plan
    release: str


class QuadratureRoundBegun(QuadratureRuling):
    groups: tuple[tuple[BotName, ...], ...]  # The standings so far, best first.


class QuadratureGameScheduled(QuadratureRuling):
    fixture: Fixture


class QuadratureGameDropped(QuadratureRuling):
    fixture: Fixture


class QuadratureGameCounted(QuadratureRuling):
    fixture: Fixture
    outcome: Outcome


class QuadratureOrderRuled(QuadratureRuling):
    order: Order
    detail: str | None = None  # Why it was refused.
    is_obeyed: bool


class QuadratureEnded(QuadratureRuling):
    ranks: dict[BotName, int]


class QuadratureGameEvent(PublicEvent):
    """An event of one attempt at a game. If the platform fails, the game starts again; only one attempt can end."""

    game: GameId
    attempt: int

    @property
    def stream(self) -> str:
        return game_stream(self.game)


class QuadratureGameBegun(QuadratureGameEvent, key="{game}/{attempt}"):
    pass


class QuadraturePlyMade(QuadratureGameEvent, key="{game}/{attempt}/{ply}"):
    ply: int
    move: str | None  # None is a skip.
    microseconds: int | None  # None in a varied opening, which no bot chose.


class QuadratureGameEnded(QuadratureGameEvent, key="{game}/end"):
    outcome: Outcome


class QuadratureLogsKept(Event, stream=LOGS, key="{game}/logs"):
    game: GameId
    logs: dict[BotName, BlobName]

    @property
    def named_blobs(self) -> tuple[str, ...]:
        return tuple(self.logs.values())


TOURNAMENTS = Listing(LISTING, QuadratureListed, lambda listed: tournament_scope(listed.tournament))
