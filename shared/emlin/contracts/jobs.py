"""Long work. A job is a stream: a request, then one answer, and perhaps a request again."""

from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field, TypeAdapter, model_validator

from emlin.contracts import loong, quadrature
from emlin.contracts.base import Event, Model
from emlin.contracts.groups import CheckGroups, GroupsChecked, GroupsUnreadable
from emlin.contracts.puzzles import DealFacts
from emlin.contracts.values import BlobName, Grid, RatingValue

Lane = Literal["live", "private", "batch"]


class RatePuzzle(Model):
    kind: Literal["rate-puzzle"] = "rate-puzzle"
    grid: Grid
    claim: RatingValue | None = None
    dispute_orders: int = 0


class ComposeDeal(Model):
    kind: Literal["compose-deal"] = "compose-deal"
    clues: tuple[int, int]
    symmetry: tuple[int, int]


class RateChunk(Model):
    """Part of a file. The version is here so that no rater answers for another."""

    kind: Literal["rate-chunk"] = "rate-chunk"
    cells: str  # 81 for each puzzle, end to end.
    mode: Literal["any", "pearl", "diamond"]
    at_least: RatingValue
    at_most: RatingValue
    rater_version: str


class ChunkRated(Model):
    kind: Literal["chunk-rated"] = "chunk-rated"
    results: tuple[str, ...]  # Each different result once: its rating, 1 if it depends on victim order, its status.
    picks: tuple[int, ...]  # For each puzzle, which of those it has.
    microseconds: tuple[int, ...]


class SearchPattern(Model):
    """A few seconds of a search, toward one ER."""

    kind: Literal["search-pattern"] = "search-pattern"
    pattern: Grid
    starts: tuple[Grid, ...]
    aim: int
    other_aims: tuple[int, ...] = ()  # If every find is kept, those of these ERs would otherwise go to waste.
    only_aim: bool  # Whether puzzles far above it may go unrated.
    mode: Literal["any", "pearl", "diamond"]
    keep: Literal["best", "all"]
    seed: int
    work: int
    rater_version: str


class PatternSearched(Model):
    kind: Literal["pattern-searched"] = "pattern-searched"
    finds: tuple[tuple[Grid, RatingValue], ...]
    leads: tuple[tuple[int, float, Grid], ...]  # Puzzles to go on from, each after its niche and its promise.
    puzzles: int  # How many it met.


class PuzzleRated(Model):
    kind: Literal["puzzle-rated"] = "puzzle-rated"
    grid: Grid
    claim: RatingValue | None = None
    rating: RatingValue
    victim_order: int
    order_dependent: bool
    rater_version: str
    facts: DealFacts


class NothingFound(Model):
    kind: Literal["nothing-found"] = "nothing-found"


class BulkBlob(Model):
    """Stands in for a bulk job's task or result. The blob may expire, so it is not among an event's `named_blobs`."""

    kind: Literal["bulk-blob"] = "bulk-blob"
    name: BlobName


Task = Annotated[
    RatePuzzle | ComposeDeal | RateChunk | SearchPattern | CheckGroups | BulkBlob | loong.Task | quadrature.Task,
    Field(discriminator="kind"),
]
Result = Annotated[
    PuzzleRated
    | NothingFound
    | ChunkRated
    | PatternSearched
    | GroupsChecked
    | GroupsUnreadable
    | BulkBlob
    | loong.Result
    | quadrature.Result,
    Field(discriminator="kind"),
]
TASK_ADAPTER = TypeAdapter[Task](Task, config=ConfigDict(defer_build=True))
RESULT_ADAPTER = TypeAdapter[Result](Result, config=ConfigDict(defer_build=True))


def job_stream(job: str) -> str:
    return f"job/{job}"


class JobEvent(Event):
    job: str

    @property
    def stream(self) -> str:
        return job_stream(self.job)


class JobRequested(JobEvent):
    service: str = "rater"
    lane: Lane
    owner: str  # Owners take turns within a lane.
    task: Task
    round: int = 1  # Asking again in the same round changes nothing.

    @property
    def key(self) -> str:
        return f"{self.stream}/{self.round}/request"

    @property
    def named_blobs(self) -> tuple[str, ...]:
        return self.task.named_blobs


class JobAnswered(JobEvent):
    round: int = 1

    @property
    def key(self) -> str:
        return f"{self.stream}/{self.round}/answer"


class JobDone(JobAnswered):
    result: Result

    @property
    def named_blobs(self) -> tuple[str, ...]:
        return self.result.named_blobs


class JobParked(JobAnswered):
    error: str
    workers_died: bool = False  # Its workers stopped without a word. Otherwise the job failed with the error.

    @model_validator(mode="before")
    @classmethod
    def _upgrade(cls, fields: Any) -> Any:
        """Fills in `workers_died` for an event stored before that field existed, when only the error's text told."""
        if isinstance(fields, dict) and fields.get("error") == "5 workers died on it":
            return {"workers_died": True} | fields
        return fields


class JobCancelled(JobAnswered):
    pass
