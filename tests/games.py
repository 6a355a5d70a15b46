"""Puzzles on one pattern, and a game in memory to post them to."""

from datetime import UTC, datetime, timedelta
from functools import cache
from itertools import count
from pathlib import Path

from emlin import sudoku
from emlin.contracts.jobs import JobDone, JobRequested
from emlin.contracts.patterns.game import Announced
from emlin.contracts.patterns.puzzles import Claim
from emlin.contracts.patterns.rules import Rules
from emlin.contracts.patterns.venue import EditRead, PostReceived
from emlin.patterns.grammar import write_grid, write_line
from emlin.patterns.reading import deal_of, read_post
from emlin.patterns.scoring import points_of, scores_of
from emlin.patterns.thread import Playthrough
from emlin.patterns.verification import verify_rating
from emlin.sudoku.rating import Rating
from tests.grids import clue_cells, with_cell

NOON = datetime(2031, 3, 4, 12, tzinfo=UTC)
MINUTE, HOUR, SECOND = timedelta(minutes=1), timedelta(hours=1), timedelta(seconds=1)

_LINES = (Path(__file__).parent / "fixtures/patterns/one-pattern.txt").read_text().splitlines()
DEAL, *POOL = (Claim(grid=grid, rating=rating) for grid, rating in map(str.split, _LINES))
ONE_OF_EACH_ER = list({claim.rating.er: claim for claim in POOL if claim.rating.er != DEAL.rating.er}.values())

verified = cache(verify_rating)


def puzzle(rating, nth=0):
    """ "3.0" stands for 3.0/1.2/1.2."""
    wanted = Rating.parse(rating if "/" in rating else f"{rating}/1.2/1.2")
    return [claim for claim in POOL if claim.rating == wanted][nth]


def claiming(claim, rating):
    return Claim(grid=claim.grid, rating=rating)


def renamed(claim):
    return Claim(grid=claim.grid.translate(str.maketrans("12", "21")), rating=claim.rating)


def off_pattern(claim):
    return Claim(grid=with_cell(claim.grid, clue_cells(claim.grid)[0], "."), rating=claim.rating)


@cache
def unsound(wanted):
    """A puzzle on the pattern that is "no-solution", "many-solutions" or "not-minimal"."""
    for claim in POOL:
        for cell in clue_cells(claim.grid):
            for digit in "123456789":
                check = sudoku.check(grid := with_cell(claim.grid, cell, digit))
                if (check.verdict if check.removable is None else "not-minimal") == wanted:
                    return Claim(grid=grid, rating="9.9/1.2/1.2")
    raise AssertionError(wanted)


@cache
def composed(seed):
    grid = sudoku.compose_deal(seed=seed)
    return Claim(grid=grid, rating=sudoku.rate(grid).rating)


def block(claim):
    return f"[code]\n{write_grid(claim)}\n[/code]"


def batch(*claims):
    return "\n".join(["::: more :::", *map(write_line, claims)])


class Match(Playthrough):
    """A game that opens at noon. Posts come 15 minutes apart and are rated at once, unless a test says otherwise."""

    def __init__(self, number=901, dealer="ada", deal=DEAL, **changes):
        super().__init__()
        self.now, self.rates_at_once, self.jobs, self._ids = NOON, True, [], count(1)
        self.open(Rules.standard().changed(changes), number, deal_of(deal, dealer, dealer), NOON)

    @property
    def game(self):
        return self.series.current

    def post(self, player, body, after=15 * MINUTE, name=None):
        self.pass_time(after)
        post = f"p{next(self._ids)}"
        body = block(body) if isinstance(body, Claim) else body
        received = PostReceived(post=post, player=player, name=name or player, body=body)
        self.hear(read_post(received, self.now, self.series.rules), self.now)
        if self.rates_at_once:
            self.rate()
        return post

    def play(self, *ratings):
        """Accepted entries, by bo and cy in turn."""
        for rating in ratings:
            self.post("cy" if self.game.table.last_entry.player == "bo" else "bo", puzzle(rating))

    def hear(self, event, at=None):
        decided = super().hear(event, at or self.now)
        self.jobs += [each for each in decided if isinstance(each, JobRequested)]
        return decided

    def rate(self, index=None):
        """Answer one of the waiting jobs, or all of them."""
        while self.jobs:
            request = self.jobs.pop(index or 0)
            self.hear(JobDone(job=request.job, result=verified(request.task)))
            if index is not None:
                return

    def edit(self, post):
        self.hear(EditRead(post=post, marked=True, puzzle=None))

    def pass_time(self, span):
        self.now += span
        self.wait(self.now)

    def ruling(self, post):
        ruling = self.game.table.rulings[post]
        return ruling.outcome, ruling.ordinal, points_of(self.game, ruling)

    def scores(self):
        return {score.player: score.score for score in scores_of(self.game)}

    def said(self, kind):
        return [event.text for event in self.recorded(Announced) if event.kind == kind]

    def recorded(self, kind):
        return [event for event in self.events if isinstance(event, kind)]
