"""An arena's past, read from its public events, and how its games would have gone under other rules."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from emlin.contracts.base import Event
from emlin.contracts.patterns.game import (
    CloseOrdered,
    EntryEdited,
    EntryPardoned,
    GameEvent,
    GameStarted,
    PhaseShown,
    PlayInterrupted,
    PointsAdjusted,
    RatingRecorded,
)
from emlin.contracts.patterns.venue import PostReceived
from emlin.contracts.sudoku.jobs import PuzzleRated, RatePuzzle
from emlin.patterns.game import Game
from emlin.patterns.reading import read_post
from emlin.patterns.series import NEW_SERIES, Series, evolve
from emlin.patterns.thread import claims_to_rate, referee_thread
from emlin.patterns.verification import rating_record

RateAll = Callable[[Sequence[RatePuzzle]], list[PuzzleRated]]

_KEPT = (RatingRecorded, EntryEdited, EntryPardoned, PointsAdjusted, CloseOrdered, PlayInterrupted)


@dataclass
class RecordedGame:
    """What went into a game: its posts, and the facts that no rule would have changed."""

    game: Game
    posts: list[tuple[PostReceived, datetime]]
    facts: list[GameEvent]

    def under(self, changes: Mapping[str, object], rate_all: RateAll) -> Game:
        """Play the game through again with these settings changed. Raises ValidationError."""
        table, rules = self.game.table, self.game.rules.changed(changes)
        posts = [read_post(post, at, rules) for post, at in self.posts if at >= table.opened_at]
        tasks = claims_to_rate(table.deal, posts, rules)
        unrated = [task for task in tasks if (task.grid, task.claim) not in self.game.ratings]
        facts = [*self.facts, *(rating_record(self.game.number, rated) for rated in rate_all(unrated))]
        return referee_thread(rules, self.game.number, table.deal, table.opened_at, posts, facts).series.current


@dataclass
class History:
    series: Series = NEW_SERIES
    _posts: list[tuple[PostReceived, datetime]] = field(default_factory=list)
    _facts: list[GameEvent] = field(default_factory=list)

    @property
    def played(self) -> RecordedGame | None:
        """The present game, if it has opened."""
        game = self.series.game
        return RecordedGame(game, self._posts, self._facts) if game and game.judged else None

    def add(self, event: Event, logged_at: datetime) -> RecordedGame | None:
        """Take the next event. If it starts a game, return the one that has ended."""
        ended = None
        match event:
            case PostReceived():
                self._posts.append((event, event.at or logged_at))
            case GameStarted():
                ended = self.played
                self._posts, self._facts = [(post, at) for post, at in self._posts if at >= event.at], []
            case PhaseShown(game=number, late_at=datetime() as late_at):
                self._facts.append(PlayInterrupted(game=number, since=self.series.current.since, until=late_at))
            case GameEvent() if isinstance(event, _KEPT):
                self._facts.append(event)
        self.series = evolve(self.series, event)
        return ended
