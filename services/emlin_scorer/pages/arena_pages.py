"""Serves an arena's public pages: the present game, past games and their entries, players and rules."""

import uuid

from fastapi import Request, Response
from fastapi.responses import PlainTextResponse

from emlin.contracts.patterns.arenas import ArenaCreated
from emlin.patterns.rulebook import as_bbcode
from emlin.platform.web.limits import BoundedStream, Busy
from emlin.platform.web.live import KEEP_ALIVE_SECONDS, STREAM_SECONDS
from emlin.platform.web.pages import page, page_router
from emlin.platform.web.site import Number, Site, TheSite
from emlin_scorer.pages import api
from emlin_scorer.pages.arenas import Arena, redirect_to_home_arena
from emlin_scorer.pages.game_cache import GameCache
from emlin_scorer.pages.paths import Path, Paths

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


@router.get("/arenas/{arena}/games")
async def games(request: Request, site: TheSite, created: Arena, before: api.Place = None) -> Response:
    return await page(request, "patterns/games.html", found=await api.games(site, created, before))


@router.get("/arenas/{arena}/games/{number}")
async def game(request: Request, site: TheSite, created: Arena, number: Number, at: api.Place = None) -> Response:
    report, regions = await site.state(GameCache).page(created.arena, number, at)
    return await page(request, "patterns/game.html", report=report, regions=regions, is_live=False)


@router.get("/arenas/{arena}/games/{number}/entries/{ordinal}")
async def entry(request: Request, site: TheSite, created: Arena, number: Number, ordinal: Number) -> Response:
    found = await api.entry(site, created, number, ordinal)
    try:
        path = await site.state(Paths).of(found.entry.grid, found.victim_order)
    except Busy:
        path = Path(state="pending")
    return await page(request, "patterns/entry.html", found=found, path=path)


@router.get("/arenas/{arena}/players")
async def players(request: Request, site: TheSite, created: Arena) -> Response:
    return await page(request, "patterns/players.html", careers=await api.players(site, created))


@router.get("/arenas/{arena}/players/{player:path}")
async def player(request: Request, site: TheSite, created: Arena, player: str, before: api.Place = None) -> Response:
    return await page(request, "patterns/player.html", found=await api.player(site, created, player, before))


@router.get("/arenas/{arena}/rules")
async def rules(request: Request, site: TheSite, created: Arena) -> Response:
    book = await api.rules(site, created)
    settings, coming = book.rules.model_dump(mode="json"), book.next_rules.model_dump(mode="json")
    changes = {name: value for name, value in coming.items() if value != settings[name]}
    return await page(request, "patterns/rules.html", **dict(book), settings=settings, changes=changes)


@router.get("/arenas/{arena}/rules.bbcode")
async def bbcode(site: TheSite, created: Arena) -> Response:
    return PlainTextResponse(as_bbcode((await api.rules(site, created)).rules, created.venue))


async def game_page(request: Request, site: Site, arena: ArenaCreated, status: int = 200, **panel: object) -> Response:
    """Render the present game, with these values in the player's panel."""
    report, regions = await site.state(GameCache).page(arena.arena)
    blank = {"pasted": "", "previews": (), "error": None, "news": None, "again": None, "key": uuid.uuid4().hex}
    values = {"report": report, "regions": regions, "venue": arena.venue, "is_live": True}
    return await page(request, "patterns/game.html", status, **values, **blank | panel)
