"""Serves the JSON API, from which the pages are drawn too. Each docstring is its entry in the description."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field
from starlette.exceptions import HTTPException

from emlin.contracts.base import Model
from emlin.contracts.patterns.arenas import Venue
from emlin.contracts.patterns.rules import Rules
from emlin.patterns.rulebook import Chapter, rulebook
from emlin.platform.web.site import NUMBER_MAX, Number, TheSite
from emlin_scorer import hosting
from emlin_scorer.pages.arenas import Arena
from emlin_scorer.pages.catalogue import searched
from emlin_scorer.pages.game_cache import EntryReport, GameCache
from emlin_scorer.pages.paths import Path, Paths
from emlin_scorer.projections import summaries
from emlin_scorer.projections.catalogue import Found
from emlin_scorer.projections.feed import POSITION_MAX, Said, feed_of, pause_of
from emlin_scorer.projections.public import next_rules, present_game
from emlin_scorer.projections.report import Report
from emlin_scorer.projections.search import Search

Place = Annotated[int | None, Query(ge=1, le=NUMBER_MAX)]
Position = Annotated[int | None, Query(ge=1, le=POSITION_MAX)]


class Failure(Model):
    error: str


class ArenaState(Model):
    arena: str
    venue: Venue
    game: int | None
    paused: str | None  # The reason.


class Rulebook(Model):
    rules: Rules
    next_rules: Rules
    chapters: list[Chapter]


class PagedSearch(Search):
    limit: int = Field(100, ge=1, le=1000, description="how many puzzles, at most 1000")
    after: str | None = Field(None, description="the `next` of the page before")


router = APIRouter(
    prefix="/api",
    generate_unique_id_function=lambda route: route.name,
    responses={
        "4XX": {"model": Failure, "description": "A parameter is wrong, or there is no such thing"},
        503: {"model": Failure, "description": "A limit is reached, or Postgres is away; see Retry-After"},
    },
)


@router.get("/arenas")
async def arenas(site: TheSite) -> list[ArenaState]:
    """Every arena, with the number of its present game."""
    return [
        ArenaState(
            arena=name,
            venue=created.venue,
            game=await present_game(site.log, name),
            paused=await pause_of(site.log, name),
        )
        for name, created in (await hosting.arenas(site.log)).items()
    ]


@router.get("/arenas/{arena}/game")
async def present(site: TheSite, created: Arena) -> Report:
    """The present game: its deal, board, standings with their arithmetic, entries, and scores over time."""
    return await site.state(GameCache).report(created.arena)


@router.get("/arenas/{arena}/games")
async def games(site: TheSite, created: Arena, before: Place = None) -> summaries.Games:
    """Games that have opened, the latest first. Give `next` as `before` for older ones."""
    return await summaries.games_before(site.log, created.arena, before)


@router.get("/arenas/{arena}/games/{number}")
async def game(site: TheSite, created: Arena, number: Number, at: Place = None) -> Report:
    """Any game that was played here; with `at`, as it stood at that entry."""
    return await site.state(GameCache).report(created.arena, number, at)


@router.get("/arenas/{arena}/games/{number}/feed")
async def feed(site: TheSite, created: Arena, number: Number, before: Position = None) -> list[Said]:
    """What was posted during a game, the latest first. Give the last `position` as `before` for older posts."""
    if not (history := await site.state(GameCache).history(created.arena, number)):
        raise HTTPException(404, f"there is no feed for game {number} in {created.arena}")
    return await feed_of(site.log, history, before)


@router.get("/arenas/{arena}/games/{number}/entries/{ordinal}")
async def entry(site: TheSite, created: Arena, number: Number, ordinal: Number) -> EntryReport:
    """One entry, with its points and the events behind it."""
    return await site.state(GameCache).entry(created.arena, number, ordinal)


@router.get("/arenas/{arena}/games/{number}/entries/{ordinal}/path")
async def path(site: TheSite, created: Arena, number: Number, ordinal: Number) -> Path:
    """An entry's solving path. While its `state` is `pending`, ask again."""
    found = await site.state(GameCache).entry(created.arena, number, ordinal)
    return await site.state(Paths).of(found.entry.grid, found.victim_order)


@router.get("/arenas/{arena}/players")
async def players(site: TheSite, created: Arena) -> list[summaries.Career]:
    """Players' totals over all final games, by wins and then points."""
    return await summaries.careers(site.log, created.arena)


@router.get("/arenas/{arena}/players/{player:path}")
async def player(site: TheSite, created: Arena, player: str, before: Place = None) -> summaries.Player:
    """One player's totals, and results from the latest game back."""
    if not (found := await summaries.player_record(site.log, created.arena, player, before)):
        raise HTTPException(404, f"{player[:64]!r} has not finished a game in {created.arena}")
    return found


@router.get("/arenas/{arena}/rules")
async def rules(site: TheSite, created: Arena) -> Rulebook:
    """The present game's settings, also in words, and those of the next game."""
    history, coming = await site.state(GameCache).history(created.arena), await next_rules(site.log, created.arena)
    in_force = history.game.rules if history else coming
    return Rulebook(rules=in_force, next_rules=coming, chapters=rulebook(in_force, created.venue))


@router.get("/catalogue")
async def catalogue(site: TheSite, search: Annotated[PagedSearch, Query()]) -> Found:
    """Search the catalogue. For every match, ask /catalogue.txt, .csv or .jsonl, without `limit` and `after`."""
    return await searched(site, search, search.limit, search.after)
