"""Loads the tournament or game that a request names. Each report is computed once, however many visitors read it."""

import asyncio
from dataclasses import dataclass, field
from typing import Annotated, NamedTuple

from cachetools import LRUCache
from fastapi import Depends
from starlette.exceptions import HTTPException

from emlin.contracts.quadrature.events import TOURNAMENTS
from emlin.eventlog.directory import listed_in
from emlin.eventlog.view import View
from emlin.platform.web.site import Site, TheSite
from emlin.quadrature.replays import Replay
from emlin.quadrature.report import Report, report_of
from emlin.quadrature.tournament import Tournament
from emlin_tournament_runner.tournaments import replay_of, tournament_view

CACHED_MAX = 8


class LoadedTournament(NamedTuple):
    state: Tournament
    report: Report


@dataclass
class _CacheEntry:
    view: View[Tournament]
    loaded: LoadedTournament | None = None
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)


def _cache(_: Site) -> LRUCache[str, _CacheEntry]:
    return LRUCache(CACHED_MAX)


async def _tournament(site: TheSite, name: str) -> LoadedTournament:
    cache = site.state(_cache)
    if name not in cache and name not in await listed_in(site.log, TOURNAMENTS):
        raise HTTPException(404, f"there is no tournament {name[:40]!r}")
    entry = cache.setdefault(name, _CacheEntry(tournament_view(site.log, name)))
    async with entry.lock:
        if not (state := await entry.view.current()).begun:
            raise HTTPException(404, f"{name} is waiting for a tournament runner to begin it")
        if not entry.loaded or entry.loaded.state is not state:
            entry.loaded = LoadedTournament(state, await site.worker(lambda: report_of(name, state)))
        return entry.loaded


TheTournament = Annotated[LoadedTournament, Depends(_tournament)]


async def _game(site: TheSite, loaded: TheTournament, game: str) -> Replay:
    if not (fixture := loaded.state.fixture(game)):
        raise HTTPException(404, f"{loaded.report.tournament} has no game {game[:40]!r}")
    return await replay_of(site.log, loaded.report.tournament, loaded.state, fixture)


TheGame = Annotated[Replay, Depends(_game)]
