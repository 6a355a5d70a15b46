"""Reads past games, and players' records over all of them, from the tables."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, ConfigDict

from emlin.contracts.base import Model
from emlin.contracts.patterns.game import Phase
from emlin.contracts.sudoku.values import RatingValue
from emlin.contracts.values import Time
from emlin.eventlog.store import EventLog
from emlin_scorer.projections.rows import unpacked

PAGE = 30
CAREERS_MAX = 1000

Stored = Annotated[RatingValue, BeforeValidator(lambda value: unpacked(value) if isinstance(value, int) else value)]


class Row(Model):
    model_config = ConfigDict(extra="ignore")


class GameSummary(Row):
    game: int
    phase: Phase | Literal["listed"]
    opened_at: Time | None
    deal: str
    dealer: str
    entries: int
    puzzles: int
    hardest: Stored
    winners: list[str]
    top_score: int | None


class Record(Row):
    player: str
    name: str
    score: int
    entries: int
    standing: int
    diamonds: int
    hardest: Stored | None


class Result(Record):
    game: int
    place: int
    won: bool
    dealt: bool


class Career(Record):
    games: int
    wins: int
    deals: int
    best: int


class Games(Model):
    games: list[GameSummary]
    next: int | None  # Give it as `before` for the next page.


class Player(Model):
    career: Career
    results: list[Result]
    next: int | None


async def games_before(log: EventLog, arena: str, before: int | None) -> Games:
    """List the games that have opened, the latest first."""
    rows, following = await _page(log, "games WHERE arena = $2", before, arena)
    return Games(games=list(map(GameSummary.model_validate, rows)), next=following)


async def careers(log: EventLog, arena: str) -> list[Career]:
    query = "SELECT * FROM careers WHERE arena = $1 ORDER BY wins DESC, score DESC, player LIMIT $2"
    return [Career.model_validate(dict(row)) for row in await log.database.fetch(query, arena, CAREERS_MAX)]


async def player_record(log: EventLog, arena: str, player: str, before: int | None) -> Player | None:
    career = await log.database.fetchrow("SELECT * FROM careers WHERE arena = $1 AND player = $2", arena, player)
    if not career:
        return None
    rows, following = await _page(log, "results WHERE arena = $2 AND player = $3", before, arena, player)
    results = list(map(Result.model_validate, rows))
    return Player(career=Career.model_validate(dict(career)), results=results, next=following)


async def _page(
    log: EventLog, source: str, before: int | None, *values: object
) -> tuple[list[dict[str, object]], int | None]:
    query = f"SELECT * FROM {source} AND game < $1 ORDER BY game DESC LIMIT {PAGE + 1}"
    rows = await log.database.fetch(query, before or 2**31 - 1, *values)
    return [dict(row) for row in rows[:PAGE]], rows[PAGE - 1]["game"] if rows[PAGE:] else None
