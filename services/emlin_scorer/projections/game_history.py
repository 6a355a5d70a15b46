"""Folds one game's stream into its present state, and into its state at any earlier entry."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial, reduce
from typing import NamedTuple, Protocol, TypeVar

from emlin.contracts.base import Model
from emlin.contracts.patterns.game import (
    EntryEdited,
    EntryPardoned,
    GameEvent,
    GameOpened,
    GameRejudged,
    GameStarted,
    MovePlayed,
    PhaseShown,
    PointsAdjusted,
    game_stream,
)
from emlin.contracts.values import Time
from emlin.eventlog.record import Record
from emlin.eventlog.store import EventLog
from emlin.patterns.game import Game, evolve_game
from emlin.patterns.scoring import scores_of
from emlin.patterns.series import NEW_SERIES, evolve
from emlin_scorer.projections.public import public_records, series_record

MOMENTS_MAX = 60

Answer = TypeVar("Answer")


class OffLoop(Protocol):
    def __call__(self, work: Callable[[], Answer], /) -> Awaitable[Answer]: ...


class Moment(Model):
    entry: int
    at: Time
    scores: dict[str, int]


class Snapshot(NamedTuple):
    """Holds the game as it stood at one entry, from which replaying can go on."""

    game: Game
    next_event: int  # An index into the game's events.
    moment: Moment


@dataclass(frozen=True)
class GameHistory:
    arena: str
    started: Record
    game: Game
    records: tuple[Record, ...] = ()
    events: tuple[GameEvent, ...] = ()
    inherited: tuple[Snapshot, ...] = ()  # Those of an earlier reading that no event since can have changed.

    def after(self, records: list[Record]) -> "GameHistory":
        events = [event for record in records if isinstance(event := record.event(), GameEvent)]
        game = reduce(evolve_game, events, self.game)
        made: tuple[Snapshot, ...] = vars(self).get("snapshots", self.inherited)  # Only if they have been asked for.
        kept = tuple(each for each in made if game.revision == self.game.revision and not each.game.table.unrated)
        return GameHistory(self.arena, self.started, game, (*self.records, *records), (*self.events, *events), kept)

    def at_entry(self, ordinal: int) -> Game:
        return self._replayed_to(ordinal, self.snapshots)[0]

    def arrival_of(self, ordinal: int) -> int:
        """Return the log position of the post that holds an entry after the deal."""
        return self.records[self._replayed_to(ordinal, self.snapshots)[1] - 1].origin

    @property
    def moments(self) -> tuple[Moment, ...]:
        """Return the scores at evenly spaced entries. The last are the present scores."""
        return (*(each.moment for each in self.snapshots), _moment(self.game)) if self.game.judged else ()

    @cached_property
    def snapshots(self) -> tuple[Snapshot, ...]:
        """Make snapshots a power of two apart, so that those of a shorter game still serve as it grows."""
        last = self.game.table.entries
        spacing = 1 << ((last - 1) // MOMENTS_MAX).bit_length()
        inherited = {each.moment.entry: each for each in self.inherited}
        made: list[Snapshot] = []
        for ordinal in range(1, last, spacing):
            if not (snapshot := inherited.get(ordinal)):
                game, next_event = self._replayed_to(ordinal, made)
                snapshot = Snapshot(game, next_event, _moment(game))
            made.append(snapshot)
        return tuple(made)

    def _replayed_to(self, ordinal: int, snapshots: Sequence[Snapshot]) -> tuple[Game, int]:
        """Return the game at an entry, and the index of its next event.

        It is under the rules and ratings that hold now, since no result depends on when those became known.
        """
        if earlier := [each for each in snapshots if each.moment.entry <= ordinal]:
            game, index, _ = earlier[-1]
        else:
            opening = [event for event in self.events if isinstance(event, GameOpened | PhaseShown)][:2]
            rejudged = [event for event in self.events if isinstance(event, GameRejudged)]
            game, index = reduce(evolve_game, [*opening, *rejudged], _initial_game(self.started)), 0
        if not game.table.unrated:  # One that awaits a rating was made from this reading, and so has its ratings.
            game = replace(game, judged=game.table.knowing(self.game.table.ratings))
        while game.table.entries < ordinal:
            if isinstance(event := self.events[index], MovePlayed | EntryEdited | EntryPardoned | PointsAdjusted):
                game = evolve_game(game, event)
            index += 1
        return game, index


async def read_history(
    log: EventLog, arena: str, number: int, earlier: GameHistory | None = None, off_loop: OffLoop = asyncio.to_thread
) -> GameHistory | None:
    """Read a game, or return None if it has not started. Given an earlier reading, it reads only what is new."""
    if not (started := await series_record(log, arena, GameStarted, number)):
        return None
    clauses, stream = "stream = $3 AND version >= $4 ORDER BY version", game_stream(number)
    if earlier and earlier.records:
        records = await public_records(log, arena, clauses, stream, earlier.records[-1].version)
        if records and records[0].hash == earlier.records[-1].hash:  # If not, the log has been restored since.
            return await off_loop(partial(earlier.after, records[1:])) if records[1:] else earlier
    records = await public_records(log, arena, clauses, stream, 1)
    return await off_loop(partial(GameHistory(arena, started, _initial_game(started)).after, records))


def _initial_game(started: Record) -> Game:
    return evolve(NEW_SERIES, started.event()).current


def _moment(game: Game) -> Moment:
    scores = {score.player: score.score for score in scores_of(game)}
    return Moment(entry=game.table.entries, at=game.table.last_entry.at, scores=scores)
