"""The tournaments that visitors have lately asked for. Each state is worked out once, however many watch it."""

import asyncio
from dataclasses import dataclass, field
from typing import Annotated

from fastapi import Depends, Request
from starlette.exceptions import HTTPException

from emlin.eventlog.view import View
from emlin.platform.web.site import TheSite
from emlin.quadrature.replays import Replay
from emlin.quadrature.report import Report, report_of
from emlin.quadrature.tournament import Tournament
from emlin_tournament_runner.tournaments import listed, replay_of, view_of

KEPT_MAX = 8


@dataclass
class Shown:
    state: Tournament
    report: Report


@dataclass
class _Kept:
    view: View[Tournament]
    shown: Shown | None = None
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)


async def _tournament(request: Request, site: TheSite, name: str) -> Shown:
    shelf: dict[str, _Kept] = getattr(request.app.state, "quadrature", {})
    request.app.state.quadrature = shelf
    if name not in shelf and name not in await listed(site.log):
        raise HTTPException(404, f"there is no tournament {name[:40]!r}")
    shelf[name] = kept = shelf.pop(name, None) or _Kept(view_of(site.log, name))
    if len(shelf) > KEPT_MAX:
        del shelf[next(iter(shelf))]
    async with kept.turn:
        if not (state := await kept.view.current()).begun:
            raise HTTPException(404, f"{name} is waiting for a tournament runner to begin it")
        if not kept.shown or kept.shown.state is not state:
            kept.shown = Shown(state, await site.worker(lambda: report_of(name, state)))
        return kept.shown


TheTournament = Annotated[Shown, Depends(_tournament)]


async def _game(site: TheSite, shown: TheTournament, game: str) -> Replay:
    if not (fixture := shown.state.fixture(game)):
        raise HTTPException(404, f"{shown.report.tournament} has no game {game[:40]!r}")
    return await replay_of(site.log, shown.report.tournament, shown.state, fixture)


TheGame = Annotated[Replay, Depends(_game)]
