"""A page: a template within the site's frame."""

from typing import NamedTuple

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse

from emlin.contracts.patterns.arenas import DEFAULT_ARENA
from emlin.eventlog.clock import log_time
from emlin.platform.web.site import Site, site_of, visitor
from emlin.platform.web.templating import TEMPLATES
from emlin_scorer import hosting
from emlin_scorer.projections.public import present_game


class Section(NamedTuple):
    router: APIRouter
    label: str | None = None  # If set, the section is in the navigation.
    address: str = ""  # Where its entry leads. "{arena}" stands for the arena being looked at.
    for_hosts: bool = False


class Pages(NamedTuple):
    """What a plug-in adds to the site."""

    package: str  # Its `templates` and `static` folders join those of the site.
    sections: list[Section]


def page_router() -> APIRouter:
    return APIRouter(include_in_schema=False, default_response_class=HTMLResponse)


async def home_arena(site: Site, arenas: list[str]) -> str | None:
    """The default arena, unless play has begun only in others."""
    ranked = sorted(arenas, key=lambda arena: arena != DEFAULT_ARENA)
    for arena in ranked if ranked[1:] else ():
        if await present_game(site.log, arena):
            return arena
    return next(iter(ranked), None)


async def page(request: Request, template: str, status: int = 200, **values: object) -> HTMLResponse:
    site = await site_of(request)
    arenas = list(await hosting.arenas(site.log))
    named = request.path_params.get("arena") or request.query_params.get("arena")
    arena = named if named in arenas else await home_arena(site, arenas)
    player, host = await visitor(request, "player"), await visitor(request, "host")
    sections: list[Section] = request.app.state.sections
    links = {
        section.label: section.address.format(arena=arena)
        for section in sections
        if section.label and (host or not section.for_hosts) and (arena or "{arena}" not in section.address)
    }
    within = [address for address in links.values() if request.url.path.startswith(address)]
    frame = {
        "request": request,
        "now": await log_time(site.log),
        "arenas": arenas,
        "arena": arena,
        "player": player,
        "host": host,
        "links": links,
        "here": max(within, key=len, default=None),
    }
    html = await site.worker(lambda: TEMPLATES.get_template(template).render(frame | values))
    return HTMLResponse(html, status, {"Cache-Control": "no-store"} if player or host else None)
