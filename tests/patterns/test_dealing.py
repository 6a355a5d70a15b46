import random
from itertools import count

import pytest

from emlin import sudoku
from emlin.contracts.jobs import JobDone, JobRequested
from emlin.contracts.patterns.dealing import DealPicked, OfferAnswered
from emlin.contracts.patterns.game import DealRequested, PatternDealt, RulesAdopted
from emlin.contracts.patterns.host import HostAlerted
from emlin.contracts.patterns.puzzles import Claim
from emlin.contracts.patterns.rules import Rules
from emlin.contracts.patterns.venue import MessageReceived
from emlin.contracts.sudoku.jobs import NothingFound, RatePuzzle
from emlin.patterns import reading
from emlin.patterns.dealing import DEALER, FRUITLESS_ORDERS_MAX
from emlin.patterns.grammar import write_line
from emlin.patterns.verification import compose
from tests.games import DEAL, NOON, claiming, composed, puzzle, renamed, unsound, verified
from tests.grids import isomorph


class Dealer:
    def __init__(self, **changes):
        self.state, self.events, self.jobs, self._ids = DEALER.initial, [], [], count(100)
        self.hear(RulesAdopted(rules=Rules.standard().changed({"stock": 0} | changes)))

    def hear(self, event):
        for decided in DEALER.decide(self.state, event, NOON):
            self.state = DEALER.evolve(self.state, decided)
            self.events.append(decided)
            self.jobs += [decided] if isinstance(decided, JobRequested) else []

    def work(self):
        while self.jobs:
            job = self.jobs.pop(0)
            result = verified(job.task) if isinstance(job.task, RatePuzzle) else compose(job.task, next(self._ids))
            self.hear(JobDone(job=job.job, result=result))

    def offer(self, player, claim, rated=True):
        body = write_line(claim) if isinstance(claim, Claim) else claim
        message = MessageReceived(post=str(next(self._ids)), player=player, name=player, subject="pattern", body=body)
        self.hear(*reading.decide(self.state.rules, message, NOON))
        if rated:
            self.work()
            return self.recorded(OfferAnswered)[-1]
        return None

    def deal(self, game):
        self.hear(DealRequested(game=game, due=None))
        self.work()
        picked = self.recorded(DealPicked)[-1]
        assert picked.game == game
        self.hear(PatternDealt(game=game, deal=picked.deal))
        return picked.deal

    def recorded(self, kind):
        return [event for event in self.events if isinstance(event, kind)]


def reshaped(grid, orders):
    """An isomorph whose symmetry order and best order are these."""
    rng = random.Random(1)
    while (check := sudoku.check(other := isomorph(grid, rng))) and (check.symmetry, check.best_symmetry) != orders:
        pass
    return Claim(grid=other, rating="1.5/1.2/1.2")


@pytest.mark.parametrize(
    ("offer", "changes", "reason"),
    [
        (lambda: "hello", {}, "bad-grid"),
        (lambda: unsound("no-solution"), {}, "no-solution"),
        (lambda: unsound("not-minimal"), {}, "not-minimal"),
        (lambda: reshaped(DEAL.grid, (1, 2)), {}, "no-symmetry"),
        (lambda: reshaped(DEAL.grid, (1, 2)), {"symmetry_min": 1}, "symmetry-not-maximal"),
        (lambda: puzzle("3.0"), {"clues_max": 19}, "not-singles"),
        (lambda: DEAL, {"clues_max": 19}, "clue-count"),
        (lambda: claiming(DEAL, "1.2/1.2/1.2"), {}, "misrated"),
        (lambda: DEAL, {"queue_max": 0}, "queue-full"),
        (lambda: DEAL, {}, None),
        (lambda: puzzle("3.0"), {"constraints": "none"}, None),
    ],
)
def test_an_offer_is_answered_in_private_with_its_first_failed_test(offer, changes, reason):
    answer = Dealer(**changes).offer("bo", offer())

    assert (answer.reason, answer.audience) == (reason, "player:bo")
    assert answer.subject == ("pattern rejected" if reason else "pattern queued")


def test_whoever_dealt_longest_ago_is_next_and_each_dealers_oldest_offer_first():
    dealer = Dealer()
    for seed, player in enumerate(["bo", "bo", "bo", "cy", "dee", "cy"]):
        dealer.offer(player, composed(seed))

    dealt = [dealer.deal(game).grid for game in range(1, 7)]

    assert dealt == [composed(seed).grid for seed in (0, 3, 4, 1, 5, 2)]


def test_isomorphic_offers_both_queue_and_the_second_is_dropped_when_its_turn_comes():
    dealer = Dealer(stock=1)
    assert dealer.offer("bo", DEAL).reason is None
    dealer.hear(DealRequested(game=1, due=None))
    assert dealer.offer("cy", renamed(DEAL)).reason is None  # Refusing it now would give the picked pattern away.
    dealer.hear(PatternDealt(game=1, deal=dealer.recorded(DealPicked)[0].deal))

    assert dealer.deal(2).dealer is None
    assert [(each.player, each.reason) for each in dealer.recorded(OfferAnswered)][-1] == ("cy", "pattern-used")
    assert dealer.offer("dee", DEAL).reason == "pattern-used"


def test_the_pick_waits_for_offers_that_came_in_time_and_not_for_later_ones():
    dealer = Dealer()
    dealer.offer("bo", composed(0))
    dealer.deal(1)
    dealer.offer("bo", composed(1), rated=False)
    dealer.hear(DealRequested(game=2, due=None))
    dealer.offer("cy", composed(2), rated=False)
    dealer.jobs.reverse()
    dealer.work()

    assert dealer.recorded(DealPicked)[-1].deal.grid == composed(1).grid


def test_the_referee_deals_from_a_stock_that_it_refills_under_the_present_rules():
    dealer = Dealer(stock=2)
    dealer.work()
    dealer.hear(RulesAdopted(rules=dealer.state.rules.changed({"clues_min": 27, "clues_max": 27})))

    deal = dealer.deal(1)

    assert (deal.dealer, deal.facts.clues, deal.rating) == (None, 27, sudoku.rate(deal.grid).rating)
    assert len(dealer.state.stock) == 2


def test_with_nothing_to_deal_the_host_is_told_once_and_the_next_offer_is_used():
    dealer = Dealer(stock=1)
    dealer.hear(DealRequested(game=1, due=None))
    for _ in range(FRUITLESS_ORDERS_MAX):
        dealer.hear(JobDone(job=dealer.jobs.pop().job, result=NothingFound()))
    dealer.offer("cy", "junk")
    assert len(dealer.recorded(HostAlerted)) == 1

    dealer.offer("bo", DEAL)

    assert dealer.recorded(DealPicked)[0].deal.dealer == "bo"
    assert "public" not in {event.audience for event in dealer.events}
