"""The pages of a team's Loong collections, and for a host the operators'. No address can name anybody else's."""

import json
from collections.abc import AsyncIterator, Iterator
from typing import Annotated, Any, Literal, NamedTuple

from fastapi import Depends, Query, Request, Response
from markupsafe import Markup
from starlette.exceptions import HTTPException

from emlin.client.loong_repository import TeamRepository
from emlin.contracts.requests import Refused
from emlin.loong import Countdowns, Map, Tile, parse_replay, picture
from emlin.loong.descriptions import caveats, show_gaps
from emlin.loong.findings import decode_record, tiles_from_json
from emlin.loong.maps import decode_map
from emlin.loong.storage import Collection, StoredFit
from emlin.platform.web.limits import Slots, Worker
from emlin.platform.web.pages import Pages, Section, page, page_router
from emlin.platform.web.sign_ins import Role
from emlin.platform.web.site import NUMBER_MAX, SignInNeeded, Site, TheSite, visitor

PICTURES_MAX = 8
AMBIGUOUS_SHOWN_MAX = 200
PRIVATE = {"Cache-Control": "no-store"}
ROLES: dict[str, Role] = {"team": "player", "operators": "host"}

router = page_router()
PAGES = Pages(__name__, [Section(router, "Loong", "/loong", position=40)])


def _repository(site: Site) -> TeamRepository:
    return TeamRepository(site.log)


def _drawing_worker(_: Site) -> Worker:
    return Worker(Slots(PICTURES_MAX, "Loong maps being drawn"), niceness=10)


class StoredTable(NamedTuple):
    map: Map
    record: dict[str, Any]
    tiles: tuple[Tile, ...]


def _decode_table(map_file: bytes, record_file: bytes) -> StoredTable:
    record = decode_record(record_file)
    return StoredTable(decode_map(map_file), record, tiles_from_json(record["tiles"]))


class Selection(NamedTuple):
    """The collection, the fit and the table that an address names."""

    repository: TeamRepository
    in_thread: Worker
    collection: Collection
    fit: StoredFit | None
    table: int

    async def load_table(self) -> StoredTable:
        if not self.fit:
            raise HTTPException(404, "this collection has not been fitted yet")
        summary = self.fit.table(self.table)
        files = [await self.repository.read_file(name) for name in (summary.map, summary.record)]
        return await self.in_thread(lambda: _decode_table(*files))

    async def countdowns(self, table: StoredTable, game: str) -> Countdowns:
        """Work out one game's countdowns. Only a replay that the replay fitter has decoded and explained gets here."""
        if not self.fit or game not in table.record["games"]:
            raise HTTPException(404, "this table explains no game of that name")
        added = self.fit.games[game]
        replay = await self.repository.read_file(*added.parts)
        return await self.in_thread(lambda: Countdowns(table.map, parse_replay(replay, added.seed, game), table.tiles))


async def _selection(
    request: Request,
    site: TheSite,
    whose: Literal["team", "operators"],
    name: str,
    fit: Annotated[int | None, Query(ge=1, le=NUMBER_MAX)] = None,
    table: Annotated[int, Query(ge=1, le=NUMBER_MAX)] = 1,
) -> AsyncIterator[Selection]:
    if not (who := await visitor(request, ROLES[whose])):
        raise SignInNeeded(ROLES[whose])
    try:
        collection = (await site.state(_repository).load(who.name if whose == "team" else None)).collection(name)
        stored = collection.fit(fit) if fit or collection.fits else None
        yield Selection(site.state(_repository), site.state(_drawing_worker), collection, stored, table)
    except Refused as refused:
        raise HTTPException(404, str(refused)) from None


TheSelection = Annotated[Selection, Depends(_selection)]


@router.get("/loong")
async def collections(request: Request, site: TheSite) -> Response:
    listed = {
        whose: (await site.state(_repository).load(who.name if whose == "team" else None)).summary()
        for whose, role in ROLES.items()
        if (who := await visitor(request, role))
    }
    return await page(request, "loong/collections.html", listed=listed)


@router.get("/loong/{whose}/{name}")
async def collection(request: Request, selection: TheSelection, game: str = "", round: int = 0) -> Response:
    fit = selection.fit
    shown: dict[str, Any] = {"table": None}
    if fit and fit.report and fit.report.tables:
        table = await selection.load_table()
        countdowns = await selection.countdowns(table, game) if game else None
        round = min(max(round, 0), countdowns.game.rounds - 1) if countdowns else 0
        shown = {
            "table": table,
            "picture": Markup(await selection.in_thread(lambda: picture(table.map, table.tiles, countdowns, round))),
            "rounds": countdowns.game.rounds if countdowns else 0,
            "caveats": list(caveats(table.record)),
            "ambiguous": [tile for tile in table.tiles if tile.status == "ambiguous"][:AMBIGUOUS_SHOWN_MAX],
        }
    return await page(
        request, "loong/collection.html", selection=selection, game=game, round=round, show_gaps=show_gaps, **shown
    )


def _timetable(found: Countdowns) -> Iterator[dict[str, object]]:
    """Yield each timer's cells, the rounds of its attempts, and the first letter of each attempt's basis."""
    for cell, mirror in enumerate(found.table.mirrors):
        if cell <= mirror and (spans := found.spans(cell)):
            attempts, bases = [span.attempt for span in spans], "".join(span.basis[0] for span in spans)
            yield {"cells": [cell, mirror], "attempts": attempts, "bases": bases}


@router.get("/loong/{whose}/{name}/countdowns.json")
async def countdowns(selection: TheSelection, game: str) -> Response:
    found = await selection.countdowns(await selection.load_table(), game)
    content = await selection.in_thread(lambda: json.dumps(list(_timetable(found)), separators=(",", ":")))
    return Response(content, media_type="application/json", headers=PRIVATE)


@router.get("/loong/{whose}/{name}/table.{kind}")
async def download(selection: TheSelection, name: str, kind: Literal["map", "fit.json", "svg"]) -> Response:
    table, record, tiles = await selection.load_table()
    make = {"map": lambda: table.text, "fit.json": lambda: json.dumps(record), "svg": lambda: picture(table, tiles)}
    saved_as = f"{name}{f'-{selection.table}' * (selection.table > 1)}.{kind}"
    headers = PRIVATE | {"Content-Disposition": f'attachment; filename="{saved_as}"'}
    return Response(await selection.in_thread(make[kind]), media_type="application/octet-stream", headers=headers)
