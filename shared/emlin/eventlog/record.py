"""An event with its envelope, as the log holds it."""

from datetime import datetime
from typing import NamedTuple

from pydantic import ValidationError

from emlin.contracts.base import Event, describe
from emlin.contracts.registry import event_named
from emlin.contracts.values import BLOB_PREFIX
from emlin.errors import BadInput, NewerRelease

START = "0"

EventType = type[Event]


def cursor_at(position: int, digest: bytes) -> str:
    """Name a place in the log. The hash shows whether a restore has since put another event there."""
    return f"{position}-{digest[:6].hex()}"


class Record(NamedTuple):
    position: int
    scope: str
    stream: str
    version: int
    type: str
    schema: int
    audience: str
    at: datetime
    key: str | None
    cause: int | None
    origin: int
    hash: bytes
    data: str

    @property
    def cursor(self) -> str:
        return cursor_at(self.position, self.hash)

    def is_a(self, *kinds: EventType) -> bool:
        return issubclass(_model(self.position, self.type, self.schema), kinds)

    def event(self) -> Event:
        return decode_event(self.position, self.type, self.schema, self.data)

    @property
    def named_blobs(self) -> tuple[str, ...]:
        return self.event().named_blobs if BLOB_PREFIX in self.data else ()  # Few events are worth decoding.


def decode_event(position: int, name: str, schema: int, data: str) -> Event:
    try:
        event: Event = _model(position, name, schema).__pydantic_validator__.validate_json(data)
    except ValidationError as error:
        raise BadInput(f"event {position} is not a valid {name}: {describe(error)}") from None
    return event


def _model(position: int, name: str, schema: int) -> EventType:
    model = event_named(name)
    if not model or schema > model.schema_version:
        advice = "upgrade emlin, or install or upgrade the plug-in that wrote it"
        raise NewerRelease(f"event {position} is a {name} of schema {schema}; {advice}")
    return model
