"""Refereeing a saved thread in memory, by the very rules that the services run."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from emlin.contracts.base import Event
from emlin.contracts.patterns.game import Announced, DealHeld, GameEvent, GameStarted, RulesAdopted
from emlin.contracts.patterns.host import ClosingOrdered
from emlin.contracts.patterns.puzzles import Deal, Puzzle
from emlin.contracts.patterns.rules import Rules
from emlin.contracts.patterns.venue import ClockRead, EditRead, PostingRead, PostRead
from emlin.contracts.sudoku.jobs import RatePuzzle
from emlin.patterns.clock import next_deadline
from emlin.patterns.referee import decide
from emlin.patterns.series import NEW_SERIES, Series, evolve
from emlin.patterns.table import DEAL_POST
from emlin.patterns.verification import rating_tasks
from emlin.sudoku.rater import RATER_VERSION


@dataclass
class Playthrough:
    """Runs the scorer's rules in memory, with a venue that shows each of the referee's posts on time."""

    series: Series = NEW_SERIES
    events: list[Event] = field(default_factory=list)

    def record(self, *events: Event) -> None:
        for event in events:
            self.series = evolve(self.series, event)
            self.events.append(event)

    def hear(self, event: Event, at: datetime) -> list[Event]:
        decided = decide(self.series, event, at)
        self.record(*decided)
        for each in decided:
            if isinstance(each, Announced) and each.game and each.change:
                self.hear(PostingRead(game=each.game, change=each.change, at=self.series.current.since), at)
        return decided

    def wait(self, until: datetime | None = None) -> None:
        """Pass each deadline in turn: up to a time, or until none is left."""
        while (deadline := next_deadline(self.series)) and (until is None or deadline.at <= until):
            self.hear(ClockRead(until=deadline.at), deadline.at)

    def open(self, rules: Rules, number: int, deal: Deal, at: datetime) -> None:
        started = GameStarted(game=number, at=at, opens_at=at, rules=rules, rater_version=RATER_VERSION)
        self.record(RulesAdopted(rules=rules), DealHeld(game=number, deal=deal), started)
        self.wait(at)


def claims_to_rate(deal: Deal, posts: Sequence[PostRead], rules: Rules) -> list[RatePuzzle]:
    posted = (each for post in posts for each in (post.puzzle, *post.items))
    return rating_tasks(deal, (each for each in posted if isinstance(each, Puzzle)), rules)


def referee_thread(
    rules: Rules,
    number: int,
    deal: Deal,
    opened_at: datetime,
    posts: Sequence[PostRead],
    facts: Sequence[GameEvent],
    edited: Collection[str] = (),
) -> Playthrough:
    """Play posts through to the final. The facts, ratings among them, are known from the start."""
    play = Playthrough()
    play.open(rules, number, deal, opened_at)
    play.record(*facts)
    if DEAL_POST in edited:
        play.hear(EditRead(post=DEAL_POST, marked=True, puzzle=None), opened_at)
    for post in posts:
        play.wait(post.at)
        play.hear(post, post.at)
        if post.post in edited:
            play.hear(EditRead(post=post.post, marked=True, puzzle=None), post.at)
    play.wait()
    if play.series.current.in_play:  # Too few entries to time out.
        play.hear(ClosingOrdered(reason="the thread ends here"), posts[-1].at if posts else opened_at)
        play.wait()
    return play
