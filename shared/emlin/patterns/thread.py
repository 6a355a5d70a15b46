"""Refereeing a saved thread in memory, by the very rules that the services run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from emlin.contracts.base import Event
from emlin.contracts.game import Announced, DealHeld, GameStarted, RulesAdopted
from emlin.contracts.host import ClosingOrdered
from emlin.contracts.jobs import JobDone, PuzzleRated, RatePuzzle
from emlin.contracts.puzzles import Deal, Puzzle
from emlin.contracts.rules import Rules
from emlin.contracts.venue import ClockRead, EditRead, PostingRead, PostRead
from emlin.patterns.clock import next_deadline
from emlin.patterns.facts import pattern_fault, soundness_fault
from emlin.patterns.referee import decide, rating_job
from emlin.patterns.series import NEW_SERIES, Series, evolve
from emlin.patterns.table import DEAL_POST, ClaimKey, key_of
from emlin.sudoku.rater import RATER_VERSION


@dataclass
class Playthrough:
    """The scorer, with a venue that shows each of its posts on time."""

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
    """Every claim that the referee could need to check."""
    puzzles = {key_of(puzzle): puzzle for post in posts for puzzle in _puzzles_in(post)}
    return [
        RatePuzzle(grid=puzzle.grid, claim=puzzle.rating, dispute_orders=rules.dispute_orders)
        for puzzle in puzzles.values()
        if not (pattern_fault(puzzle.grid, deal) or soundness_fault(puzzle))
    ]


def referee_thread(
    rules: Rules,
    number: int,
    deal: Deal,
    thread: Sequence[PostRead],
    edited: set[str],
    ratings: Mapping[ClaimKey, PuzzleRated],
) -> Playthrough:
    """Play a thread, whose first post is the deal, through to its final. Each rating is known as it is needed."""
    play = Playthrough()
    first, *posts = thread
    play.open(rules, number, deal, first.at)
    if first.post in edited:
        play.hear(EditRead(post=DEAL_POST, marked=True, puzzle=None), first.at)
    for post in posts:
        play.wait(post.at)
        for key in map(key_of, _puzzles_in(post)):
            if key in ratings:
                play.hear(JobDone(job=rating_job(number, key), result=ratings[key]), post.at)
        play.hear(post, post.at)
        if post.post in edited:
            play.hear(EditRead(post=post.post, marked=True, puzzle=None), post.at)
    play.wait()
    if play.series.current.in_play:  # Too few entries to time out.
        play.hear(ClosingOrdered(reason="the thread ends here"), thread[-1].at)
        play.wait()
    return play


def _puzzles_in(post: PostRead) -> list[Puzzle]:
    return [puzzle for puzzle in (post.puzzle, *post.items) if isinstance(puzzle, Puzzle)]
