"""The pages of tournaments and their games, and the same in the JSON API."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response
from starlette.exceptions import HTTPException

from emlin.contracts.quadrature.events import TOURNAMENTS
from emlin.eventlog.directory import listed_in
from emlin.platform.web.pages import page, page_router
from emlin.platform.web.site import TheSite
from emlin.quadrature.penalties import explain
from emlin.quadrature.positions import rows_of
from emlin.quadrature.replays import Replay
from emlin.quadrature.report import Report, cross_table, games_csv, standings_csv
from emlin.quadrature.rules import COLOURS, Move
from emlin_tournament_runner.pages.loading import TheGame, TheTournament
from emlin_tournament_runner.tournaments import is_finished

LISTED_MAX = 100
GAMES_ON_A_PAGE = 100
CROSS_TABLE_BOTS_MAX = 32

router, api = page_router(), APIRouter(prefix="/api/quadrature")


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
