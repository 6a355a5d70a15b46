"""Games as the pages and the API show them. Each state of one is worked out and drawn once, however many ask."""

from collections import OrderedDict
from functools import partial
from typing import NamedTuple

from starlette.exceptions import HTTPException

from emlin.contracts.base import Model, audiences_of
from emlin.contracts.patterns.arenas import arena_scope
from emlin.contracts.patterns.game import RatingRecorded
from emlin.patterns.bonus import pearl_formula
from emlin.platform.web.limits import Memo
from emlin.platform.web.site import Site
from emlin_scorer.pages.regions import game_regions
from emlin_scorer.projections.catalogue import listed_puzzle
from emlin_scorer.projections.feed import Logged, Said, events_behind, feed_of, pause_of
from emlin_scorer.projections.public import present_game
from emlin_scorer.projections.report import Entry, Report, entry_of, last_number, report_on
from emlin_scorer.projections.story import Story, read_story

STORIES_KEPT = 16
PAGES_KEPT = 32
REPORTS_KEPT = 4


class GamePage(NamedTuple):
    report: Report | None  # It is brief, and None before the arena's first game.
    feed: list[Said]
    pause: str | None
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


class Games:
    def __init__(self, site: Site) -> None:
        self._log, self._worker = site.log, site.worker
        self._stories: OrderedDict[tuple[str, int], Story] = OrderedDict()
        self._pages = Memo[GamePage](PAGES_KEPT)
        self._reports = Memo[Report | None](REPORTS_KEPT)

    async def story(self, arena: str, number: int | None = None) -> Story | None:
        """By default, of the present game."""
        if not (number := number or await present_game(self._log, arena)):
            return None
        if story := await read_story(self._log, arena, number, self._stories.get((arena, number)), self._worker):
            self._stories[arena, number] = story
            self._stories.move_to_end((arena, number))
            if len(self._stories) > STORIES_KEPT:
                self._stories.popitem(last=False)
        return story

    async def page(self, arena: str, number: int | None = None, at_entry: int | None = None) -> GamePage:
        head = await self._log.head_cursor(arena_scope(arena), audiences_of(None))
        pause = None if number else await pause_of(self._log, arena)
        key = (arena, number, at_entry, head, pause)
        return await self._pages.get(key, partial(self._draw, arena, number, at_entry, pause))

    async def report(self, arena: str, number: int | None = None, at_entry: int | None = None) -> Report | None:
        """The whole report, with every entry. None before the arena's first game."""

        async def make() -> Report | None:
            story = await self._required_story(arena, number)
            return await self._worker(partial(report_on, story, at_entry)) if story else None

        head = await self._log.head_cursor(arena_scope(arena), audiences_of(None))
        return await self._reports.get((arena, number, at_entry, head), make)

    async def entry(self, arena: str, number: int, ordinal: int) -> EntryReport:
        if listed := await listed_puzzle(self._log, arena, number, ordinal):
            fields = listed.model_dump(include={"ordinal", "grid", "rating", "verified"})
            return EntryReport(arena=arena, game=number, entry=Entry(**fields, name=listed.player, outcome="listed"))
        story = await self.story(arena, number)
        entry = await self._worker(partial(entry_of, story.game, ordinal)) if story and story.game.judged else None
        if not story or not entry:
            raise HTTPException(404, f"game {number} of {arena} has no entry {ordinal}")
        rated = (event for event in story.events if isinstance(event, RatingRecorded))
        return EntryReport(
            arena=arena,
            game=number,
            entry=entry,
            last=last_number(story.game),
            deal=story.game.table.deal.grid,
            formula=pearl_formula(story.game.rules, entry.rating),
            victim_order=next((event.victim_order for event in rated if event.grid == entry.grid), 0),
            events=await events_behind(self._log, story, entry),
        )

    def close(self) -> None:
        self._pages.close()
        self._reports.close()

    async def _required_story(self, arena: str, number: int | None) -> Story | None:
        story = await self.story(arena, number)
        if number and not story:
            raise HTTPException(404, f"no game {number} has been played in {arena}")
        return story

    async def _draw(self, arena: str, number: int | None, at_entry: int | None, pause: str | None) -> GamePage:
        story = await self._required_story(arena, number)
        report = await self._worker(partial(report_on, story, at_entry, is_brief=True)) if story else None
        feed = []
        if story and report:
            following = await self._worker(partial(story.arrival_of, report.at_entry + 1)) if report.at_entry else None
            feed = await feed_of(self._log, story, following)
        regions = await self._worker(partial(game_regions, arena, report, feed, pause, is_live=not number))
        return GamePage(report, feed, pause, regions)
