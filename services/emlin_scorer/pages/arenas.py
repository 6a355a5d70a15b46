"""Finds the arena that a request is about."""

from typing import Annotated

from fastapi import Depends, Request, Response
from fastapi.responses import RedirectResponse
from starlette.exceptions import HTTPException

from emlin.contracts.patterns.arenas import DEFAULT_ARENA, ArenaCreated
from emlin.eventlog.store import EventLog
from emlin.platform.web.pages import page
from emlin.platform.web.site import TheSite, site_of
from emlin_scorer import hosting
from emlin_scorer.projections.public import present_game


async def arena_parameters(request: Request) -> dict[str, object]:
    """Find every arena, for the menu, and the one to which the navigation leads."""
    log = (await site_of(request)).log
    arenas = list(await hosting.arenas(log))
    named = request.path_params.get("arena") or request.query_params.get("arena")
    return {"arenas": arenas, "arena": named if named in arenas else await _home_arena(log, arenas)}


async def redirect_to_home_arena(request: Request, log: EventLog, prefix: str) -> Response:
    if arena := await _home_arena(log, list(await hosting.arenas(log))):
        return RedirectResponse(f"{prefix}/{arena}")
    return await page(request, "patterns/welcome.html")


async def _home_arena(log: EventLog, arenas: list[str]) -> str | None:
    """Choose the default arena, unless play has begun only in others."""
    ranked = sorted(arenas, key=lambda arena: arena != DEFAULT_ARENA)
    for arena in ranked if ranked[1:] else ():
        if await present_game(log, arena):
            return arena
    return next(iter(ranked), None)


async def _arena(site: TheSite, arena: str) -> ArenaCreated:
    if arena not in (known := await hosting.arenas(site.log)):
        raise HTTPException(404, f"there is no arena {arena[:40]!r}; these exist: {', '.join(known) or 'none'}")
    return known[arena]


Arena = Annotated[ArenaCreated, Depends(_arena)]
