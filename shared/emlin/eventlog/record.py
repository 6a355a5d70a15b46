"""An event with its envelope, as the log holds it."""

from datetime import datetime
from typing import NamedTuple

from pydantic import ValidationError

from emlin.contracts.base import EVENT_TYPES, Event, describe
from emlin.errors import BadInput, NewerRelease

START = "0"

EventType = type[Event]


def cursor_at(position: int, digest: bytes) -> str:
    """A place in the log. The hash shows whether a restore has since put another event there."""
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
        return issubclass(self._model(), kinds)

    def event(self) -> Event:
        try:
            return self._model().model_validate_json(self.data)
        except ValidationError as error:
            raise BadInput(f"event {self.position} is not a valid {self.type}: {describe(error)}") from None

    def _model(self) -> EventType:
        model = EVENT_TYPES.get(self.type)
        if not model or self.schema > model.schema_version:
            raise NewerRelease(f"event {self.position} is a {self.type} of schema {self.schema}; upgrade emlin")
        return model
