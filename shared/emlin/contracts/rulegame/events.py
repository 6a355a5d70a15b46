"""A plan's events. All are for operators alone: they hold the rules, the seed and the participants' data."""

import re
from typing import Annotated

from pydantic import AfterValidator, Field

from emlin.contracts.base import Event, Model, Scope
from emlin.contracts.directory import Listing
from emlin.contracts.values import BlobName, Time

PLANS_STREAM = "rulegame-plans"
ROSTER_STREAM = "roster"
ID_LENGTH_MAX = 64
GUESS_LENGTH_MAX = 2000


def plan_scope(plan: str) -> Scope:
    return Scope("rulegame", plan)


def participant_stream(player: str) -> str:
    return f"players/{player}"


def _participant_id(text: str) -> str:
    # A leading hyphen would make it a formula in a spreadsheet, and its files options to a command.
    if not re.fullmatch(rf"\w[\w-]{{0,{ID_LENGTH_MAX - 1}}}", text, re.ASCII):
        raise ValueError(f"an id is 1 to {ID_LENGTH_MAX} of A-Z, a-z, 0-9, _ and -, and does not start with -")
    return text


def _guess(text: str) -> str:
    if not text.strip() or len(text) > GUESS_LENGTH_MAX or "\0" in text:
        raise ValueError(f"a guess is 1 to {GUESS_LENGTH_MAX} characters, with no NUL")
    return text


PlanKey = Annotated[str, Field(pattern=r"^[0-9a-f]{16}$")]  # Random, since a plan's name may give its rule away.
ParticipantId = Annotated[str, AfterValidator(_participant_id)]
GuessText = Annotated[str, AfterValidator(_guess)]
Confidence = Annotated[int, Field(ge=-(10**9), le=10**9)]
Bucket = Annotated[int, Field(ge=0, le=3)]
Coordinate = Annotated[int, Field(ge=1, le=6)]


class PlacedPiece(Model):
    id: int
    shape: str
    color: str
    x: Coordinate
    y: Coordinate


class RuleGamePlanListed(Event, stream=PLANS_STREAM, key="rulegame/{name}"):
    """A plan has been added to the directory, under a name that no other may take."""

    plan: PlanKey
    name: str


PLANS = Listing(PLANS_STREAM, RuleGamePlanListed, lambda listed: plan_scope(listed.plan))


class RuleGamePlanOpened(Event, stream="plan", key="plan"):
    name: str
    files: BlobName  # Every text that play depends on.
    media: dict[str, BlobName]  # What the page shows, by its path in the data root.
    seed: str
    folder: str  # Where defect.csv is looked for.

    @property
    def named_blobs(self) -> tuple[str, ...]:
        return self.files, *self.media.values()


class RuleGameStep(Event):
    """An event of the roster or of a participant."""

    schema_version = 2
    step: int | None = Field(None, exclude=True)  # Its version in its stream, which only schema 1 holds.


class RuleGameRosterEvent(RuleGameStep, stream=ROSTER_STREAM):
    pass


class RuleGameLimitsSet(RuleGameRosterEvent):
    places: Annotated[int, Field(ge=0, le=10**6)]
    attempts: Annotated[int, Field(ge=1, le=10**9)]  # For each person.


class RuleGameDefectsRead(RuleGameRosterEvent):
    defects: dict[str, int]


class RuleGameRegistered(RuleGameRosterEvent):
    player: ParticipantId
    trial_list: str
    proof: str  # The hash of a person's secret, or the player id of a program.
    at: Time


class RuleGameReadmitted(RuleGameRosterEvent):
    """A participant has been given a new secret, and the earlier one has stopped working."""

    player: ParticipantId
    proof: str


class RuleGameCompleted(RuleGameRosterEvent):
    """A player counts as a finisher. This is recorded before the player is shown the completion code."""

    player: ParticipantId


class RuleGamePlay(RuleGameStep, stream=participant_stream("{player}")):
    """What a participant did, and how things stood afterwards."""

    player: ParticipantId
    episode: int  # From 1, through all series.
    finish: int
    total: int


class RuleGameDealt(RuleGamePlay):
    series: int
    pieces: tuple[PlacedPiece, ...]


class RuleGameAttempted(RuleGamePlay):
    piece: int
    bucket: Bucket | None  # None for a pick.
    code: int


class RuleGameBonusActivated(RuleGamePlay):
    pass


class RuleGameGivenUp(RuleGamePlay):
    pass


class RuleGameGuessed(RuleGamePlay):
    guess: GuessText
    confidence: Confidence


class RuleGameFinished(RuleGamePlay):
    completion_code: Annotated[str, Field(pattern=r"^[A-Z0-9-]{1,64}$")]
