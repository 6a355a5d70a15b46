"""What all bus requests share: their subjects, their limits, and how one is refused."""

from collections.abc import Iterator
from contextlib import contextmanager
from operator import not_
from typing import Annotated, ClassVar, Literal, NamedTuple, Self

from pydantic import Field, ValidationError, model_validator

from emlin.contracts.base import Model, describe
from emlin.contracts.patterns.preview import Preview

REQUEST_BYTES_MAX = 400_000  # The longest post, with every byte escaped.
WAIT_SECONDS_MAX = 30
Key = Annotated[str, Field(pattern=r"^[A-Za-z0-9_.-]{1,64}$")]
Wait = Annotated[float, Field(ge=0, le=WAIT_SECONDS_MAX)]
Cursor = Annotated[str, Field(pattern=r"^(0|[0-9]{1,18}-[0-9a-f]{12})$")]


def request_subject(player: str, request: str) -> str:
    return f"bot.{player}.{request}"


def inbox_prefix(player: str) -> str:
    return f"inbox.{player}"


class Request(Model):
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
