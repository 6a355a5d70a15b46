"""The site's own pages: signing in and out, the index of the HTTP API, and the description of the bus protocol."""

import re
from functools import cache

from fastapi import Request, Response
from fastapi.responses import JSONResponse, RedirectResponse

from emlin.errors import BadInput
from emlin.platform import asyncapi
from emlin.platform.web.pages import Pages, Section, navigation, page, page_router
from emlin.platform.web.sign_ins import LIFETIMES, Role, sign_in, sign_out
from emlin.platform.web.site import Text, TheSite, cookie_name, require_sign_in

_OWN_PATH = re.compile(r"(/[a-z0-9_-]+)+")

_bus_protocol = cache(asyncapi.document)

router = page_router()


@router.get("/sign-in")
async def sign_in_form(request: Request, next: str = "") -> Response:
    return await page(request, "sign_in.html", error=None, need=None, next=next)


@router.post("/sign-in")
async def submit_credential(request: Request, site: TheSite, credential: Text = "", next: Text = "") -> Response:
    try:
        visitor = await sign_in(site.log, credential, site.worker)
    except BadInput as error:
        return await page(request, "sign_in.html", 400, error=str(error), need=None, next=next)
    onward = next if _OWN_PATH.fullmatch(next) else "/"
    for_hosts = tuple(section.address for section in navigation(request) if section.for_hosts)
    if visitor.role == "host" and for_hosts and not onward.startswith(for_hosts):
        onward = for_hosts[-1]
    response = RedirectResponse(onward, 303)
    response.set_cookie(
        cookie_name(visitor.role),
        visitor.token,
        max_age=int(LIFETIMES[visitor.role].total_seconds()),
        httponly=True,
        samesite="lax",
        secure=(site.context.settings.web_url or str(request.url)).startswith("https:"),
    )
    return response


@router.post("/sign-out/{role}")
async def submit_sign_out(request: Request, site: TheSite, role: Role) -> Response:
    await sign_out(site.log, await require_sign_in(request, role))
    response = RedirectResponse("/", 303)
    response.delete_cookie(cookie_name(role))
    return response


@router.get("/api")
async def api_index(request: Request) -> Response:
    return await page(request, "api.html", description=request.app.openapi())


@router.get("/api/asyncapi.json", response_class=JSONResponse)
async def bus_protocol(site: TheSite) -> asyncapi.Document:
    return await site.worker(_bus_protocol)


PAGES = Pages(__name__, [Section(router, "API", "/api", position=200)])
