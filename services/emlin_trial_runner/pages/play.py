"""The participant's page, and the requests behind it. It stands apart from the site, so that nothing leads away."""

import re
from pathlib import PurePosixPath
from typing import Annotated

from fastapi import Query, Request, Response
from fastapi.responses import HTMLResponse
from starlette.exceptions import HTTPException

from emlin.contracts.requests import Refused, reading_request
from emlin.contracts.rulegame import CALLS, GUESS_LENGTH_MAX, ID_LENGTH_MAX, PlanRequest
from emlin.eventlog.blobs import get_blob
from emlin.platform.web.pages import page_router
from emlin.platform.web.site import TheSite, site_of
from emlin.platform.web.templating import TEMPLATES
from emlin.rulegame.appearance import MEDIA_TYPES
from emlin.rulegame.roster import proof_of_secret
from emlin_trial_runner.forwarding import PLAY_PATH, ForwardedRequest, forward_request
from emlin_trial_runner.plans import find_plan_opened

_BEARER = re.compile(r"Bearer ([0-9a-f]{32})")
_STATUSES = {"bad-request": 400, "not-found": 404, "conflict": 409, "too-many-requests": 429, "unavailable": 503}
_NO_STORE = {"Cache-Control": "no-store"}
# A researcher's drawing runs no script and loads nothing, even if it is opened by itself.
_MEDIA_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:; sandbox",
    "Cache-Control": "private, max-age=86400, immutable",
}

router = page_router()


@router.get(PLAY_PATH + "/{key}")
async def play(site: TheSite, key: str) -> Response:
    if not await find_plan_opened(site.log, key):
        return HTMLResponse(TEMPLATES.get_template("rulegame/missing.html").render(), 404)
    template = TEMPLATES.get_template("rulegame/play.html")
    return HTMLResponse(template.render(key=key, id_length=ID_LENGTH_MAX, guess_length=GUESS_LENGTH_MAX))


async def act(request: Request) -> Response:
    try:
        forwarded = _read_request(
            request.path_params["verb"], request.headers.get("authorization", ""), await request.body()
        )
        answer, status = await forward_request((await site_of(request)).context.nats, forwarded), 200
    except Refused as refused:
        answer, status = refused.refusal.model_dump_json().encode(), _STATUSES[refused.refusal.error]
    return Response(answer, status, _NO_STORE, "application/json")


# A plain route, since resolving FastAPI's dependencies would take longer than all else that is done here.
router.add_route("/rulegame/ask/{verb}", act, ["POST"], include_in_schema=False)


def _read_request(verb: str, authorization: str, body: bytes) -> ForwardedRequest:
    if not (call := CALLS.get(f"rulegame.{verb}")):
        raise Refused("not-found", f"there is no request {verb[:40]!r}")
    with reading_request():
        request = call.request.model_validate_json(body)
    assert isinstance(request, PlanRequest)
    if not (request.participant and (bearer := _BEARER.fullmatch(authorization))):
        raise Refused("bad-request", "name the participant, and send their secret as a bearer token of 32 hex digits")
    return ForwardedRequest(request.participant, proof_of_secret(bearer[1]), request)


@router.get(PLAY_PATH + "/{key}/{blob}")
async def media_file(
    site: TheSite, key: str, blob: str, rgb: Annotated[str, Query(pattern="^[0-9a-f]{6}$")] = "000000"
) -> Response:
    """Serve one of the plan's drawings or pages, and never its other files. A drawing is given the piece's colour."""
    found = await find_plan_opened(site.log, key)
    paths = [path for path, name in found[1].media.items() if name == blob] if found else []
    if not paths:
        raise HTTPException(404)
    suffix, content = PurePosixPath(paths[0]).suffix.lower(), await get_blob(site.log, blob)
    if suffix == ".svg":
        content = re.sub(b"(?i)currentColor", f"#{rgb}".encode(), content)
    return Response(content, 200, _MEDIA_HEADERS, MEDIA_TYPES[suffix])
