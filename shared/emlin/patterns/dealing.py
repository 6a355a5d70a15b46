"""The dealer queue's rules: judging offers, keeping a stock, and picking each game's deal."""

from dataclasses import dataclass, field, replace
from datetime import datetime

from emlin.contracts.base import Event
from emlin.contracts.jobs import JobAnswered, JobDone, JobRequested
from emlin.contracts.patterns.dealing import (
    QUEUE_STREAM,
    DealAwaited,
    DealPicked,
    DealRulesNoted,
    OfferAnswered,
    OfferDropped,
    OfferQueued,
    OfferTaken,
    PatternRetired,
    QueueFoundEmpty,
    StockDelivered,
    StockDiscarded,
    StockOrdered,
)
from emlin.contracts.patterns.game import DealRequested, PatternDealt, RulesAdopted
from emlin.contracts.patterns.host import HostAlerted
from emlin.contracts.patterns.puzzles import Deal
from emlin.contracts.patterns.rules import Rules
from emlin.contracts.patterns.venue import OfferRead
from emlin.contracts.sudoku.jobs import ComposeDeal, PuzzleRated, RatePuzzle
from emlin.patterns.facts import deal_fault
from emlin.patterns.layout import plain
from emlin.platform.decider import Decider, Draft

FRUITLESS_ORDERS_MAX = 10

_OFFER_JOB = "offer/"
_FORM = "the first line must be 81 cells, a space, and the rating, as in ED=2.0/1.2/1.2"


@dataclass(frozen=True)
class DealerQueue:
    """The secret queue of deals, as the fold of its events."""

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


def decide(queue: DealerQueue, event: Event, logged_at: datetime) -> list[Event]:
    draft = Draft(queue, evolve)
    match event:
        case RulesAdopted(rules=rules):
            draft.add(DealRulesNoted(rules=rules))
        case PatternDealt(game=game, deal=deal):
            # Not when it is picked: refusing an isomorph before the game opens would give the pattern away.
            draft.add(PatternRetired(game=game, canonical_pattern=deal.facts.canonical_pattern))
        case DealRequested(game=game):
            draft.add(DealAwaited(game=game))
        case OfferRead():
            _take_offer(draft, event)
        case JobAnswered(job=job) if job == queue.stock_job:
            _take_stock(draft, _rated(event))
        case JobAnswered(job=job) if job.startswith(_OFFER_JOB) and job.removeprefix(_OFFER_JOB) in queue.unrated:
            _finish_offer(draft, queue.offers[job.removeprefix(_OFFER_JOB)], _rated(event))
        case _:
            return []
    _discard_unfit_stock(draft)
    _pick(draft)
    _order_stock(draft)
    _report_if_empty(draft)
    return draft.events


def _rated(answer: JobAnswered) -> PuzzleRated | None:
    return answer.result if isinstance(answer, JobDone) and isinstance(answer.result, PuzzleRated) else None


def _take_offer(draft: Draft[DealerQueue], read: OfferRead) -> None:
    queue, deal = draft.state, read.offer
    if sum(offer.deal.dealer == read.player for offer in queue.offers.values()) >= queue.rules.queue_max:
        fault = ("queue-full", f"you already have {queue.rules.queue_max} offers waiting")
        draft.add(_answer(read.player, read.post, read.line, fault))
    elif not isinstance(deal, Deal):
        draft.add(_answer(read.player, read.post, read.line, (deal, _FORM)))
    elif failed := deal_fault(deal, queue.rules, queue.used):
        draft.add(_answer(read.player, read.post, read.line, failed))
    else:
        task = RatePuzzle(grid=deal.grid, claim=deal.rating, dispute_orders=queue.rules.dispute_orders)
        draft.add(OfferTaken(post=read.post, line=read.line, deal=deal))
        draft.add(JobRequested(job=_OFFER_JOB + read.post, lane="live", owner=read.player, task=task))


def _finish_offer(draft: Draft[DealerQueue], offer: OfferTaken, rated: PuzzleRated | None) -> None:
    if not rated:
        _drop(draft, offer, ("not-rated", "the referee could not rate it; please offer it again"))
    elif rated.rating != offer.deal.rating:
        _drop(draft, offer, ("misrated", f"claims {offer.deal.rating} but rates {rated.rating}"))
    else:
        draft.add(OfferQueued(post=offer.post), _answer(_dealer(offer), offer.post, offer.line, None))


def _drop(draft: Draft[DealerQueue], offer: OfferTaken, fault: tuple[str, str]) -> None:
    draft.add(OfferDropped(post=offer.post), _answer(_dealer(offer), offer.post, offer.line, fault))


def _dealer(offer: OfferTaken) -> str:
    assert offer.deal.dealer
    return offer.deal.dealer


def _answer(player: str, post: str, line: str, fault: tuple[str, str] | None) -> OfferAnswered:
    body = f"[code]\n{plain(line)}\n[/code]"
    if not fault:
        return OfferAnswered(player=player, post=post, subject="pattern queued", reason=None, body=body)
    body += f"\n{fault[0]}: {fault[1]}"
    return OfferAnswered(player=player, post=post, subject="pattern rejected", reason=fault[0], body=body)


def _pick(draft: Draft[DealerQueue]) -> None:
    queue = draft.state
    if queue.awaited is None or queue.in_time & queue.unrated:
        return
    on_time = [offer for offer in queue.offers.values() if offer.post in queue.in_time]
    if _pick_offer(draft, queue.awaited, on_time):
        return
    if queue.stock:
        draft.add(DealPicked(game=queue.awaited, post=None, deal=queue.stock[0]))
        return
    # With nothing else to deal, a late offer is better than no game.
    late = [offer for offer in draft.state.offers.values() if offer.post not in queue.unrated]
    _pick_offer(draft, queue.awaited, late)


def _pick_offer(draft: Draft[DealerQueue], game: int, offers: list[OfferTaken]) -> bool:
    queue = draft.state
    # The sort is stable, so among dealers who have waited equally long the oldest offer stays first.
    for offer in sorted(offers, key=lambda offer: queue.last_dealt.get(_dealer(offer), 0)):
        if fault := deal_fault(offer.deal, queue.rules, queue.used):
            _drop(draft, offer, fault)
        else:
            draft.add(DealPicked(game=game, post=offer.post, deal=offer.deal))
            return True
    return False


def _take_stock(draft: Draft[DealerQueue], rated: PuzzleRated | None) -> None:
    queue = draft.state
    deal = rated and Deal(grid=rated.grid, rating=rated.rating, facts=rated.facts)
    draft.add(StockDelivered(deal=deal if deal and not deal_fault(deal, queue.rules, queue.used) else None))


def _discard_unfit_stock(draft: Draft[DealerQueue]) -> None:
    queue = draft.state
    draft.add(*(StockDiscarded(deal=deal) for deal in queue.stock if deal_fault(deal, queue.rules, queue.used)))


def _order_stock(draft: Draft[DealerQueue]) -> None:
    queue, rules = draft.state, draft.state.rules
    if queue.stock_job or len(queue.stock) >= rules.stock or queue.fruitless_orders >= FRUITLESS_ORDERS_MAX:
        return
    job = f"stock/{queue.stock_orders + 1}"
    task = ComposeDeal(clues=(rules.clues_min, rules.clues_max), symmetry=(rules.symmetry_min, rules.symmetry_max))
    draft.add(StockOrdered(job=job), JobRequested(job=job, lane="private", owner="", task=task))


def _report_if_empty(draft: Draft[DealerQueue]) -> None:
    queue = draft.state
    if queue.awaited is not None and not (queue.found_empty or queue.stock_job or queue.unrated):
        text = f"game {queue.awaited} is waiting for a deal: no player has an offer waiting, and the stock is empty"
        draft.add(QueueFoundEmpty(game=queue.awaited), HostAlerted(text=text))


DEALER = Decider(
    initial=DealerQueue(Rules.standard()),
    streams=lambda _: [QUEUE_STREAM],
    evolve=evolve,
    reacts_to=(RulesAdopted, PatternDealt, DealRequested, OfferRead, JobAnswered),
    decide=decide,
)
