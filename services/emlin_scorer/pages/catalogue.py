"""Serves the catalogue's search page and its downloads."""

import asyncio
from collections.abc import AsyncIterator
from functools import partial
from typing import Annotated
from urllib.parse import urlencode

from fastapi import Query, Request, Response
from pydantic import ValidationError
from starlette.exceptions import HTTPException

from emlin.contracts.base import describe
from emlin.platform.web.limits import BoundedStream
from emlin.platform.web.pages import page, page_router
from emlin.platform.web.site import Site, TheSite
from emlin_scorer.projections.catalogue import Found, every_page, find, prepare
from emlin_scorer.projections.downloads import FORMATS
from emlin_scorer.projections.search import Search

PAGE = 40
DOWNLOAD_SECONDS_MAX = 1800

router = page_router()


@router.get("/catalogue")
async def catalogue(request: Request, site: TheSite, after: str | None = None) -> Response:
    typed = {name: request.query_params.get(name, "") for name in Search.model_fields}
    show = partial(
        page, request, "patterns/catalogue.html", typed=typed, query=urlencode([*filter(all, typed.items())])
    )
    try:
        search = Search.model_validate(typed)
    except ValidationError as error:
        return await show(400, found=None, error=describe(error))
    return await show(found=await searched(site, search, PAGE, after), error=None)


@router.get("/catalogue.{extension}")
async def download(site: TheSite, extension: str, search: Annotated[Search, Query()]) -> Response:
    if not (layout := FORMATS.get(extension)):
        raise HTTPException(404, f"the catalogue comes as {', '.join(FORMATS)}")
    prepared = await prepare(site.log, search, site.worker)

    async def content() -> AsyncIterator[str]:
        yield layout.heading
        async for puzzles in every_page(site.log, prepared):
            yield await asyncio.to_thread(layout.write, puzzles)

    headers = {
        "Content-Type": f"{layout.media_type}; charset=utf-8",
        "Content-Disposition": f'attachment; filename="catalogue.{extension}"',
    }
    return BoundedStream(content(), site.downloads, DOWNLOAD_SECONDS_MAX, headers)


async def searched(site: Site, search: Search, size: int, after: str | None) -> Found:
    with site.searches.one():
        return await find(site.log, await prepare(site.log, search, site.worker), size, after)
