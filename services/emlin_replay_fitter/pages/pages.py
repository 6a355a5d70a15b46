"""A team's Loong collections, and for a host the operators'. Nobody else's can be named in an address."""

import json
from collections.abc import AsyncIterator
from typing import Annotated, Any, Literal, NamedTuple

from fastapi import Depends, Query, Request, Response
from markupsafe import Markup
from starlette.exceptions import HTTPException

from emlin.contracts.requests import Refused
from emlin.loong import Countdowns
from emlin.loong.shelf import Collection, Fitting
from emlin.loong.wording import caveats, show_gaps
from emlin.platform.web.limits import Slots, Worker
from emlin.platform.web.pages import page, page_router
from emlin.platform.web.sign_ins import Role
from emlin.platform.web.site import NUMBER_MAX, SignInNeeded, TheSite, visitor
from emlin_replay_fitter.pages.viewing import Viewed, timetable, view
from emlin_replay_fitter.storage import Shelves

PICTURES_MAX = 8
AMBIGUOUS_SHOWN_MAX = 200
PRIVATE = {"Cache-Control": "no-store"}
ROLES: dict[str, Role] = {"team": "player", "operators": "host"}

Counted = Annotated[int, Query(ge=1, le=NUMBER_MAX)]

router = page_router()

_pictures = Worker(Slots(PICTURES_MAX, "Loong maps being drawn"), niceness=10)


async def _shelves(request: Request, site: TheSite) -> Shelves:
    if not hasattr(request.app.state, "loong_shelves"):
        request.app.state.loong_shelves = Shelves(site.log)
    shelves: Shelves = request.app.state.loong_shelves
    return shelves


TheShelves = Annotated[Shelves, Depends(_shelves)]


class Chosen(NamedTuple):
    shelves: Shelves
    collection: Collection
    fitting: Fitting | None
    table: int

    async def viewed(self) -> Viewed:
        if not self.fitting:
            raise HTTPException(404, "this collection has not been fitted yet")
        summary = self.fitting.table(self.table)
        files = [await self.shelves.file((name,)) for name in (summary.map, summary.record)]
        return await _pictures(lambda: view(*files))

    async def countdowns(self, viewed: Viewed, game: str) -> Countdowns:
        if not self.fitting or game not in viewed.record["games"]:
            raise HTTPException(404, "this table explains no game of that name")
        added = self.fitting.games[game]
        replay = await self.shelves.file(added.parts)
        return await _pictures(lambda: viewed.countdowns(replay, added.seed, game))


async def _chosen(
    request: Request,
    shelves: TheShelves,
    whose: Literal["team", "operators"],
    name: str,
    fit: Annotated[int | None, Query(ge=1, le=NUMBER_MAX)] = None,
    table: Counted = 1,
) -> AsyncIterator[Chosen]:
    if not (who := await visitor(request, ROLES[whose])):
        raise SignInNeeded(ROLES[whose])
    try:
        collection = (await shelves.shelf(who.name if whose == "team" else None)).collection(name)
        yield Chosen(shelves, collection, collection.fitting(fit) if fit or collection.fits else None, table)
    except Refused as refused:
        raise HTTPException(404, str(refused)) from None


TheChoice = Annotated[Chosen, Depends(_chosen)]


@router.get("/loong")
async def collections(request: Request, shelves: TheShelves) -> Response:
    listed = {
        whose: (await shelves.shelf(who.name if whose == "team" else None)).summary()
        for whose, role in ROLES.items()
        if (who := await visitor(request, role))
    }
    return await page(request, "loong/collections.html", listed=listed)


@router.get("/loong/{whose}/{name}")
async def collection(request: Request, chosen: TheChoice, game: str = "", round: int = 0) -> Response:
    fitting = chosen.fitting
    shown: dict[str, Any] = {"viewed": None}
    if fitting and fitting.report and fitting.report.tables:
        viewed = await chosen.viewed()
        countdowns = await chosen.countdowns(viewed, game) if game else None
        round = min(max(round, 0), countdowns.game.rounds - 1) if countdowns else 0
        shown = {
            "viewed": viewed,
            "picture": Markup(await _pictures(lambda: viewed.picture(countdowns, round))),
            "rounds": countdowns.game.rounds if countdowns else 0,
            "caveats": list(caveats(viewed.record)),
            "ambiguous": [tile for tile in viewed.tiles if tile.status == "ambiguous"][:AMBIGUOUS_SHOWN_MAX],
        }
    return await page(
        request, "loong/collection.html", chosen=chosen, game=game, round=round, show_gaps=show_gaps, **shown
    )


@router.get("/loong/{whose}/{name}/countdowns.json")
async def countdowns(chosen: TheChoice, game: str) -> Response:
    found = await chosen.countdowns(await chosen.viewed(), game)
    content = await _pictures(lambda: json.dumps(timetable(found), separators=(",", ":")))
    return Response(content, media_type="application/json", headers=PRIVATE)


@router.get("/loong/{whose}/{name}/table.{kind}")
async def download(chosen: TheChoice, name: str, kind: Literal["map", "fit.json", "svg"]) -> Response:
    viewed = await chosen.viewed()
    make = {"map": lambda: viewed.map.text, "fit.json": lambda: json.dumps(viewed.record), "svg": viewed.picture}[kind]
    saved_as = f"{name}{f'-{chosen.table}' * (chosen.table > 1)}.{kind}"
    headers = PRIVATE | {"Content-Disposition": f'attachment; filename="{saved_as}"'}
    return Response(await _pictures(make), media_type="application/octet-stream", headers=headers)
