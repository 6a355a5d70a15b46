"""Caches games for the pages and the API. Each state of one is worked out and rendered once, however many ask."""

from functools import partial
from typing import NamedTuple

from cachetools import LRUCache
from starlette.exceptions import HTTPException

from emlin.contracts.base import Model, audiences_of
from emlin.contracts.patterns.arenas import arena_scope
from emlin.contracts.patterns.game import RatingRecorded
from emlin.patterns.bonus import ep_ed_formula
from emlin.platform.web.limits import Memo
from emlin.platform.web.site import Site
from emlin_scorer.pages.drawing import game_regions
from emlin_scorer.projections.catalogue import listed_puzzle
from emlin_scorer.projections.feed import Logged, events_behind, feed_of, pause_of
from emlin_scorer.projections.game_history import GameHistory, read_history
from emlin_scorer.projections.public import present_game
from emlin_scorer.projections.report import Entry, Report, entry_of, last_number, report_on

HISTORIES_KEPT = 16
PAGES_KEPT = 32
REPORTS_KEPT = 4


class GamePage(NamedTuple):
    report: Report | None  # It is brief, and None before the arena's first game.
    regions: dict[str, str]


class EntryReport(Model):
    arena: str
    game: int
    entry: Entry
    last: int | None = None  # The game's greatest ordinal.
    deal: str | None = None
    formula: str | None = None  # Of the EP/ED bonus, with this entry's numbers.
    victim_order: int = 0
    events: tuple[Logged, ...] = ()


class GameCache:
    def __init__(self, site: Site) -> None:
        self._log, self._worker = site.log, site.worker
        self._histories = LRUCache[tuple[str, int], GameHistory](HISTORIES_KEPT)
        self._pages = Memo[GamePage](PAGES_KEPT)
        self._reports = Memo[Report](REPORTS_KEPT)

    async def history(self, arena: str, number: int | None = None) -> GameHistory | None:
        """Read a game, by default the present one."""
        if not (number := number or await present_game(self._log, arena)):
            return None
        earlier = self._histories.get((arena, number))
        if history := await read_history(self._log, arena, number, earlier, self._worker):
            self._histories[arena, number] = history
        return history

    async def page(self, arena: str, number: int | None = None, at_entry: int | None = None) -> GamePage:
        head = await self._log.head_cursor(arena_scope(arena), audiences_of(None))
        pause = None if number else await pause_of(self._log, arena)
        key = (arena, number, at_entry, head, pause)
        return await self._pages.get(key, partial(self._render, arena, number, at_entry, pause))

    async def report(self, arena: str, number: int | None = None, at_entry: int | None = None) -> Report:
        """Make the whole report, with every entry."""

        async def make() -> Report:
            if not (history := await self._required_history(arena, number)):
                raise HTTPException(404, f"play has yet to begin in {arena}")
            return await self._worker(partial(report_on, history, at_entry))

        head = await self._log.head_cursor(arena_scope(arena), audiences_of(None))
        return await self._reports.get((arena, number, at_entry, head), make)

    async def entry(self, arena: str, number: int, ordinal: int) -> EntryReport:
        if listed := await listed_puzzle(self._log, arena, number, ordinal):
            fields = listed.model_dump(include={"ordinal", "grid", "rating", "verified"})
            return EntryReport(arena=arena, game=number, entry=Entry(**fields, name=listed.player, outcome="listed"))
        history = await self.history(arena, number)
        entry = (
            await self._worker(partial(entry_of, history.game, ordinal)) if history and history.game.judged else None
        )
        if not history or not entry:
            raise HTTPException(404, f"game {number} of {arena} has no entry {ordinal}")
        rated = (event for event in history.events if isinstance(event, RatingRecorded))
        return EntryReport(
            arena=arena,
            game=number,
            entry=entry,
            last=last_number(history.game),
            deal=history.game.table.deal.grid,
            formula=ep_ed_formula(history.game.rules, entry.rating),
            victim_order=next((event.victim_order for event in rated if event.grid == entry.grid), 0),
            events=await events_behind(self._log, history, entry),
        )

    def close(self) -> None:
        self._pages.close()
        self._reports.close()

    async def _required_history(self, arena: str, number: int | None) -> GameHistory | None:
        history = await self.history(arena, number)
        if number and not history:
            raise HTTPException(404, f"no game {number} has been played in {arena}")
        return history

    async def _render(self, arena: str, number: int | None, at_entry: int | None, pause: str | None) -> GamePage:
        history = await self._required_history(arena, number)
        report = await self._worker(partial(report_on, history, at_entry, is_brief=True)) if history else None
        feed = []
        if history and report:
            shown = report.at_entry
            following = await self._worker(partial(history.arrival_of, shown + 1)) if shown else None
            feed = await feed_of(self._log, history, following)
        regions = await self._worker(partial(game_regions, arena, report, feed, pause, is_live=not number))
        return GamePage(report, regions)
