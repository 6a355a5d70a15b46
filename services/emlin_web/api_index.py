"""Serves the index of the HTTP API, and the description of the bus protocol."""

from functools import cache

from fastapi import APIRouter, Request, Response

from emlin.platform import asyncapi
from emlin.platform.web.pages import page
from emlin.platform.web.site import TheSite

_bus_protocol = cache(asyncapi.document)

router = APIRouter(include_in_schema=False)


@router.get("/api")
async def index(request: Request) -> Response:
    return await page(request, "api.html", description=request.app.openapi())


@router.get("/api/asyncapi.json")
async def bus_protocol(site: TheSite) -> asyncapi.Document:
    return await site.worker(_bus_protocol)
