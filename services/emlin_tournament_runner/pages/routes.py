"""The pages of tournaments and their games, and the same in the JSON API."""

import asyncio
from dataclasses import dataclass, field
from typing import Annotated, Literal, NamedTuple

from cachetools import LRUCache
from fastapi import APIRouter, Depends, Query, Request, Response
from starlette.exceptions import HTTPException

from emlin.contracts.quadrature.events import TOURNAMENTS
from emlin.eventlog.directory import listed_in
from emlin.eventlog.view import View
from emlin.platform.web.pages import page, page_router
from emlin.platform.web.site import Site, TheSite
from emlin.quadrature.penalties import explain
from emlin.quadrature.positions import rows_of
from emlin.quadrature.replays import Replay
from emlin.quadrature.report import Report, cross_table, games_csv, report_of, standings_csv
from emlin.quadrature.rules import COLOURS, Move
from emlin.quadrature.tournament import Tournament
from emlin_tournament_runner.tournaments import is_finished, replay_of, tournament_view

CACHED_MAX = 8
LISTED_MAX = 100
GAMES_ON_A_PAGE = 100
CROSS_TABLE_BOTS_MAX = 32

router, api = page_router(), APIRouter(prefix="/api/quadrature")


class LoadedTournament(NamedTuple):
    state: Tournament
    report: Report


@dataclass
class _CacheEntry:
    view: View[Tournament]
    loaded: LoadedTournament | None = None
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)


def _cache(_: Site) -> LRUCache[str, _CacheEntry]:
    return LRUCache(CACHED_MAX)


async def _tournament(site: TheSite, name: str) -> LoadedTournament:
    """Load the tournament that a request names. Each report is computed once, however many visitors read it."""
    cache = site.state(_cache)
    if name not in cache and name not in await listed_in(site.log, TOURNAMENTS):
        raise HTTPException(404, f"there is no tournament {name[:40]!r}")
    entry = cache.setdefault(name, _CacheEntry(tournament_view(site.log, name)))
    async with entry.lock:
        if not (state := await entry.view.current()).begun:
            raise HTTPException(404, f"{name} is waiting for a tournament runner to begin it")
        if not entry.loaded or entry.loaded.state is not state:
            entry.loaded = LoadedTournament(state, await site.worker(lambda: report_of(name, state)))
        return entry.loaded


TheTournament = Annotated[LoadedTournament, Depends(_tournament)]


async def _game(site: TheSite, loaded: TheTournament, game: str) -> Replay:
    if not (fixture := loaded.state.fixture(game)):
        raise HTTPException(404, f"{loaded.report.tournament} has no game {game[:40]!r}")
    return await replay_of(site.log, loaded.report.tournament, loaded.state, fixture)


TheGame = Annotated[Replay, Depends(_game)]


@router.get("/quadrature")
async def tournaments(request: Request, site: TheSite) -> Response:
    names = list(reversed(await listed_in(site.log, TOURNAMENTS)))[:LISTED_MAX]
    return await page(request, "quadrature/list.html", over={name: await is_finished(site.log, name) for name in names})


@router.get("/quadrature/{name}")
async def tournament(request: Request, loaded: TheTournament, skip: Annotated[int, Query(ge=0)] = 0) -> Response:
    report = loaded.report
    tables = {} if report.duel else {number: cross_table(report, number) for number in range(1, report.rounds + 1)}
    return await page(
        request,
        "quadrature/tournament.html",
        report=report,
        tables={number: table for number, table in tables.items() if 0 < len(table) <= CROSS_TABLE_BOTS_MAX},
        games=report.games[::-1][skip : skip + GAMES_ON_A_PAGE],
        skip=skip,
        step=GAMES_ON_A_PAGE,
    )


@router.get("/quadrature/{name}/{table}.csv")
async def download(site: TheSite, loaded: TheTournament, table: Literal["standings", "games"]) -> Response:
    text = await site.worker(lambda: (standings_csv if table == "standings" else games_csv)(loaded.report))
    disposition = f'attachment; filename="{loaded.report.tournament}-{table}.csv"'
    return Response(text, media_type="text/csv", headers={"Content-Disposition": disposition})


@router.get("/quadrature/{name}/games/{game}")
async def game(
    request: Request, site: TheSite, replay: TheGame, ply: Annotated[int | None, Query(ge=0)] = None
) -> Response:
    if ply is not None and ply > len(replay.plies):
        raise HTTPException(404, f"the game has {len(replay.plies)} plies")
    return await page(
        request,
        "quadrature/game.html",
        replay=replay,
        frames=await site.worker(lambda: _frames(replay)),
        at=len(replay.plies) if ply is None else ply,
        result=replay.outcome and explain(replay.outcome, replay.fixture.names),
    )


@api.get("")
async def quadrature_tournaments(site: TheSite) -> list[str]:
    """The names of the Quadrature tournaments, newest first."""
    return list(reversed(await listed_in(site.log, TOURNAMENTS)))


@api.get("/{name}")
async def quadrature_tournament(loaded: TheTournament) -> Report:
    """A tournament's standings, matches and games, as they are now."""
    return loaded.report


@api.get("/{name}/games/{game}")
async def quadrature_game(replay: TheGame) -> Replay:
    """A game's replay, which `emlin quadrature replay` reads."""
    return replay


def _frames(replay: Replay) -> list[dict[str, object]]:
    """Describe each position for the viewer: a CSS class for each point, row by row, and the caption."""
    frames: list[dict[str, object]] = []
    before = ""
    for game, ply in zip(replay.positions(), (None, *replay.plies), strict=True):
        points = "".join(rows_of(game.board))
        classes = [{"W": "white", "B": "black", ".": ""}[point] for point in points]
        for at in (at for at, (old, new) in enumerate(zip(before, points, strict=False)) if old != new):
            classes[at] += " left" if points[at] == "." else " moved" if before[at] == "." else " taken"
        caption = "The opening"
        if ply:
            took = "set by the seed" if ply.microseconds is None else f"{ply.microseconds / 1000:.1f} ms"
            step = "skips" if ply.move is None else "{},{} to {},{}".format(*sum(Move.parse(ply.move), ()))
            caption = f"{len(frames)}. {COLOURS[3 - game.mover]} {step} ({took})"
        men = [points.count("W"), points.count("B")]
        frames.append({"points": classes, "caption": caption, "men": men, "markers": game.marker})
        before = points
    return frames
