"""Remote bots: what they send, and what a runner and a gateway say to each other about them."""

from typing import Literal

from pydantic import ConfigDict, JsonValue

from emlin.contracts.base import Model
from emlin.contracts.quadrature.events import CallName
from emlin.contracts.requests import Call, Channel, Request, inbox_prefix
from emlin.contracts.values import Slug

ANSWER, READY = "quadrature.answer", "quadrature.ready"
GATEWAY_SUBJECT = "quadrature.errands"  # Where runners send each `RemoteBotCall`, in the core account.
HEARTBEAT_SECONDS = 0.5


def calls_subject(player: str) -> str:
    return f"{inbox_prefix(player)}.quadrature"


class QuadratureCall(Model):
    """What a remote bot is sent. startGame has the fields from `player` to `repetition`, and the others the rest."""

    id: str
    game: str
    call: CallName
    player: Literal[1, 2] | None = None
    time: float | None = None
    seed: int | None = None
    repetition: Literal["forbid", "draw"] | None = None
    board: list[list[int]] | None = None
    marker: list[int] | None = None
    legal: list[str] | None = None


class Answer(Request):
    """A remote bot's answer to a call. It does not count against the rate limit, and the referee checks it."""

    model_config = ConfigDict(extra="ignore")

    weight = 0
    id: str
    move: JsonValue = None
    error: JsonValue = None


class Ready(Request):
    pass


class Heard(Model):
    pass


class RemoteBotCall(Model):
    """A runner's request that a gateway deliver one call to a remote bot."""

    player: Slug
    id: str
    call: str
    seconds: float
    patience: float  # How long to wait for a bot that is not connected.


class RemoteBotReport(Model):
    state: Literal["waiting", "answered", "late", "absent", "interrupted"]
    answer: str = ""
    microseconds: int = 0


CALLS = {
    ANSWER: Call("Answer a call in a Quadrature game.", Answer, Heard),
    READY: Call("Have any unanswered Quadrature call sent again.", Ready, Heard),
}
_SUMMARY = "A call in a Quadrature game. Publish quadrature.answer with its id."
CHANNELS = {"quadrature-calls": Channel(_SUMMARY, calls_subject("{player}"), {"call": QuadratureCall})}
