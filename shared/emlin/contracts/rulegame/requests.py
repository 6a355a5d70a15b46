"""What a participant may ask, through the gateway or the web page, and the one kind of answer."""

from typing import Annotated, Literal

from pydantic import Field

from emlin.contracts.base import Model
from emlin.contracts.requests import Call, Request
from emlin.contracts.rulegame.events import Bucket, Confidence, GuessText, ParticipantId, PlacedPiece, PlanKey
from emlin.contracts.values import BlobName

Count = Annotated[int, Field(ge=0, le=2**31)]
Choice = Literal["move", "pick", "next", "bonus", "give-up", "guess"]
Ahead = Literal["board", "series", "finish"]


class PlanRequest(Request):
    plan: PlanKey
    participant: ParticipantId | None = None  # By default a program's own id. With others it can play many times.


class Join(PlanRequest):
    is_recorded = True


class Look(PlanRequest):
    pass


class Act(PlanRequest):
    """A request that changes a participant's state. Sending it again records nothing more."""

    is_recorded = True
    episode: Count  # As in the latest view.


class Next(Act):
    pass


class Pick(Act):
    weight = 0.2  # Its event is small, and a learning program makes thousands.
    attempts: Count  # As in the latest view.
    piece: Count


class Move(Pick):
    bucket: Bucket


class ActivateBonus(Act):
    pass


class GiveUp(Act):
    pass


class Guess(Act):
    guess: GuessText
    confidence: Confidence


class ShownPiece(PlacedPiece):
    movable: bool | None  # None in free mode.


class DroppedPiece(PlacedPiece):
    bucket: Bucket


class LatestAttempt(Model):
    piece: int
    bucket: Bucket | None
    code: int


class BonusView(Model):
    is_active: bool
    won: int
    boards: int
    points: int
    threshold: float
    budget_left: float


class StreakView(Model):
    length: int
    factor: int
    promised_factor: int
    double_at: int | None = None
    quadruple_at: int | None = None


class ColorView(Model):
    rgb: str
    tag: str


class Pages(Model):
    consent: BlobName | None = None
    slides: tuple[BlobName, ...] = ()
    debriefing: BlobName | None = None


class View(Model):
    """The code that answers the request, and how things stand after it."""

    code: int
    participant: ParticipantId
    choices: tuple[Choice, ...]
    ahead: Ahead | None
    total: int
    completion_code: str | None
    episode: int
    series: int = 0
    series_count: int
    board: int = 0
    boards: int = 0
    attempts: int = 0
    finish: int = 0
    cost: float = 0
    reward: int = 0
    pick_cost: float | None = None
    pieces: tuple[ShownPiece, ...] = ()
    dropped: tuple[DroppedPiece, ...] = ()
    latest: LatestAttempt | None = None
    bonus: BonusView | None = None
    streak: StreakView | None = None
    display: dict[str, bool | int | str] = Field(default_factory=dict)
    colors: dict[str, ColorView] = Field(default_factory=dict)
    drawings: dict[str, BlobName] = Field(default_factory=dict)
    pages: Pages | None = None


CALLS = {
    "rulegame.join": Call("Join a plan, or come back to it.", Join, View),
    "rulegame.view": Call("See how things stand.", Look, View),
    "rulegame.next": Call("Go on to the next board, or to the completion code.", Next, View),
    "rulegame.move": Call("Offer a piece to a bucket.", Move, View),
    "rulegame.pick": Call("Find out whether a piece is movable.", Pick, View),
    "rulegame.bonus": Call("Activate the bonus.", ActivateBonus, View),
    "rulegame.give-up": Call("End the series.", GiveUp, View),
    "rulegame.guess": Call("Guess at the rule, after an episode.", Guess, View),
}
