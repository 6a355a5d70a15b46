"""The game's messages: its events, its job, and its bus request."""

from typing import Annotated, Literal

from pydantic import Field

from emlin.contracts.base import Model, PublicEvent, Scope
from emlin.contracts.jobs import JobPayload
from emlin.contracts.requests import Call, Request

SCOPE = Scope("collatz", "all")
SERVICE = "collatz"
ENTRIES, SCORES = "entries", "scores"  # The scope's two streams.

Number = Annotated[int, Field(ge=1, le=10**15)]


class CollatzEntered(PublicEvent, stream=ENTRIES):
    player: str
    number: Number


class CollatzScored(PublicEvent, stream=SCORES):
    player: str
    number: Number
    steps: int


class CountSteps(JobPayload):
    kind: Literal["collatz-count"] = "collatz-count"
    entry: CollatzEntered


class StepsCounted(JobPayload):
    kind: Literal["collatz-counted"] = "collatz-counted"
    entry: CollatzEntered
    steps: int


class Enter(Request):
    is_recorded = True
    number: Number


class Receipt(Model):
    repeated: bool  # Whether the player had entered that number already.


CALLS = {"collatz.enter": Call("Enter a number in the Collatz race.", Enter, Receipt)}
