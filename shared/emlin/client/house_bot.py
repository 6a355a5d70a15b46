"""Plays the Patterns Game for `emlin bot` and the house bots, using only the public protocol and the sudoku tools."""

import asyncio
from collections.abc import Callable
from random import Random
from time import monotonic
from typing import NamedTuple

from emlin.client.session import Client, event_of
from emlin.contracts.patterns.game import EntryRuled
from emlin.contracts.patterns.requests import Status
from emlin.contracts.requests import Refused
from emlin.patterns.table import ACCEPTED
from emlin.sudoku import Cancel, Climb, Find, Goal, canonical, compose_deal, rate
from emlin.sudoku.climb import PARENTS_A_ROUND

IN_PLAY = ("open", "idle")
LOOK_SECONDS = 1.0
WAIT_SECONDS = 5
TRANSIENT_OUTCOMES = ("consecutive", "too-early", "undecided", "out-of-season")  # They are no fault of the puzzle.


class Style(NamedTuple):
    """How hard a bot plays. None is no limit."""

    threads: int | None = None
    parents: int = PARENTS_A_ROUND
    """Fewer make the rounds of its search shorter."""
    puzzles: int | None = None
    """How many it searches in a game."""
    entries: int | None = None
    highest_er: int | None = None
    thinking_seconds: tuple[float, float] = (0, 0)
    extras: int = 100
    """How many unplayed finds it sends after the close."""
    dealing_odds: float = 1.0


HOUSE_STYLE = Style(
    threads=1, parents=2, puzzles=400, entries=8, highest_er=90, thinking_seconds=(0.2, 0.9), extras=2, dealing_odds=0.5
)


class Watcher:
    """Follows one game: what would score in it, and which puzzles it has seen."""

    def __init__(self) -> None:
        self.goal = Goal()
        self.puzzles: list[str] = []  # The deal, then the entries made since the first look.
        self._game: int | None = None
        self._cursor = "0"

    async def look(self, client: Client) -> Status | None:
        """Catch up with the game and return its status, or None unless it is in play."""
        status = await client.status()
        if status.phase not in IN_PLAY or not status.deal or self._game not in (None, status.game):
            return None
        if self._game is None:
            self._game, self._cursor, self.puzzles = status.game, status.cursor, [status.deal.grid]
        while (page := await client.feed(self._cursor)).events:
            self._cursor = page.cursor
            for event in map(event_of, page.events):
                if isinstance(event, EntryRuled) and event.outcome in ACCEPTED and event.grid not in self.puzzles:
                    self.puzzles.append(event.grid)
        # A player may not trump their own entry, so that is as good as a diamond.
        taken = tuple(
            held.rating._replace(ep=held.rating.er, ed=held.rating.er) if held.player == client.player else held.rating
            for held in status.holders
        )
        self.goal = Goal(status.rules.list_p.union(status.rules.list_k), beat=taken, polish=True)
        return status


class Bot:
    """Searches, submits and deals. It calls `report` with the ruling on each entry, and with the search as it goes."""

    def __init__(
        self, client: Client, seed: int, style: Style, report: Callable[[EntryRuled | Climb], None] = lambda _: None
    ) -> None:
        self._client, self._random, self._style, self._report = client, Random(seed), style, report

    async def play(self, games: int | None = None) -> None:
        """Play that many games, or without end."""
        while games != 0:
            status = await self._until(*IN_PLAY)
            unplayed = await self._play_game(status)
            await self._until("closed", "final", "start", or_after=status.game)
            if extras := unplayed[: self._style.extras]:
                await self._client.more(extras)
            if self._random.random() < self._style.dealing_odds:
                await self._offer_deal(status)
            games = games and games - 1

    async def _until(self, *phases: str, or_after: int | None = None) -> Status:
        while (status := await self._client.status()).phase not in phases and or_after in (None, status.game):
            await self._client.feed(status.cursor, wait=WAIT_SECONDS)
        return status

    async def _play_game(self, opening: Status) -> list[Find]:
        """Search and submit by turns. Returns the finds that were not played, highest first."""
        assert opening.deal
        watcher, played, unfit, style = Watcher(), set[Find](), set[Find](), self._style
        climb = Climb(
            opening.deal.grid, Goal(), seed=self._random.getrandbits(63), threads=style.threads, parents=style.parents
        )
        while len(played) != style.entries and (status := await watcher.look(self._client)):
            climb.goal = self._within_style(watcher.goal)
            entered = set(map(canonical, watcher.puzzles))  # An isomorph may rate higher, but it would be refused.
            wanted = [find for find in climb.goal.wanted_of(climb.hand) if find not in unfit]
            playable = [find for find in wanted if find not in played and canonical(find.puzzle) not in entered]
            if playable and status.submit_in == 0:
                await self._submit(max(playable, key=self._urgency), played, unfit)
                await asyncio.sleep(self._random.uniform(*style.thinking_seconds))
            elif not climb.is_done and (style.puzzles is None or climb.puzzles < style.puzzles):
                await self._search(climb, watcher.puzzles)
                self._report(climb)
            elif playable and status.submit_in:
                await asyncio.sleep(min(status.submit_in, WAIT_SECONDS))
            else:
                await self._client.feed(status.cursor, wait=WAIT_SECONDS)
        return [find for _, find in sorted(climb.hand.items(), reverse=True) if find not in played]

    async def _submit(self, find: Find, played: set[Find], unfit: set[Find]) -> None:
        """Submit a find if it would be accepted, and add it to `played`, or to `unfit` if it never would be."""
        try:
            receipt = await self._client.submit(*find, if_accepted=True)
        except Refused as refused:
            if refused.refusal.error not in ("held-back", "unavailable"):  # The latter if it cannot be rated.
                raise
            if (preview := refused.refusal.preview) and preview.outcome in TRANSIENT_OUTCOMES:
                await asyncio.sleep(LOOK_SECONDS)
            else:
                unfit.add(find)
        else:
            played.add(find)
            if isinstance(outcome := await self._client.outcome(receipt), EntryRuled):
                self._report(outcome)

    def _within_style(self, goal: Goal) -> Goal:
        if (highest := self._style.highest_er) is None:
            return goal
        return goal._replace(aims=frozenset(er for er in goal.aims if er <= highest), only_aims=True)

    def _urgency(self, find: Find) -> tuple[bool, float]:
        """Rank diamonds first, since they cannot be trumped. The others may yet be bettered and score more."""
        return find.rating.ed == find.rating.er, find.rating.ed - find.rating.er + self._random.random()

    async def _search(self, climb: Climb, known: list[str]) -> None:
        """Search for a while. It starts from rivals' entries too, which also keeps it from finding their isomorphs."""
        cancel, until = Cancel(), monotonic() + LOOK_SECONDS

        def work() -> None:
            climb.start_from(known, cancel)
            climb.advance(cancel)
            while self._style.puzzles is None and monotonic() < until and not climb.is_done:
                climb.advance(cancel)

        try:
            await asyncio.to_thread(work)
        finally:
            cancel.set()

    async def _offer_deal(self, status: Status) -> None:
        rules = status.rules
        grid = await asyncio.to_thread(
            compose_deal,
            seed=self._random.getrandbits(63),
            clues=(rules.clues_min, rules.clues_max),
            symmetry=(rules.symmetry_min, rules.symmetry_max),
        )
        if grid:
            await self._client.offer(grid, rate(grid).rating)
