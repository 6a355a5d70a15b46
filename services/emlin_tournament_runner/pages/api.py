"""Quadrature in the JSON API."""

from fastapi import APIRouter

from emlin.platform.web.site import TheSite
from emlin.quadrature.replays import Replay
from emlin.quadrature.report import Report
from emlin_tournament_runner.pages.shelf import TheGame, TheTournament
from emlin_tournament_runner.tournaments import listed

router = APIRouter(prefix="/api/quadrature")


@router.get("")
async def quadrature_tournaments(site: TheSite) -> list[str]:
    """The names of the Quadrature tournaments, newest first."""
    return list(reversed(await listed(site.log)))


@router.get("/{name}")
async def quadrature_tournament(shown: TheTournament) -> Report:
    """A tournament's standings, matches and games, as they are now."""
    return shown.report


@router.get("/{name}/games/{game}")
async def quadrature_game(replay: TheGame) -> Replay:
    """A game's replay, which `emlin quadrature replay` reads."""
    return replay
