"""What all bus requests share: their subjects, their limits, and how one is refused."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, NamedTuple, Self, get_args

from pydantic import Field, ValidationError, model_validator

from emlin.contracts.base import Model, describe

REQUEST_BYTES_MAX = 400_000  # The longest post, with every byte escaped.
WAIT_SECONDS_MAX = 30
Key = Annotated[str, Field(pattern=r"^[A-Za-z0-9_.-]{1,64}$")]
Wait = Annotated[float, Field(ge=0, le=WAIT_SECONDS_MAX)]
Cursor = Annotated[str, Field(pattern=r"^(0|[0-9]{1,18}-[0-9a-f]{12})$")]
ErrorCode = Literal[
    "bad-request",
    "too-large",
    "unknown-request",
    "not-found",
    "conflict",
    "bad-reply-subject",
    "key-reused",
    "stale-cursor",
    "too-many-requests",
    "paused",
    "unavailable",
]


def request_subject(player: str, request: str) -> str:
    return f"bot.{player}.{request}"


def inbox_prefix(player: str) -> str:
    return f"inbox.{player}"


def error_codes(*own: str) -> Any:
    """Make a refusal's `error` field, whose schema lists the common codes and a game's own."""
    return Field(json_schema_extra={"enum": [*get_args(ErrorCode), *own]})


class Refusal(Model):
    error: str = error_codes()
    message: str
    retry_after: float | None = None  # Seconds; if set, the same request may well succeed then.

    @property
    def shows_progress(self) -> bool:
        """Whether work on the request is under way, so that a client should go on asking however long it takes."""
        return False

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            """Get a field that a game's subclass adds."""


class Refused(Exception):
    def __init__(self, error: ErrorCode, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.refusal = Refusal(error=error, message=message, retry_after=retry_after)

    @classmethod
    def of(cls, refusal: Refusal) -> Self:
        """Make the exception for any refusal, even one with a game's own code or fields."""
        refused = cls("unavailable", refusal.message)
        refused.refusal = refusal
        return refused


class Request(Model):
    refusal_model: ClassVar[type[Refusal]] = Refusal
    allows_copies: ClassVar[bool] = False  # Whether copies may be answered at once, so that a client can resend early.
    weight: ClassVar[float] = 1  # What it counts for against the sender's rate.
    is_recorded: ClassVar[bool] = False  # If so, it counts against the daily limit, and a stopping gateway finishes it.
    # The account of the daily limit that it counts against, even if it is not recorded. By default, its plug-in's.
    daily_account: ClassVar[str] = ""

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


class Channel(NamedTuple):
    """Messages that bots are sent unasked. A plug-in lists them in a dict named CHANNELS, beside its dict of calls."""

    summary: str
    subject: str  # It may hold {player}, and any of the parameters.
    messages: Mapping[str, type[Model]]
    parameters: Mapping[str, str] = {}  # The description of each.
    envelope: type[Model] | None = None  # If given, a message is sent as its `data`, with the name as its `type`.


@contextmanager
def reading_request() -> Iterator[None]:
    """Turn a ValidationError into a refusal."""
    try:
        yield
    except ValidationError as error:
        raise Refused("bad-request", describe(error)) from None
