"""Players' records over all games."""

from fastapi import Request, Response
from starlette.exceptions import HTTPException

from emlin.eventlog.store import EventLog
from emlin.platform.web.pages import page, page_router
from emlin.platform.web.site import TheSite
from emlin_scorer.pages.arenas import Arena
from emlin_scorer.pages.past import Place
from emlin_scorer.projections.history import Player, careers, player_record

router = page_router()


@router.get("/arenas/{arena}/players")
async def players(request: Request, site: TheSite, created: Arena) -> Response:
    return await page(request, "players.html", careers=await careers(site.log, created.arena))


@router.get("/arenas/{arena}/players/{player:path}")
async def one(request: Request, site: TheSite, created: Arena, player: str, before: Place = None) -> Response:
    return await page(request, "player.html", found=await record_of(site.log, created.arena, player, before))


async def record_of(log: EventLog, arena: str, player: str, before: int | None) -> Player:
    if not (found := await player_record(log, arena, player, before)):
        raise HTTPException(404, f"{player[:64]!r} has not finished a game in {arena}")
    return found
