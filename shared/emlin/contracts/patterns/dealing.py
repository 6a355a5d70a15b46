"""The dealer queue's events, none of which is public."""

from typing import Literal

from emlin.contracts.base import Event, only_for
from emlin.contracts.patterns.puzzles import Deal
from emlin.contracts.patterns.rules import Rules

QUEUE_STREAM = "dealer-queue"


class QueueEvent(Event, stream=QUEUE_STREAM):
    pass


class DealRulesNoted(QueueEvent):
    rules: Rules


class PatternRetired(QueueEvent):
    game: int
    canonical_pattern: str


class OfferTaken(QueueEvent):
    """An offer that has passed every test but that of its rating."""

    post: str
    line: str
    deal: Deal


class OfferQueued(QueueEvent):
    post: str


class OfferDropped(QueueEvent):
    post: str


class StockOrdered(QueueEvent):
    job: str


class StockDelivered(QueueEvent):
    deal: Deal | None  # None if the search found nothing of use.


class StockDiscarded(QueueEvent):
    deal: Deal


class DealAwaited(QueueEvent):
    game: int


class QueueFoundEmpty(QueueEvent):
    game: int


class DealPicked(QueueEvent):
    game: int
    post: str | None  # None if it came from the stock.
    deal: Deal


class OfferAnswered(Event, stream="inbox/{player}"):
    """A private message to a dealer."""

    player: str
    post: str
    subject: Literal["pattern queued", "pattern rejected"]
    reason: str | None
    body: str

    @property
    def audience(self) -> str:
        return only_for(self.player)
