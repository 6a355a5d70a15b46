"""Games of thousands of posts. The puzzles' facts and ratings are made up, since the scorer takes those as given."""

from itertools import count, islice

from emlin.contracts.jobs import JobDone
from emlin.contracts.patterns.game import MovePlayed
from emlin.contracts.patterns.host import ClosingOrdered
from emlin.contracts.patterns.puzzles import Facts, Puzzle
from emlin.contracts.patterns.venue import PostRead
from emlin.contracts.sudoku.jobs import PuzzleRated
from emlin.patterns.changes import ruling_event
from emlin.sudoku.rating import Rating
from tests.games import DEAL, SECOND, Match

FALSE_CLAIM, TRUE_RATING = Rating(99, 12, 12), Rating(30, 12, 12)


class LongMatch(Match):
    """A lightning game. Every claim is right, unless it is FALSE_CLAIM."""

    def __init__(self, **changes):
        super().__init__(902, wait_tie=0, **changes)
        self._puzzles = count()

    def puzzle(self, rating=None):
        """A new one on the pattern. By default it holds a new ER, or trumps the holder."""
        number = next(self._puzzles)
        digits = (str(number // 9**place % 9 + 1) for place in count())
        grid = "".join(cell if cell == "." else next(digits) for cell in DEAL.grid)
        rating = rating or Rating(30 + number % 21, 10 + number // 2100, number // 21 % 100)
        return Puzzle(grid=grid, rating=rating, facts=Facts(verdict="unique", removable=None, canonical=grid))

    def send(self, player, kind="submission", name=None, **content):
        self.now += SECOND
        author = {"post": f"p{next(self._ids)}", "player": player, "name": name or player}
        return self.hear(PostRead(at=self.now, kind=kind, **author, **content))

    def rate(self, index=None):
        while jobs := self.jobs:
            self.jobs = []
            for request in jobs:
                grid, claim = request.task.grid, request.task.claim
                rated = PuzzleRated(
                    grid=grid,
                    claim=claim,
                    rating=TRUE_RATING if claim == FALSE_CLAIM else claim,
                    victim_order=0,
                    order_dependent=False,
                    rater_version="test",
                    facts=self.game.table.deal.facts,
                )
                self.hear(JobDone(job=request.job, result=rated))

    def enter(self, kind, entries):
        """Entries that are "valid", "misrated" or "invalid". The last are from a bot that never waits its turn."""
        for _ in range(entries):
            player = "bo" if kind == "invalid" or self.game.table.last_entry.player != "bo" else "cy"
            self.send(player, puzzle=self.puzzle(FALSE_CLAIM if kind == "misrated" else None))
            self.rate()

    def record_invalid(self, player, entries, name=None):
        """What a player's entries of the deal itself leave in the game's stream, without the referee's posts."""
        puzzle = Puzzle(grid=DEAL.grid, rating=DEAL.rating, facts=self.game.table.deal.facts)
        for number in islice(self._ids, entries):
            self.now += SECOND
            author = {"post": f"p{number}", "player": player, "name": name or player}
            self.record(MovePlayed(game=902, at=self.now, puzzle=puzzle, **author))
            self.record(ruling_event(self.game, self.game.table.last_entry))

    def close(self):
        self.hear(ClosingOrdered(reason="enough"))
        self.wait(self.now)

    def send_more(self, puzzles, batch_size=150, rating=None):
        """All are posted before the first is rated."""
        for _ in range(puzzles // batch_size):
            self.send("dee", "more", items=[self.puzzle(rating) for _ in range(batch_size)])
        self.rate()
