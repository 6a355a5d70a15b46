"""What all contracts share: events, who may see them, and how they are found again by name."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import ClassVar, NamedTuple

from pydantic import BaseModel, ConfigDict, ValidationError

from emlin.errors import BadInput

PUBLIC = "public"
OPERATORS = "operators"


def only_for(player: str) -> str:
    return f"player:{player}"


def audiences_of(player: str | None) -> list[str]:
    """List the audiences that a player, or with None anybody, may read. All that leaves the core passes this filter."""
    return [PUBLIC] if player is None else [PUBLIC, only_for(player)]


class Scope(NamedTuple):
    """The part of the log that one reader follows in order."""

    domain: str
    arena: str

    @classmethod
    def parse(cls, text: str) -> "Scope":
        domain, _, arena = text.partition("/")
        return cls(domain, arena)

    def __str__(self) -> str:
        return f"{self.domain}/{self.arena}"


class Model(BaseModel):
    # A process uses few of the models, so each is built when it is first needed.
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    @property
    def named_blobs(self) -> tuple[str, ...]:
        """The blobs that must travel with it. Whoever may see an event may see these."""
        return ()


EVENT_TYPES: dict[str, type["Event"]] = {}


class Event(Model):
    """Something that happened. The class name is its type in the log, so a rename needs a migration."""

    schema_version: ClassVar[int] = 1
    _stream_format: ClassVar[str] = ""
    _key_format: ClassVar[str] = ""

    def __init_subclass__(cls, stream: str = "", key: str = "") -> None:
        """Register a type of event. Its `stream` and `key` are inherited, and may name fields, as in "a/{b}"."""
        super().__init_subclass__()
        cls._stream_format, cls._key_format = stream or cls._stream_format, key or cls._key_format
        if EVENT_TYPES.setdefault(cls.__name__, cls) is not cls:
            raise TypeError(f"two events are named {cls.__name__}")

    @property
    def stream(self) -> str:
        """The stream that it belongs to, within its scope."""
        assert self._stream_format, f"{type(self).__name__} names no stream"
        return self._stream_format.format_map(self.__dict__)

    @property
    def audience(self) -> str:
        return OPERATORS

    @property
    def key(self) -> str | None:
        """What makes it happen at most once in its scope, if its content says so."""
        return self._key_format.format_map(self.__dict__) or None


class PublicEvent(Event):
    @property
    def audience(self) -> str:
        return PUBLIC


def describe(error: ValidationError) -> str:
    """Put the first few faults on one line, each with the field that it is about."""
    faults = []
    for fault in error.errors()[:5]:
        field = ".".join(map(str, fault["loc"]))
        message = fault["msg"].removeprefix("Value error, ")
        faults.append(f"{field[:80]}: {message[:300]}" if field else message[:300])
    return "; ".join(faults)


@contextmanager
def validating() -> Iterator[None]:
    """Turn a ValidationError into BadInput."""
    try:
        yield
    except ValidationError as error:
        raise BadInput(describe(error)) from None
