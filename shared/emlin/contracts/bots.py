"""The public protocol: what a bot may send to bot.<player>.<request>, and what it gets back."""

from collections.abc import Iterator
from contextlib import contextmanager
from operator import not_
from typing import Annotated, ClassVar, Literal, NamedTuple, Self

from pydantic import Field, JsonValue, ValidationError, model_validator

from emlin.contracts.base import Model, describe
from emlin.contracts.directory import DEFAULT_ARENA
from emlin.contracts.game import Phase, Score
from emlin.contracts.groups import GroupsQuestion, Report, Text
from emlin.contracts.preview import Preview
from emlin.contracts.puzzles import Claim, Deal, DealFacts
from emlin.contracts.rules import Rules
from emlin.contracts.values import Grid, PostText, RatingValue, Slug, Tenths, Time

REQUEST_BYTES_MAX = 400_000  # The longest post, with every byte escaped.
WAIT_SECONDS_MAX = 30
BATCH_MAX = 600

Key = Annotated[str, Field(pattern=r"^[A-Za-z0-9_.-]{1,64}$")]
Wait = Annotated[float, Field(ge=0, le=WAIT_SECONDS_MAX)]
Cursor = Annotated[str, Field(pattern=r"^(0|[0-9]{1,18}-[0-9a-f]{12})$")]


def request_subject(player: str, request: str) -> str:
    return f"bot.{player}.{request}"


def inbox_prefix(player: str) -> str:
    return f"inbox.{player}"


class Request(Model):
    weight: ClassVar[float] = 1  # What it counts for against the sender's rate.
    is_recorded: ClassVar[bool] = False  # If so, a gateway that is stopping finishes it first.

    @model_validator(mode="before")
    @classmethod
    def _names_no_sender(cls, fields: object) -> object:
        if isinstance(fields, dict) and (named := fields.keys() & {"player", "author", "sender", "name"}):
            raise ValueError(f"leave out {min(named)!r}: the sender is the player in the subject, and nobody else")
        return fields


class Call(NamedTuple):
    summary: str
    request: type[Request]
    reply: type[Model]


class ArenaRequest(Request):
    arena: Slug = DEFAULT_ARENA


class Act(ArenaRequest):
    """Sending it again with the same key records nothing more."""

    is_recorded = True
    key: Key


class Publish(Act):
    """With `if_accepted`, a submission that would not be accepted is refused as held-back, and is not published."""

    if_accepted: bool = Field(False, exclude_if=not_)  # Sent only when set, since an older referee would refuse it.


class Post(Publish):
    body: PostText


class Submit(Publish, Claim):
    pass


class Resign(Act):
    pass


class Rejoin(Act):
    pass


class More(Act):
    puzzles: Annotated[tuple[Claim, ...], Field(min_length=1, max_length=BATCH_MAX)]


class Offer(Act, Claim):
    pass


class Check(ArenaRequest):
    grid: Grid
    rating: RatingValue | None = Field(None, exclude_if=not_)  # The claim to preview; by default the right one.
    wait: Wait = 5


class Groups(ArenaRequest, GroupsQuestion):
    puzzle: Text | dict[str, JsonValue]  # A file's text in any format, or one of the JSON formats as it is.
    wait: Wait = 5


class GetStatus(ArenaRequest):
    pass


class GetFeed(ArenaRequest):
    after: Cursor = "0"
    wait: Wait = 0


class Receipt(Model):
    """The request is in Postgres. What comes of it follows the cursor in the feed."""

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


class GroupsAnswer(Model):
    pending: bool = False  # If so, ask again: the work goes on meanwhile.
    report: Report | None = None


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
    "groups": Call("Check a group puzzle and get its next moves, in private.", Groups, GroupsAnswer),
    "status": Call("Get the present game.", GetStatus, Status),
    "feed": Call("Get the events after a cursor.", GetFeed, Feed),
}

ErrorCode = Literal[
    "bad-request",
    "too-large",
    "unknown-request",
    "unknown-arena",
    "not-found",
    "conflict",
    "bad-reply-subject",
    "key-reused",
    "held-back",
    "still-rating",
    "stale-cursor",
    "too-many-requests",
    "paused",
    "unavailable",
]


class Refusal(Model):
    error: ErrorCode
    message: str
    retry_after: float | None = None  # Seconds; if set, the same request may well succeed then.
    preview: Preview | None = Field(None, exclude_if=not_)  # Why a submission was held back.


class Refused(Exception):
    def __init__(
        self, error: ErrorCode, message: str, retry_after: float | None = None, preview: Preview | None = None
    ) -> None:
        super().__init__(message)
        self.refusal = Refusal(error=error, message=message, retry_after=retry_after, preview=preview)

    @classmethod
    def of(cls, refusal: Refusal) -> Self:
        return cls(refusal.error, refusal.message, refusal.retry_after, refusal.preview)

    @classmethod
    def held_back(cls, preview: Preview) -> Self:
        return cls("held-back", f"not sent: {preview}", preview=preview)


@contextmanager
def reading_request() -> Iterator[None]:
    """Turns a model's complaint into a refusal."""
    try:
        yield
    except ValidationError as error:
        raise Refused("bad-request", describe(error)) from None
