"""What the scorer records. A game's own stream holds all that is needed to judge it again."""

from typing import Literal

from emlin.contracts.base import Event, Model, PublicEvent
from emlin.contracts.patterns.puzzles import Deal, Listed, Puzzle
from emlin.contracts.patterns.rules import Rules
from emlin.contracts.patterns.venue import Authored, Cause
from emlin.contracts.sudoku.values import Grid, RatingValue
from emlin.contracts.values import Time

Phase = Literal["start", "open", "idle", "closed", "final"]
Outcome = Literal[
    "standing",
    "trumped",
    "resigned",
    "consecutive",
    "too-early",
    "wrong-pattern",
    "no-solution",
    "many-solutions",
    "not-minimal",
    "isomorphic",
    "duplicate",
    "misrated",
    "tie",
    "self-trump",
    "out-of-season",
]
Topic = Literal["status", "patterns"]

SERIES_STREAM = "series"
GAME_STREAM = "game/{game}"
PRIVATE_GAME_STREAM = "backstage/{game}"


def game_stream(number: int) -> str:
    return GAME_STREAM.format(game=number)


def private_game_stream(number: int) -> str:
    return PRIVATE_GAME_STREAM.format(game=number)


class SeriesEvent(PublicEvent, stream=SERIES_STREAM):
    """The few events that outlast a game."""


class RulesAdopted(SeriesEvent):
    """The rules for games that have yet to start."""

    rules: Rules


class DealRequested(SeriesEvent):
    game: int
    due: Time | None  # When the game should start; None for as soon as it can.


class GameStarted(SeriesEvent):
    game: int
    at: Time
    opens_at: Time
    rules: Rules
    rater_version: str


class PatternDealt(SeriesEvent):
    game: int
    deal: Deal


class PastGameListed(PublicEvent, stream="past/{game}"):
    """The final listing of a game that another referee ran. Its ratings are as published, and are not checked."""

    game: int
    listing: tuple[Listed, ...]


class DealHeld(Event, stream=PRIVATE_GAME_STREAM):
    """The deal, which stays secret until the game opens."""

    game: int
    deal: Deal


class GameEvent(PublicEvent, stream=GAME_STREAM):
    game: int


class PhaseChanged(GameEvent):
    at: Time


class GameOpened(PhaseChanged):
    deal: Deal


class GameIdled(PhaseChanged):
    pass


class GameReopened(PhaseChanged):
    post: str


class GameClosed(PhaseChanged):
    reason: Literal["idle", "resignations", "host"]


class Score(Model):
    player: str
    name: str
    score: int
    notes: tuple[str, ...]


class GameFinalised(PhaseChanged):
    scores: tuple[Score, ...]
    winners: tuple[str, ...]
    left_out: int = 0  # How many of the lowest scores did not fit the event. It takes thousands of players.


class TallyAmended(GameEvent):
    scores: tuple[Score, ...]
    winners: tuple[str, ...]
    left_out: int = 0


class PhaseShown(GameEvent):
    """Players have seen the post for the present state."""

    late_at: Time | None  # If it went out late, when: the state begins then instead.


class PlayInterrupted(GameEvent):
    since: Time
    until: Time


class MovePlayed(GameEvent, Authored):
    """A post that acts on the game while it is open or idle."""

    at: Time
    puzzle: Puzzle | None = None
    command: Literal["resign", "re-sign"] | None = None


class MorePosted(GameEvent, Authored):
    at: Time
    items: tuple[Puzzle | Cause, ...]


class MoreReported(GameEvent):
    post: str


class EntryEdited(GameEvent):
    post: str


class RatingRecorded(GameEvent):
    """The referee's rating of a grid, which is the claim itself if any victim order gave that."""

    grid: Grid
    claim: RatingValue
    rating: RatingValue
    victim_order: int = 0
    rater_version: str | None = None  # None if the host supplied it.
    reason: str | None = None


class EntryPardoned(GameEvent):
    post: str
    reason: str


class PointsAdjusted(GameEvent):
    player: str
    points: int
    reason: str


class CloseOrdered(GameEvent):
    at: Time
    reason: str


class GameRejudged(GameEvent):
    rules: Rules
    reason: str


class RejudgeEvent(Event, stream=PRIVATE_GAME_STREAM):
    """Only the host knows of a rejudge until it is applied."""

    game: int
    reason: str


class RejudgeProposed(RejudgeEvent):
    rules: Rules
    ratings: tuple[RatingRecorded, ...]


class RejudgeEnded(RejudgeEvent):
    applied: bool


class EntryRuled(GameEvent):
    """The present verdict on a submission. A later one for the same post replaces it."""

    post: str
    player: str | None  # None for the referee's own deal.
    ordinal: int | None  # None if it is not an entry: a tie, a self-trump, or out of season.
    grid: Grid
    rating: RatingValue
    outcome: Outcome
    detail: str
    verified: bool  # False while it counts as claimed.


class RequestDeferred(GameEvent):
    topic: Topic
    until: Time
    or_rated: bool = False  # If so, it is answered sooner once every entry is rated.


class RequestAnswered(GameEvent):
    topic: Topic
    at: Time


class RefereeEvent(PublicEvent, stream="referee"):
    pass


class Announced(RefereeEvent):
    """One of the referee's posts, in BBCode."""

    game: int | None
    kind: Phase | Literal["adjustment", "notice", "status", "patterns", "amendment"]
    text: str
    change: int | None = None  # If set, the clock waits until the venue reports this post as shown.
    posts: tuple[str, ...] = ()  # The players' posts that it answers.


class PostIgnored(RefereeEvent):
    """A post that looked like play, but changes nothing."""

    post: str
    player: str
    reason: Cause | Literal["out-of-season", "too-many"]
    detail: str


class AlarmSet(Event, stream="alarm"):
    """Asks the venue to report its clock once this time has come. It replaces the alarm before it."""

    at: Time | None
