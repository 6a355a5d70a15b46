"""The present game, live."""

import uuid

from fastapi import Request, Response

from emlin.contracts.patterns.arenas import ArenaCreated
from emlin.platform.web.limits import BoundedStream
from emlin.platform.web.live import KEEP_ALIVE_SECONDS, STREAM_SECONDS
from emlin.platform.web.pages import page, page_router
from emlin.platform.web.site import Site, TheSite
from emlin_scorer.pages.arenas import Arena, redirect_to_home_arena
from emlin_scorer.pages.games import Games

router = page_router()


@router.get("/")
async def home(request: Request, site: TheSite) -> Response:
    return await redirect_to_home_arena(request, site.log, "/arenas")


@router.get("/arenas/{arena}")
async def present(request: Request, site: TheSite, created: Arena) -> Response:
    return await game_page(request, site, created)


@router.get("/arenas/{arena}/live")
async def live(site: TheSite, created: Arena) -> Response:
    headers = {"Content-Type": "text/event-stream", "X-Accel-Buffering": "no"}
    stream = site.broadcasts[created.arena].stream()
    return BoundedStream(stream, site.viewers, STREAM_SECONDS + 2 * KEEP_ALIVE_SECONDS, headers)


async def game_page(request: Request, site: Site, created: ArenaCreated, status: int = 200, **desk: object) -> Response:
    """`desk` is what the player's panel shows."""
    shown = await site.state(Games).page(created.arena)
    blank = {"pasted": "", "appraisals": (), "error": None, "news": None, "again": None, "key": uuid.uuid4().hex}
    values = {"report": shown.report, "regions": shown.regions, "venue": created.venue, "is_live": True}
    return await page(request, "game.html", status, **values, **blank | desk)
