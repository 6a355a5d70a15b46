"""Lets a plug-in declare its pages, and renders a page within the site's frame."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any, NamedTuple

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse

from emlin.eventlog.clock import log_time
from emlin.platform.web.site import Site, site_of, visitor
from emlin.platform.web.templating import TEMPLATES, fill_address


class Section(NamedTuple):
    """Adds routes to the site and, if it has a label, an entry to the navigation. Sections may share a router."""

    router: APIRouter
    label: str | None = None
    address: str = ""  # Where the entry leads. A "{name}" in it is filled from `Pages.parameters`.
    for_hosts: bool = False  # Only hosts see the entry.
    position: int = 100  # Entries are sorted by this. The API's is 200.


class Pages(NamedTuple):
    """Declares what a plug-in adds to the site."""

    package: str  # The `templates` and `static` folders beside this module or in this package join the site's.
    sections: Sequence[Section]
    filters: Mapping[str, Callable[..., Any]] = {}  # For any template.
    background: Callable[[Site], Awaitable[object]] | None = None  # It runs with the site, and again if it ends.
    # Finds values that every page of the site is given. An entry whose address needs one that is None is hidden.
    parameters: Callable[[Request], Awaitable[Mapping[str, object]]] | None = None
    menu: str = ""  # A template that every page includes beside the sign-in button.


def page_router() -> APIRouter:
    return APIRouter(include_in_schema=False, default_response_class=HTMLResponse)


def navigation(request: Request) -> list[Section]:
    """Return the sections that have an entry in the navigation, in its order."""
    sections = (section for pages in request.app.state.pages for section in pages.sections if section.label)
    return sorted(sections, key=lambda section: section.position)


async def page(request: Request, template: str, status: int = 200, **values: object) -> HTMLResponse:
    """Render a template that extends base.html, off the event loop."""
    site = await site_of(request)
    hosted: list[Pages] = request.app.state.pages
    parameters: dict[str, object] = {}
    for pages in hosted:
        parameters |= await pages.parameters(request) if pages.parameters else {}
    player, host = await visitor(request, "player"), await visitor(request, "host")
    links = {
        section.label: address
        for section in navigation(request)
        if (host or not section.for_hosts) and "{" not in (address := fill_address(section.address, parameters))
    }
    frame = {
        "request": request,
        "now": await log_time(site.log),
        "player": player,
        "host": host,
        "links": links,
        "here": max(filter(request.url.path.startswith, links.values()), key=len, default=None),
        "menus": [pages.menu for pages in hosted if pages.menu],
        "parameters": parameters,
    }
    html = await site.worker(lambda: TEMPLATES.get_template(template).render(parameters | frame | values))
    return HTMLResponse(html, status, {"Cache-Control": "no-store"} if player or host else None)
