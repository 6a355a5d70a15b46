"""Signing in and out."""

import re

from fastapi import Request, Response
from fastapi.responses import RedirectResponse

from emlin.errors import BadInput
from emlin.platform.web.pages import page, page_router
from emlin.platform.web.sign_ins import LIFETIMES, Role, sign_in, sign_out
from emlin.platform.web.site import Text, TheSite, cookie_name, sender

_OWN_PATH = re.compile(r"(/[a-z0-9_-]+)+")

router = page_router()


@router.get("/sign-in")
async def form(request: Request, next: str = "") -> Response:
    return await page(request, "sign_in.html", error=None, need=None, next=next)


@router.post("/sign-in")
async def enter(request: Request, site: TheSite, credential: Text = "", next: Text = "") -> Response:
    try:
        visitor = await sign_in(site.log, credential, site.worker)
    except BadInput as error:
        return await page(request, "sign_in.html", 400, error=str(error), need=None, next=next)
    onward = next if _OWN_PATH.fullmatch(next) else "/"
    response = RedirectResponse("/host" if visitor.role == "host" and not onward.startswith("/host") else onward, 303)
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
async def leave(request: Request, site: TheSite, role: Role, token: Text = "") -> Response:
    await sign_out(site.log, await sender(request, role, token))
    response = RedirectResponse("/", 303)
    response.delete_cookie(cookie_name(role))
    return response
