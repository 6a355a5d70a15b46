"""The load: bots that play whole games, and keep every receipt."""

import asyncio
from itertools import count, islice
from typing import NamedTuple

from emlin import sudoku
from emlin.contracts.patterns.requests import Receipt
from emlin.sudoku.rater import rate
from emlin.sudoku.rating import Rating

ENTRIES = 10  # In a game. After that the bots resign, or in every other game leave it to time out.
QUICK_TO_RATE = Rating(80, 0, 0)

# A game times out in less time than a long outage lasts.
RULES = {
    "lightning": 1,
    "idle_entries": 1,
    "stock": 1,
    "wait_open": "0.5s",
    "wait_round": 0,
    "wait_idle": "1.5s",
    "wait_closed": "1.5s",
    "wait_start": "1s",
    "wait_final": "0.5s",
    "wait_tie": 0,
    "wait_poll": "1s",
    "wait_post": "1s",
}


class Acknowledged(NamedTuple):
    arena: str
    request: str
    receipt: Receipt


class Player:
    def __init__(self, client, random, ledger):
        self._client, self._random, self._ledger = client, random, ledger
        self._keys = count()
        self._deal, self._hand, self._has_resigned = None, [], False

    async def play(self, is_over):
        while not is_over():
            await self._move(await self._client.status())
            await asyncio.sleep(self._random.uniform(0.1, 0.4))

    async def send(self, request, *arguments):
        """Now and then twice, as a bot would that had missed the reply."""
        key = str(next(self._keys))
        for _ in range(self._random.choice([1, 1, 1, 2])):
            receipt = await getattr(self._client, request)(*arguments, key=key)
            self._ledger.append(Acknowledged(self._client.arena, request, receipt))
        return receipt

    async def _move(self, status):
        if status.phase not in ("open", "idle"):
            return await self.send("post", "Good game.")
        if status.deal.grid != self._deal:
            self._deal, self._has_resigned = status.deal.grid, False
            self._hand = await asyncio.to_thread(hand_for, self._deal, self._random.getrandbits(32), 30)
            if self._random.random() < 0.3:
                return await self._offer()
        if status.entries < ENTRIES and status.submit_in == 0 and self._hand:
            held = {holding.rating.er for holding in status.holders}
            self._hand.sort(key=lambda each: each[1].er not in held)
            grid, rating = self._hand.pop()
            return await self.send("submit", grid, rating if self._random.random() < 0.85 else "9.9/1.2/1.2")
        if status.entries >= ENTRIES and status.game % 2 == 0 and not self._has_resigned:
            self._has_resigned = True
            return await self.send("resign")
        return await self.send("post", "Still thinking.")

    async def _offer(self):
        if grid := await asyncio.to_thread(sudoku.compose_deal, seed=self._random.getrandbits(63)):
            await self.send("offer", grid, rate(grid).rating)


def hand_for(deal, seed, size):
    rated = ((grid, rate(grid, at_most=QUICK_TO_RATE)) for grid in islice(sudoku.search(deal, seed=seed), size))
    return [(grid, each.rating) for grid, each in rated if each.status == "rated"]
