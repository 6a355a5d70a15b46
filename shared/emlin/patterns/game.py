"""One game's state, as the fold of its events."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property

from emlin.contracts.game import (
    CloseOrdered,
    EntryEdited,
    EntryPardoned,
    EntryRuled,
    GameClosed,
    GameEvent,
    GameFinalised,
    GameIdled,
    GameOpened,
    GameRejudged,
    GameReopened,
    MorePosted,
    MoreReported,
    MovePlayed,
    Outcome,
    Phase,
    PhaseShown,
    PlayInterrupted,
    PointsAdjusted,
    RatingRecorded,
    RequestAnswered,
    RequestDeferred,
    Topic,
)
from emlin.contracts.puzzles import Claim, Deal
from emlin.contracts.rules import Rules
from emlin.patterns.extras import Extra, Extras, judge_extras
from emlin.patterns.table import ACCEPTED, DEAL_POST, ClaimKey, Ruling, Table, judge, key_of
from emlin.sudoku.rating import Rating

Said = tuple[int | None, Outcome, str, bool]  # A ruling's ordinal, outcome and detail, and whether it is verified.


@dataclass(frozen=True)
class Game:
    number: int
    rules: Rules
    opens_at: datetime

    phase: Phase
    since: datetime
    change: int = 0  # How many changes of state there have been.
    shown: bool = False  # Whether players have seen the post for the present state.
    shown_late_at: datetime | None = None  # The last open post that was late; idling counts from no earlier.
    outages: tuple[tuple[datetime, datetime], ...] = ()
    close_order: CloseOrdered | None = None

    judged: Table | None = None
    moves: tuple[MovePlayed, ...] = ()
    batches: tuple[MorePosted, ...] = ()
    ratings: dict[ClaimKey, Rating] = field(default_factory=dict)
    edited: frozenset[str] = frozenset()
    pardoned: frozenset[str] = frozenset()
    adjustments: tuple[PointsAdjusted, ...] = ()
    names: dict[str, str] = field(default_factory=dict)
    move_counts: dict[str, int] = field(default_factory=dict)

    said: dict[str, Said] = field(default_factory=dict)
    reported: frozenset[str] = frozenset()
    answered: dict[Topic, datetime] = field(default_factory=dict)
    deferred: dict[Topic, RequestDeferred] = field(default_factory=dict)

    @property
    def table(self) -> Table:
        assert self.judged, "a game has no entries before it opens"
        return self.judged

    @property
    def in_play(self) -> bool:
        return self.phase in ("open", "idle")

    @cached_property
    def extras(self) -> Extras:
        return judge_extras(self.table, self.batches) if self.batches else Extras([], [])

    @cached_property
    def unverified(self) -> list[Ruling | Extra]:
        """What counts as claimed until its rating is known."""
        rulings = self.judged.rulings.values() if self.judged else ()
        counted: list[Ruling | Extra] = [ruling for ruling in rulings if ruling.outcome in ACCEPTED]
        return [each for each in counted + self.extras.good if not self.is_rated(each.puzzle)]

    def is_rated(self, claim: Claim) -> bool:
        return (claim.grid, claim.rating) in self.ratings

    def is_held_back(self, ruling: Ruling) -> bool:
        """Whether it clashes with an unverified entry, and so is not to be announced yet."""
        return ruling.against is not None and ruling.against not in self.ratings

    def name_of(self, player: str | None) -> str:
        return self.rules.daemon if player is None else self.names.get(player, player)


def evolve_game(game: Game, event: GameEvent) -> Game:
    match event:
        case MovePlayed():
            return replace(_with_author(game, event, 1), moves=(*game.moves, event), judged=game.table.after(event))
        case EntryRuled(post=post):
            return replace(game, said=game.said | {post: (event.ordinal, event.outcome, event.detail, event.verified)})
        case RatingRecorded():
            return _with_rating(game, event)
        case GameRejudged(rules=rules):
            return _judged_again(replace(game, rules=rules), game.table.opened_at)
        case GameOpened(at=at, deal=deal):
            return _opened(game, deal, at)
        case GameIdled(at=at):
            return _in_phase(game, "idle", at)
        case GameReopened(at=at):
            return _in_phase(game, "open", at)
        case GameClosed(at=at):
            return _in_phase(game, "closed", at)
        case GameFinalised(at=at):
            return _in_phase(game, "final", at)
        case PhaseShown(late_at=late_at):
            return replace(_begun_late(game, late_at) if late_at else game, shown=True)
        case PlayInterrupted(since=since, until=until):
            return replace(game, outages=(*game.outages, (since, until)))
        case MorePosted():
            return replace(_with_author(game, event, len(event.items) or 1), batches=(*game.batches, event))
        case MoreReported(post=post):
            return replace(game, reported=game.reported | {post})
        case EntryEdited(post=post):
            return replace(game, edited=game.edited | {post})
        case EntryPardoned(post=post):
            return replace(game, pardoned=game.pardoned | {post})
        case PointsAdjusted():
            return replace(game, adjustments=(*game.adjustments, event))
        case CloseOrdered():
            return replace(game, close_order=event)
        case RequestDeferred(topic=topic):
            return replace(game, deferred=game.deferred | {topic: event})
        case RequestAnswered(topic=topic, at=at):
            deferred = {other: request for other, request in game.deferred.items() if other != topic}
            return replace(game, deferred=deferred, answered=game.answered | {topic: at})
    return game


def _in_phase(game: Game, phase: Phase, at: datetime) -> Game:
    return replace(game, phase=phase, since=at, change=game.change + 1, shown=False)


def _opened(game: Game, deal: Deal, at: datetime) -> Game:
    return replace(
        _in_phase(game, "open", at),
        judged=judge(game.rules, game.number, deal, at, (), {}),
        ratings={key_of(deal): deal.rating},
        names={deal.dealer: deal.dealer_name or deal.dealer} if deal.dealer else {},
        said={DEAL_POST: (1, "standing", "", True)},
    )


def _begun_late(game: Game, at: datetime) -> Game:
    game = replace(game, since=at, shown_late_at=at if game.phase == "open" else game.shown_late_at)
    return _judged_again(game, opened_at=at) if game.change == 1 else game


def _with_author(game: Game, post: MovePlayed | MorePosted, moves: int) -> Game:
    count = game.move_counts.get(post.player, 0) + moves
    return replace(
        game, names=game.names | {post.player: post.name}, move_counts=game.move_counts | {post.player: count}
    )


def _with_rating(game: Game, event: RatingRecorded) -> Game:
    key = (event.grid, event.claim)
    counted_as = game.ratings.get(key, event.claim)
    game = replace(game, ratings=game.ratings | {key: event.rating})
    return game if event.rating == counted_as else _judged_again(game, game.table.opened_at)


def _judged_again(game: Game, opened_at: datetime) -> Game:
    refuted = {key: rating for key, rating in game.ratings.items() if rating != key[1]}
    return replace(game, judged=judge(game.rules, game.number, game.table.deal, opened_at, game.moves, refuted))
