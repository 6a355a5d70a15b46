"""The bot that plays practice games. It uses nothing but the public protocol and emlin's sudoku tools."""

import asyncio
import random
from itertools import islice
from typing import NoReturn

from emlin import sudoku
from emlin.client.session import Client
from emlin.contracts.bots import Status
from emlin.sudoku.rater import Cancel, rate
from emlin.sudoku.rating import Rating

SEARCHED = 400
ENTRIES = 8
EXTRAS = 2
THINKING_SECONDS = (0.2, 0.9)

_QUICK_TO_RATE = Rating(93, 0, 0)

Hand = dict[str, Rating]


class HouseBot:
    def __init__(self, client: Client, seed: int) -> None:
        self._client = client
        self._random = random.Random(seed)

    async def play(self) -> NoReturn:
        while True:
            status = await self._until("open", "idle")
            assert status.deal
            hand = await self._search(status.deal.grid)
            await self._enter(hand)
            await self._until("closed", "final", "start")
            if hand:
                await self._client.more(islice(hand.items(), EXTRAS))
            await self._offer_deal(status)

    async def _until(self, *phases: str) -> Status:
        while (status := await self._client.status()).phase not in phases:
            await self._client.feed(status.cursor, wait=5)
        return status

    async def _search(self, deal: str) -> Hand:
        """The best puzzle found for each ER."""
        cancel, seed = Cancel(), self._random.getrandbits(63)

        def work() -> Hand:
            best: dict[int, tuple[Rating, str]] = {}
            for grid in islice(sudoku.search(deal, seed=seed, cancel=cancel), SEARCHED):
                rated = rate(grid, at_most=_QUICK_TO_RATE, cancel=cancel)
                if rated.status == "rated":
                    best[rated.rating.er] = max(best.get(rated.rating.er, (rated.rating, grid)), (rated.rating, grid))
            return {grid: rating for rating, grid in best.values()}

        try:
            return await asyncio.to_thread(work)
        finally:
            cancel.set()

    async def _enter(self, hand: Hand) -> None:
        """Play from the hand, leaving in it what was not played."""
        for _ in range(ENTRIES):
            await asyncio.sleep(self._random.uniform(*THINKING_SECONDS))
            status = await self._await_turn()
            held = {holding.rating.er: holding for holding in status.holders}
            playable = [
                grid
                for grid, rating in hand.items()
                if rating.er not in held
                or (rating > held[rating.er].rating and held[rating.er].player != self._client.player)
            ]
            if status.submit_in is None or not playable:
                return
            grid = self._random.choice(playable)
            await self._client.outcome(await self._client.submit(grid, hand.pop(grid)))

    async def _await_turn(self) -> Status:
        while (status := await self._client.status()).phase in ("open", "idle") and status.submit_in != 0:
            if status.submit_in:
                await asyncio.sleep(status.submit_in)
            else:
                await self._client.feed(status.cursor, wait=5)
        return status

    async def _offer_deal(self, status: Status) -> None:
        rules = status.rules
        grid = await asyncio.to_thread(
            sudoku.compose_deal,
            seed=self._random.getrandbits(63),
            clues=(rules.clues_min, rules.clues_max),
            symmetry=(rules.symmetry_min, rules.symmetry_max),
        )
        if grid and self._random.random() < 0.5:
            await self._client.offer(grid, rate(grid).rating)
