"""The host's orders, and what the referee tells the host. The scorer answers every order."""

from typing import Annotated

from pydantic import Field, JsonValue

from emlin.contracts.base import Event
from emlin.contracts.patterns.game import RatingRecorded
from emlin.contracts.patterns.puzzles import Deal, Listed
from emlin.contracts.patterns.rules import Points
from emlin.contracts.sudoku.values import RatingValue
from emlin.contracts.values import Reason

GameNumber = Annotated[int, Field(ge=1, le=999_999)]


class HostEvent(Event, stream="host"):
    pass


class Order(HostEvent):
    pass


class RulesOrdered(Order):
    changes: dict[str, JsonValue]


class PlayOrdered(Order):
    number: GameNumber | None = None  # By default, the one after any earlier games.


class PastGameOrdered(Order):
    """A game that another referee ran, before play begins here. Its pattern cannot be dealt again."""

    game: GameNumber
    deal: Deal
    listing: Annotated[tuple[Listed, ...], Field(max_length=2000)] = ()


class Overruling(Order):
    reason: Reason


class AdjustmentOrdered(Overruling):
    player: str
    points: Points


class PardonOrdered(Overruling):
    ordinal: int


class RatingOrdered(Overruling):
    ordinal: int
    rating: RatingValue


class ClosingOrdered(Overruling):
    pass


class RejudgeOrdered(Overruling):
    """Proposes to judge a game again. The ratings are those that the game lacks, or has wrong."""

    game: int
    changes: dict[str, JsonValue] = Field(default_factory=dict)
    ratings: tuple[RatingRecorded, ...] = ()


class RejudgeSettled(Overruling):
    apply: bool


class OrderAnswered(HostEvent):
    refusal: str | None = None


class HostAlerted(HostEvent):
    text: str
