"""Serves the hosts' page and takes their orders. Hosts may be players too, so it shows nothing of the dealer queue."""

import tomllib
from collections.abc import Mapping

from fastapi import Request, Response
from fastapi.responses import RedirectResponse
from starlette.exceptions import HTTPException

from emlin.contracts.base import validating
from emlin.contracts.patterns.arenas import ArenaCreated, arena_scope
from emlin.contracts.patterns.host import (
    AdjustmentOrdered,
    ClosingOrdered,
    HostAlerted,
    Order,
    PardonOrdered,
    PlayOrdered,
    RatingOrdered,
    RulesOrdered,
)
from emlin.errors import BadInput, Unreachable
from emlin.eventlog.record import Record
from emlin.platform.web.pages import page, page_router
from emlin.platform.web.site import Host, Site, TheSite
from emlin_scorer import hosting
from emlin_scorer.pages.arenas import Arena, redirect_to_home_arena
from emlin_scorer.pages.game_cache import GameCache
from emlin_scorer.projections.feed import pause_of
from emlin_scorer.projections.public import present_game

ALERTS_SHOWN = 50
ORDERS: dict[str, type[Order]] = {
    "start": PlayOrdered,
    "adjust": AdjustmentOrdered,
    "pardon": PardonOrdered,
    "rating": RatingOrdered,
    "close": ClosingOrdered,
    "rules": RulesOrdered,
}
PAUSING = {"pause": hosting.pause, "resume": hosting.resume}
NAMES = (*ORDERS, *PAUSING)

router = page_router()


@router.get("/host")
async def home(request: Request, site: TheSite, _: Host) -> Response:
    return await redirect_to_home_arena(request, site.log, "/host")


@router.get("/host/{arena}")
async def orders_page(request: Request, site: TheSite, _: Host, created: Arena, done: str = "") -> Response:
    return await _render(request, site, created, 200, done=done if done in NAMES else None)


@router.post("/host/{arena}/{name}")
async def order(request: Request, site: TheSite, _: Host, created: Arena, name: str) -> Response:
    if name not in NAMES:
        raise HTTPException(404, f"there is no such order; these exist: {', '.join(NAMES)}")
    typed = {field: str(value).strip() for field, value in (await request.form()).items() if field != "token"}
    try:
        if (meant := typed.pop("game", None)) and meant != str(await present_game(site.log, created.arena)):
            raise BadInput("the next game has started since the page was loaded, so nothing was ordered")
        with validating():
            if name in PAUSING:
                await PAUSING[name](site.log, created.arena, typed.get("reason", ""))
            else:
                await hosting.give_order(site.log, created.arena, _order(name, typed))
    except (BadInput, Unreachable) as error:
        status = 400 if isinstance(error, BadInput) else 503
        return await _render(request, site, created, status, failed=name, error=str(error), typed=typed)
    return RedirectResponse(f"/host/{created.arena}?done={name}", 303)


def _order(name: str, typed: Mapping[str, str]) -> Order:
    fields: dict[str, object] = {field: value for field, value in typed.items() if value}
    try:
        if "changes" in fields:
            fields["changes"] = tomllib.loads(typed["changes"])
        return ORDERS[name].model_validate(fields)
    except tomllib.TOMLDecodeError as error:
        raise BadInput(f'{error}; write one setting a line, as in wait_open = "1h"') from None


async def _render(request: Request, site: Site, created: ArenaCreated, status: int, **outcome: object) -> Response:
    rows = await site.log.database.fetch(
        "SELECT * FROM events WHERE scope = $1 AND stream = 'host' AND type = $2 ORDER BY version DESC LIMIT $3",
        *(str(arena_scope(created.arena)), HostAlerted.__name__, ALERTS_SHOWN),
    )
    alerts = [(row["at"], Record(*row).event()) for row in rows]
    history = await site.state(GameCache).history(created.arena)
    state = {"game": history and history.game, "venue": created.venue, "pause": await pause_of(site.log, created.arena)}
    blank: dict[str, object] = {"done": None, "failed": None, "error": None, "typed": {}}
    return await page(request, "patterns/host.html", status, alerts=alerts, **state, **blank | outcome)
