"""The host's orders, and what the referee tells the host. The scorer answers every order."""

from typing import Annotated

from pydantic import Field, JsonValue

from emlin.contracts.base import Event
from emlin.contracts.rules import Points
from emlin.contracts.values import PostText, RatingValue

Reason = Annotated[PostText, Field(min_length=1, max_length=500)]


class HostEvent(Event):
    @property
    def stream(self) -> str:
        return "host"


class Order(HostEvent):
    pass


class RulesOrdered(Order):
    changes: dict[str, JsonValue]


class PlayOrdered(Order):
    number: Annotated[int, Field(ge=1, le=999_999)] = 1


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


class OrderAnswered(HostEvent):
    refusal: str | None = None


class HostAlerted(HostEvent):
    text: str
