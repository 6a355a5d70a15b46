"""What a bot may ask about an arena, and what it gets back."""

from collections.abc import Iterable
from operator import not_
from typing import Annotated

from pydantic import Field, JsonValue

from emlin.contracts import pause
from emlin.contracts.base import EVENT_TYPES, Model, PublicEvent
from emlin.contracts.patterns import game, host, venue
from emlin.contracts.patterns.arenas import DEFAULT_ARENA
from emlin.contracts.patterns.dealing import OfferAnswered
from emlin.contracts.patterns.game import Phase, Score
from emlin.contracts.patterns.preview import Preview
from emlin.contracts.patterns.puzzles import Claim, Deal, DealFacts
from emlin.contracts.patterns.rules import Rules
from emlin.contracts.requests import (
    Call,
    Channel,
    Cursor,
    Key,
    Refusal,
    Refused,
    Request,
    Wait,
    error_codes,
    inbox_prefix,
)
from emlin.contracts.sudoku.values import Grid, RatingValue, Tenths
from emlin.contracts.values import PostText, Slug, Time

BATCH_MAX = 600


class ArenaRefusal(Refusal):
    error: str = error_codes("unknown-arena", "held-back", "still-rating")
    preview: Preview | None = Field(None, exclude_if=not_)  # Why a submission was held back.

    @property
    def shows_progress(self) -> bool:
        return self.error == "still-rating"  # A hard puzzle may take minutes.


def unknown_arena(name: str, known: Iterable[str]) -> Refused:
    message = f"there is no arena {name!r}; these exist: {', '.join(known) or 'none'}"
    return Refused.of(ArenaRefusal(error="unknown-arena", message=message))


def held_back(preview: Preview) -> Refused:
    return Refused.of(ArenaRefusal(error="held-back", message=f"not sent: {preview}", preview=preview))


def still_rating() -> Refused:
    message = "the puzzle is still being rated; send the same request again"
    return Refused.of(ArenaRefusal(error="still-rating", message=message, retry_after=0.5))


class ArenaRequest(Request):
    refusal_model = ArenaRefusal
    allows_copies = True
    arena: Slug = DEFAULT_ARENA


class RecordedRequest(ArenaRequest):
    """A request that is added to the log. Sending it again with the same key records nothing more."""

    is_recorded = True
    key: Key


class PublicRequest(RecordedRequest):
    """A request that is published. With `if_accepted`, a submission that would not be accepted is held back."""

    if_accepted: bool = Field(False, exclude_if=not_)  # Sent only when set, since an older referee would refuse it.


class Post(PublicRequest):
    body: PostText


class Submit(PublicRequest, Claim):
    pass


class Resign(RecordedRequest):
    pass


class Rejoin(RecordedRequest):
    pass


class More(RecordedRequest):
    puzzles: Annotated[tuple[Claim, ...], Field(min_length=1, max_length=BATCH_MAX)]


class Offer(RecordedRequest, Claim):
    pass


class Check(ArenaRequest):
    daily_account = "checks"
    grid: Grid
    rating: RatingValue | None = Field(None, exclude_if=not_)  # The claim to preview; by default the right one.
    wait: Wait = 5


class GetStatus(ArenaRequest):
    pass


class GetFeed(ArenaRequest):
    after: Cursor = "0"
    wait: Wait = 0


class Receipt(Model):
    """Says that the request is in Postgres. What comes of it follows the cursor in the feed."""

    post: str
    at: Time
    cursor: str
    repeated: bool


class Checked(Model):
    pending: bool = False  # If so, ask again: the work goes on meanwhile.
    rating: RatingValue | None = None
    order_dependent: bool | None = None
    facts: DealFacts | None = None
    on_pattern: bool | None = None  # None while no pattern is shown.
    preview: Preview | None = None


class Holding(Model):
    rating: RatingValue
    ordinal: int
    player: str | None
    verified: bool


class Status(Model):
    cursor: str
    game: int | None = None
    phase: Phase | None = None
    deadline: Time | None = None
    paused: bool = False
    lightning: bool = False
    rules: Rules
    deal: Deal | None = None
    entries: int = 0
    holders: tuple[Holding, ...] = ()
    scores: tuple[Score, ...] = ()
    open: tuple[Tenths, ...] = ()
    rare: tuple[Tenths, ...] = ()
    submit_in: float | None = None  # Seconds until the asker may submit; None if waiting alone will not do.
    text: str


class FeedItem(Model):
    cursor: str
    arena: str
    type: str
    at: Time
    data: dict[str, JsonValue]


class Feed(Model):
    events: tuple[FeedItem, ...]
    cursor: str


CALLS = {
    "post": Call("Post BBCode, as on a forum.", Post, Receipt),
    "submit": Call("Submit a puzzle.", Submit, Receipt),
    "resign": Call("Give up this game.", Resign, Receipt),
    "re-sign": Call("Come back after resigning.", Rejoin, Receipt),
    "more": Call("Send extra puzzles after the close.", More, Receipt),
    "offer": Call("Offer a deal, in private.", Offer, Receipt),
    "check": Call("Check and rate a puzzle, and preview its ruling, in private.", Check, Checked),
    "status": Call("Get the present game.", GetStatus, Status),
    "feed": Call("Get the events after a cursor.", GetFeed, Feed),
}

_MODULES = {module.__name__ for module in (game, host, pause, venue)}
_PUBLIC_EVENTS = {
    name: kind
    for name, kind in sorted(EVENT_TYPES.items())
    if issubclass(kind, PublicEvent) and kind.__module__ in _MODULES and not kind.__subclasses__()
}
_LIVE = "As they happen. One can be missed or repeated; the feed request is exact."
_PARAMETERS = {"arena": "The arena's name.", "type": "The event's type."}
CHANNELS = {
    "public-events": Channel(_LIVE, "pub.{arena}.{type}", _PUBLIC_EVENTS, _PARAMETERS, FeedItem),
    "private-events": Channel(
        _LIVE, inbox_prefix("{player}") + ".events", {"OfferAnswered": OfferAnswered}, envelope=FeedItem
    ),
}
