"""Any game as it stood at any entry, and each entry on its own."""

from typing import Annotated

from fastapi import Query, Request, Response

from emlin.platform.web.limits import Busy
from emlin.platform.web.pages import page, page_router
from emlin.platform.web.site import NUMBER_MAX, Number, TheSite
from emlin_scorer.pages.arenas import Arena
from emlin_scorer.pages.games import Games
from emlin_scorer.pages.paths import Path, Paths
from emlin_scorer.projections.history import games_before

Place = Annotated[int | None, Query(ge=1, le=NUMBER_MAX)]

router = page_router()


@router.get("/arenas/{arena}/games")
async def games(request: Request, site: TheSite, created: Arena, before: Place = None) -> Response:
    return await page(request, "games.html", found=await games_before(site.log, created.arena, before))


@router.get("/arenas/{arena}/games/{number}")
async def game(request: Request, site: TheSite, created: Arena, number: Number, at: Place = None) -> Response:
    shown = await site.state(Games).page(created.arena, number, at)
    return await page(request, "game.html", report=shown.report, regions=shown.regions, is_live=False)


@router.get("/arenas/{arena}/games/{number}/entries/{ordinal}")
async def entry(request: Request, site: TheSite, created: Arena, number: Number, ordinal: Number) -> Response:
    found = await site.state(Games).entry(created.arena, number, ordinal)
    try:
        path = await site.state(Paths).of(found.entry.grid, found.victim_order)
    except Busy:
        path = Path(state="pending")
    return await page(request, "entry.html", found=found, path=path)
