"""One game as its own stream tells it: its state now, and as it stood at each entry."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial, reduce
from math import ceil
from typing import Protocol, TypeVar

from emlin.contracts.base import Model
from emlin.contracts.game import (
    EntryEdited,
    EntryPardoned,
    GameEvent,
    GameOpened,
    GameRejudged,
    GameStarted,
    MovePlayed,
    PhaseShown,
    PointsAdjusted,
    RatingRecorded,
    game_stream,
)
from emlin.contracts.values import Time
from emlin.eventlog.record import Record
from emlin.eventlog.store import EventLog
from emlin.patterns.game import Game, evolve_game
from emlin.patterns.scoring import scores_of
from emlin.patterns.series import NEW_SERIES, evolve
from emlin.projections.public import of_game, public_records

MOMENTS_MAX = 60  # Each costs a whole tally.

Answer = TypeVar("Answer")


class OffLoop(Protocol):
    def __call__(self, work: Callable[[], Answer], /) -> Awaitable[Answer]: ...


class Moment(Model):
    entry: int
    at: Time
    scores: dict[str, int]


@dataclass(frozen=True)
class Story:
    arena: str
    started: Record
    game: Game
    records: tuple[Record, ...] = ()
    events: tuple[GameEvent, ...] = ()

    def after(self, records: list[Record]) -> "Story":
        events = [event for record in records if isinstance(event := record.event(), GameEvent)]
        game = reduce(evolve_game, events, self.game)
        return Story(self.arena, self.started, game, (*self.records, *records), (*self.events, *events))

    def at_entry(self, ordinal: int) -> Game:
        return next(game for game in self._replayed() if game.table.entries >= ordinal)

    def arrival_of(self, ordinal: int) -> int | None:
        """The position in the log of an entry's post."""
        posts = {ruling.post for ruling in self.game.table.rulings.values() if ruling.ordinal == ordinal}
        told = zip(self.records, self.events, strict=True)
        return next(
            (each.origin for each, event in told if isinstance(event, MovePlayed) and event.post in posts), None
        )

    @cached_property
    def moments(self) -> tuple[Moment, ...]:
        """The scores at evenly spaced entries. The last are the present scores."""
        if not self.game.judged:
            return ()
        last = self.game.table.entries
        wanted = range(1, last, ceil(last / MOMENTS_MAX))
        moments: dict[int, Moment] = {}
        for game in self._replayed():
            if game.table.entries in wanted and game.table.entries not in moments:
                moments[game.table.entries] = _moment(game)
        return (*moments.values(), _moment(self.game))

    def _replayed(self) -> Iterator[Game]:
        """Under the rules and ratings that hold now, since no result depends on when those became known."""
        opening = [event for event in self.events if isinstance(event, GameOpened | PhaseShown)][:2]
        settled = [event for event in self.events if isinstance(event, RatingRecorded | GameRejudged)]
        game = reduce(evolve_game, [*opening, *settled], _begun(self.started))
        yield game
        for event in self.events:
            if isinstance(event, MovePlayed | EntryEdited | EntryPardoned | PointsAdjusted):
                yield (game := evolve_game(game, event))


async def read_story(
    log: EventLog, arena: str, number: int, earlier: Story | None = None, off_loop: OffLoop = asyncio.to_thread
) -> Story | None:
    """None if no such game has started here. Given an earlier reading of the game, it reads only what is new."""
    if not (started := await of_game(log, arena, GameStarted, number)):
        return None
    clauses, stream = "stream = $3 AND version >= $4 ORDER BY version", game_stream(number)
    if earlier and earlier.records:
        records = await public_records(log, arena, clauses, stream, earlier.records[-1].version)
        if records and records[0].hash == earlier.records[-1].hash:  # If not, the log has been restored since.
            return await off_loop(partial(earlier.after, records[1:])) if records[1:] else earlier
    records = await public_records(log, arena, clauses, stream, 1)
    return await off_loop(partial(Story(arena, started, _begun(started)).after, records))


def _begun(started: Record) -> Game:
    return evolve(NEW_SERIES, started.event()).current


def _moment(game: Game) -> Moment:
    scores = {score.player: score.score for score in scores_of(game)}
    return Moment(entry=game.table.entries, at=game.table.last_entry.at, scores=scores)
