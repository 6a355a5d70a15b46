"""The rater's jobs: their tasks and their results."""

from typing import Literal

from emlin.contracts.jobs import JobPayload
from emlin.contracts.patterns.puzzles import DealFacts
from emlin.contracts.sudoku.values import Grid, RatingValue


class RatePuzzle(JobPayload):
    kind: Literal["rate-puzzle"] = "rate-puzzle"
    grid: Grid
    claim: RatingValue | None = None
    dispute_orders: int = 0


class ComposeDeal(JobPayload):
    kind: Literal["compose-deal"] = "compose-deal"
    clues: tuple[int, int]
    symmetry: tuple[int, int]


class RateChunk(JobPayload):
    """Part of a file. The version is here so that no rater answers for another."""

    kind: Literal["rate-chunk"] = "rate-chunk"
    cells: str  # 81 for each puzzle, end to end.
    mode: Literal["any", "pearl", "diamond"]
    at_least: RatingValue
    at_most: RatingValue
    rater_version: str


class ChunkRated(JobPayload):
    kind: Literal["chunk-rated"] = "chunk-rated"
    results: tuple[str, ...]  # Each different result once: its rating, 1 if it depends on victim order, its status.
    picks: tuple[int, ...]  # For each puzzle, which of those it has.
    microseconds: tuple[int, ...]


class SearchPattern(JobPayload):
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


class PatternSearched(JobPayload):
    kind: Literal["pattern-searched"] = "pattern-searched"
    finds: tuple[tuple[Grid, RatingValue], ...]
    leads: tuple[tuple[int, float, Grid], ...]  # Puzzles to go on from, each after its niche and its promise.
    puzzles: int  # How many it met.


class PuzzleRated(JobPayload):
    kind: Literal["puzzle-rated"] = "puzzle-rated"
    grid: Grid
    claim: RatingValue | None = None
    rating: RatingValue
    victim_order: int
    order_dependent: bool
    rater_version: str
    facts: DealFacts


class NothingFound(JobPayload):
    kind: Literal["nothing-found"] = "nothing-found"
