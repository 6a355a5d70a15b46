"""Builds the application from the plug-ins' pages, and reports every failure in one way."""

from collections.abc import Mapping
from contextlib import suppress
from http import HTTPStatus
from importlib.metadata import version

import structlog
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, PlainTextResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Receive, Scope, Send

from emlin.errors import BadInput
from emlin.platform.service import TRANSIENT_ERRORS, cause_of, frames_of
from emlin.platform.web.limits import Busy
from emlin.platform.web.pages import Pages, page
from emlin.platform.web.site import SignInNeeded, Site
from emlin.platform.web.templating import package_folder
from emlin_web.guard import Guard

logger = structlog.get_logger()


def make_app(site: Site, hosted: list[Pages]) -> ASGIApp:
    app = FastAPI(
        title="emlin",
        version=version("emlin"),
        description="Everything that the public pages show. It is read-only, and needs no credential.",
        openapi_url="/api/openapi.json",
        docs_url=None,  # These two load their scripts from other sites.
        redoc_url=None,
    )
    app.state.site, app.state.pages = site, hosted
    for router in {id(section.router): section.router for pages in hosted for section in pages.sections}.values():
        app.include_router(router)
    static = [(pages.package, "static") for pages in hosted if package_folder(pages.package, "static").is_dir()]
    app.mount("/static", StaticFiles(packages=[*static]))
    for kind in (HTTPException, RequestValidationError, BadInput, *TRANSIENT_ERRORS, Exception):
        app.add_exception_handler(kind, _report)

    async def logging_faults(scope: Scope, receive: Receive, send: Send) -> None:
        """Log a fault, which Starlette raises again. Uvicorn would print its text, which may hold a secret."""
        try:
            await app(scope, receive, send)
        except Exception as error:
            logger.error("request failed", path=scope["path"], trouble=cause_of(error), exception=frames_of(error))

    return Guard(logging_faults, site.context.settings.web_url)


async def _report(request: Request, error: Exception) -> Response:
    status, message, headers = _cause(error)
    if request.url.path.startswith("/api/"):
        return JSONResponse({"error": message}, status, headers)
    if status < HTTPStatus.INTERNAL_SERVER_ERROR:  # Otherwise what a page needs may be at fault or in short supply.
        with suppress(Busy, *TRANSIENT_ERRORS):
            if isinstance(error, SignInNeeded) and request.method == "GET":
                return await page(request, "sign_in.html", status, error=None, need=message, next=request.url.path)
            return await page(request, "error.html", status, title=HTTPStatus(status).phrase, message=message)
    return PlainTextResponse(message, status, headers)


def _cause(error: Exception) -> tuple[int, str, Mapping[str, str] | None]:
    match error:
        case HTTPException(status_code=404, detail="Not Found"):
            return 404, "there is nothing at this address", None
        case HTTPException():
            return error.status_code, error.detail, error.headers
        case RequestValidationError():
            faults = (f"{fault['loc'][-1]}: {fault['msg'].removeprefix('Value error, ')}" for fault in error.errors())
            return 400, "; ".join(faults)[:1000], None
        case BadInput():
            return 400, str(error), None
    if isinstance(error, TRANSIENT_ERRORS):
        return _cause(Busy("the site cannot reach its database just now"))
    return 500, "the site has a fault, which is in its log", None
