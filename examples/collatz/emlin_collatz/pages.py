"""The page of the best scores. This runs in the web service."""

from fastapi import Request, Response

from emlin.contracts.base import PUBLIC
from emlin.eventlog.view import View
from emlin.platform.web.pages import Pages, Section, page, page_router
from emlin.platform.web.site import Site, TheSite
from emlin_collatz.contracts import SCOPE
from emlin_collatz.rules import SCORING, Leaders

router = page_router()


def leaders_view(site: Site) -> View[Leaders]:
    return View(site.log, SCOPE, SCORING, [PUBLIC])


@router.get("/collatz")
async def leaders(request: Request, site: TheSite) -> Response:
    return await page(request, "collatz/leaders.html", leaders=await site.state(leaders_view).current())


PAGES = Pages(__name__, [Section(router, "Collatz", "/collatz")])
