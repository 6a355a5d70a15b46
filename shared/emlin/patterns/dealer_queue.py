"""The secret queue of deals, as the fold of its events."""

from dataclasses import dataclass, field, replace

from emlin.contracts.base import Event
from emlin.contracts.patterns.dealing import (
    DealAwaited,
    DealPicked,
    DealRulesNoted,
    OfferDropped,
    OfferQueued,
    OfferTaken,
    PatternRetired,
    QueueFoundEmpty,
    StockDelivered,
    StockDiscarded,
    StockOrdered,
)
from emlin.contracts.patterns.puzzles import Deal
from emlin.contracts.patterns.rules import Rules


@dataclass(frozen=True)
class DealerQueue:
    rules: Rules
    offers: dict[str, OfferTaken] = field(default_factory=dict)  # By post, oldest first.
    unrated: frozenset[str] = frozenset()
    used: dict[str, int] = field(default_factory=dict)  # The game of each pattern that players have been shown.
    last_dealt: dict[str, int] = field(default_factory=dict)

    stock: tuple[Deal, ...] = ()
    stock_job: str | None = None
    stock_orders: int = 0
    fruitless_orders: int = 0  # In a row, under the present rules.

    awaited: int | None = None  # The game that needs a deal.
    in_time: frozenset[str] = frozenset()  # The offers that had arrived when it was asked for.
    found_empty: bool = False


def evolve(queue: DealerQueue, event: Event) -> DealerQueue:
    match event:
        case DealRulesNoted(rules=rules):
            return replace(queue, rules=rules, fruitless_orders=0)
        case PatternRetired(game=game, canonical_pattern=pattern):
            return replace(queue, used=queue.used | {pattern: game})
        case OfferTaken(post=post):
            return replace(queue, offers=queue.offers | {post: event}, unrated=queue.unrated | {post})
        case OfferQueued(post=post):
            return replace(queue, unrated=queue.unrated - {post})
        case OfferDropped(post=post):
            return _without_offer(queue, post)
        case StockOrdered(job=job):
            return replace(queue, stock_job=job, stock_orders=queue.stock_orders + 1)
        case StockDelivered(deal=None):
            return replace(queue, stock_job=None, fruitless_orders=queue.fruitless_orders + 1)
        case StockDelivered(deal=Deal() as deal):
            return replace(queue, stock_job=None, fruitless_orders=0, stock=(*queue.stock, deal))
        case StockDiscarded(deal=deal):
            return _without_stock(queue, deal)
        case DealAwaited(game=game):
            return replace(queue, awaited=game, in_time=frozenset(queue.offers), found_empty=False, fruitless_orders=0)
        case QueueFoundEmpty():
            return replace(queue, found_empty=True)
        case DealPicked(game=game, post=str(post), deal=Deal(dealer=str(dealer))):
            return replace(_without_offer(queue, post), awaited=None, last_dealt=queue.last_dealt | {dealer: game})
        case DealPicked(deal=deal):
            return replace(_without_stock(queue, deal), awaited=None)
    return queue


def _without_offer(queue: DealerQueue, post: str) -> DealerQueue:
    offers = {other: offer for other, offer in queue.offers.items() if other != post}
    return replace(queue, offers=offers, unrated=queue.unrated - {post})


def _without_stock(queue: DealerQueue, deal: Deal) -> DealerQueue:
    return replace(queue, stock=tuple(other for other in queue.stock if other != deal))
