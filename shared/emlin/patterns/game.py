"""One game's state, as the fold of its events."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property

from emlin.contracts.patterns.game import (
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
from emlin.contracts.patterns.puzzles import Claim, Deal
from emlin.contracts.patterns.rules import Rules
from emlin.patterns.batches import Batches
from emlin.patterns.extras import Extra, Extras, judge_extras
from emlin.patterns.index import Group, RulingIndex
from emlin.patterns.table import ACCEPTED, DEAL_POST, ClaimKey, Ruling, RulingTable, judge, key_of
from emlin.platform.persistent import PersistentList, PersistentMap
from emlin.sudoku.rating import Rating

# A ruling's ordinal, outcome and detail, and whether it is verified.
AnnouncedRuling = tuple[int | None, Outcome, str, bool]

_UNSAID = "unsaid"  # The label of the rulings that are due to be announced.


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

    judged: RulingTable | None = None
    revision: int = 0  # How often the whole game has been judged again.
    index: RulingIndex = field(default_factory=RulingIndex)
    more: Batches = field(default_factory=Batches)
    edited: frozenset[str] = frozenset()
    pardoned: frozenset[str] = frozenset()
    adjustments: tuple[PointsAdjusted, ...] = ()
    names: dict[str, str] = field(default_factory=dict)
    move_counts: dict[str, int] = field(default_factory=dict)

    said: PersistentMap[str, AnnouncedRuling] = field(default_factory=PersistentMap)
    answered: dict[Topic, datetime] = field(default_factory=dict)
    deferred: dict[Topic, RequestDeferred] = field(default_factory=dict)

    @property
    def table(self) -> RulingTable:
        assert self.judged, "a game has no entries before it opens"
        return self.judged

    @property
    def in_play(self) -> bool:
        return self.phase in ("open", "idle")

    @property
    def moves(self) -> PersistentList[MovePlayed]:
        return self.judged.moves if self.judged else PersistentList()

    @property
    def batches(self) -> PersistentList[MorePosted]:
        return self.more.posted

    @property
    def ratings(self) -> Mapping[ClaimKey, Rating]:
        return self.judged.ratings if self.judged else {}

    @property
    def awaits_ratings(self) -> bool:
        return bool(self.judged and self.judged.unrated) or bool(self.more.unrated)

    @cached_property
    def extras(self) -> Extras:
        """Every `more` puzzle, with its number or its fault. It reads them all, so it is not for every event."""
        return judge_extras(self.table, self.batches, {}) if self.batches else Extras([], [])

    @cached_property
    def unverified(self) -> dict[ClaimKey, Ruling | Extra]:
        """The puzzles whose claimed ratings count until the true ones are known. It is as slow as `extras`."""
        entries = [self.table.unrated_entry(key) for key in self.table.unrated] if self.judged else []
        counted: list[Ruling | Extra] = [*entries, *self.extras.good]
        return {key_of(each.puzzle): each for each in counted if not self.is_rated(each.puzzle)}

    def in_order(self, posts: Iterable[str]) -> list[Ruling]:
        """The rulings on these posts, in the venue's order."""
        return [self.table.rulings[post] for post in sorted(posts, key=self.table.rulings.rank)]

    def unsaid(self) -> list[Ruling]:
        """The rulings that differ from what the referee last said of their posts, and are not held back."""
        return self.in_order(self.index.labelled(_UNSAID))

    def held_back(self) -> list[Ruling]:
        return self.in_order(post for key in self.table.unrated for post in self.index.labelled(key))

    def is_verified(self, ruling: Ruling) -> bool:
        return ruling.outcome not in ACCEPTED or self.is_rated(ruling.puzzle)

    def is_rated(self, claim: Claim) -> bool:
        return (claim.grid, claim.rating) in self.ratings

    def is_held_back(self, ruling: Ruling) -> bool:
        """Whether a ruling rests on a clash with an unverified entry, and so is not to be announced yet."""
        return ruling.against is not None and ruling.against not in self.ratings

    def name_of(self, player: str | None) -> str:
        return self.rules.daemon if player is None else self.names.get(player, player)


def evolve_game(game: Game, event: GameEvent) -> Game:
    match event:
        case MovePlayed():
            return _with_table(_with_author(game, event, 1), game.table.after(event))
        case EntryRuled(post=post):
            said = game.said.with_item(post, (event.ordinal, event.outcome, event.detail, event.verified))
            return _indexed(replace(game, said=said), [post])
        case RatingRecorded():
            return _with_rating(game, event)
        case GameRejudged(rules=rules):
            return _judged_again(replace(game, rules=rules), game.table.opened_at, game.ratings)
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
            more = game.more.with_batch(game.table, event)
            return replace(_with_author(game, event, len(event.items) or 1), more=more)
        case MoreReported(post=post):
            due = game.batches[game.more.reported : game.more.reported + 1]
            assert [batch.post for batch in due] == [post], "batches are reported once each, in order"
            return replace(game, more=game.more.with_report(game.table))
        case EntryEdited(post=post):
            return _indexed(replace(game, edited=game.edited | {post}), [post])
        case EntryPardoned(post=post):
            return _indexed(replace(game, pardoned=game.pardoned | {post}), [post])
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
    game = replace(
        _in_phase(game, "open", at),
        judged=judge(game.rules, game.number, deal, at, (), {key_of(deal): deal.rating}),
        names={deal.dealer: deal.dealer_name or deal.dealer} if deal.dealer else {},
        said=game.said.with_item(DEAL_POST, (1, "standing", "", True)),
    )
    return _indexed(game, [DEAL_POST])


def _begun_late(game: Game, at: datetime) -> Game:
    game = replace(game, since=at, shown_late_at=at if game.phase == "open" else game.shown_late_at)
    return _judged_again(game, at, game.ratings) if game.change == 1 else game


def _with_author(game: Game, post: MovePlayed | MorePosted, moves: int) -> Game:
    count = game.move_counts.get(post.player, 0) + moves
    return replace(
        game, names=game.names | {post.player: post.name}, move_counts=game.move_counts | {post.player: count}
    )


def _with_rating(game: Game, event: RatingRecorded) -> Game:
    key, before = (event.grid, event.claim), game.table
    if key in before.ratings:  # Only a host's order rates a claim again.
        ratings = before.ratings.with_item(key, event.rating)
        return game if before.ratings[key] == event.rating else _judged_again(game, before.opened_at, ratings)
    table = before.with_rating(key, event.rating)
    more = game.more.with_rating(table, key) if table.rulings is before.rulings else game.more.judged_again(table)
    rated = [before.unrated_entry(key).post] if key in before.unrated else []
    return _with_table(replace(game, more=more), table, *rated, *game.index.labelled(key))


def _judged_again(game: Game, opened_at: datetime, ratings: Mapping[ClaimKey, Rating]) -> Game:
    table = judge(game.rules, game.number, game.table.deal, opened_at, game.moves, ratings)
    return _with_table(replace(game, more=game.more.judged_again(table), revision=game.revision + 1), table)


def _with_table(game: Game, table: RulingTable, *posts: str) -> Game:
    """Take this table, and index these posts along with those whose rulings have changed."""
    return _indexed(replace(game, judged=table), {*posts, *table.rulings.changed_since(game.table.rulings)})


def _indexed(game: Game, posts: Iterable[str]) -> Game:
    index = game.index
    for post in posts:
        if ruling := game.table.rulings.get(post):
            index = index.with_labels(post, frozenset(_labels(game, ruling)))
    return replace(game, index=index)


def _labels(game: Game, ruling: Ruling) -> Iterator[Hashable]:
    if game.is_held_back(ruling):
        yield ruling.against
        return
    if ruling.player:
        yield Group(ruling.player, ruling.outcome, ruling.post in game.edited, ruling.post in game.pardoned)
    if game.said.get(ruling.post) != (ruling.ordinal, ruling.outcome, ruling.detail, game.is_verified(ruling)):
        yield _UNSAID
