"""Whether the site slows as its catalogue grows, and whether live viewers slow the referee. See docs/web.md.

Both are ratios of two sides that are measured in turn, on real servers with every service in its own process.
"""

import argparse
import asyncio
import multiprocessing
import random
import statistics
import sys
import tempfile
import time
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path

import httpx

from emlin.client import connect
from emlin.contracts.directory import PlayerAdded
from emlin.contracts.patterns.arenas import arena_scope
from emlin.contracts.patterns.game import PastGameListed, PatternDealt
from emlin.contracts.patterns.host import PlayOrdered
from emlin.contracts.patterns.puzzles import Claim, Listed
from emlin.errors import Unreachable
from emlin.eventlog.players import add_player, password_hashes
from emlin.eventlog.store import Caused, open_log
from emlin.patterns.reading import deal_of
from emlin.platform import credentials
from emlin.platform.local.installation import open_installation
from emlin.platform.local.servers import free_port
from emlin.platform.service import service_names
from emlin.platform.settings import Settings
from emlin.sudoku.rating import Rating
from emlin_scorer import hosting
from emlin_scorer.projections.projector import catch_up

PER_GAME, NAMES, BLOCK = 100, 50, 10
PAGE_RATIO_MAX, RULING_RATIO_MAX = 3, 1.5
RULES = {"wait_open": 0, "wait_round": 0, "wait_submit": 0, "stock": 0, "self_trump": True}

_LINES = (Path(__file__).parents[1] / "tests/fixtures/patterns/one-pattern.txt").read_text().splitlines()
DEAL, *_POOL = (Claim(grid=grid, rating=rating) for grid, rating in map(str.split, _LINES))
# In rising order, so that each is accepted.
ENTRIES = sorted({each.rating: each for each in _POOL if each.rating != DEAL.rating}.values(), key=lambda c: c.rating)

# Listings carry no scores, so the players' records are made up from the puzzles.
RESULTS = """
    INSERT INTO results SELECT arena, game, player, player, sum(ordinal), 1, false, false, count(*), count(*), 0,
        max(rating) FROM puzzles WHERE NOT verified GROUP BY arena, game, player;
    INSERT INTO careers SELECT arena, player, player, count(*), 0, 0, sum(score), max(score), sum(entries),
        sum(standing), 0, max(hardest) FROM results GROUP BY arena, player"""


def made_up_game(number):
    """Random digits on a random pattern. A few players are far busier than the rest; a third of it is pearls."""
    chance = random.Random(number)
    cells = set(chance.sample(range(81), chance.randint(19, 29)))
    players = chance.choices(range(NAMES), [1 / rank for rank in range(1, NAMES + 1)], k=8)
    listing = []
    for ordinal in range(1, PER_GAME + 1):
        digits = chance.choices("123456789", k=81)
        grid = "".join(digit if cell in cells else "." for cell, digit in enumerate(digits))
        er = chance.randint(12, 118)
        ep = er if chance.random() < 1 / 3 else chance.randint(12, er)
        rating = Rating(er, ep, ep if chance.random() < 1 / 2 else chance.randint(12, ep))
        listing.append(Listed(grid=grid, rating=rating, ordinal=ordinal, mark="-", player=f"p{chance.choice(players)}"))
    return PatternDealt(game=number, deal=deal_of(listing[0], None, None)), PastGameListed(game=number, listing=listing)


class Referee:
    def __init__(self, installation, log, stack):
        self.installation, self.log, self.stack = installation, log, stack
        self.port = installation.settings.web_port
        self.urls = []

    async def load(self, games):
        """Through the log and the projector, as a host's earlier games come in."""
        for number in range(1, games + 1):
            await self.log.append_all(arena_scope("main"), [Caused(event) for event in made_up_game(number)])
        await catch_up(self.log, "main")
        await self.log.database.execute(RESULTS)
        await self.log.database.execute("ANALYZE")

    async def start(self):
        for player in ("one", "two"):
            password = await add_player(self.log, PlayerAdded(player=player, name=player))
            self.urls.append(credentials.credential(self.installation.settings, player, password))
        self.installation.set_players(await password_hashes(self.log))
        for name in service_names():
            self.installation.start_service(name)
        assert await credentials.is_admitted(self.urls[0])

    async def open_game(self, arena):
        with suppress(Unreachable):  # The scorer may still be reading the earlier games; the order stands.
            await hosting.create_arena(self.log, arena, RULES)
        players = [await self.stack.enter_async_context(connect(url, arena)) for url in self.urls]
        await players[1].outcome(await players[1].offer(DEAL.grid, DEAL.rating))
        await self.log.append(arena_scope(arena), PlayOrdered())
        while (await players[0].status()).phase != "open":
            await asyncio.sleep(0.2)
        return players


@asynccontextmanager
async def referee(games):
    async with AsyncExitStack() as stack:
        settings = Settings(data=stack.enter_context(tempfile.TemporaryDirectory()), web_port=free_port())
        installation = stack.enter_context(open_installation(settings))
        made = Referee(
            installation, await stack.enter_async_context(open_log(installation.settings.postgres_url)), stack
        )
        await made.load(games)
        await made.start()
        yield made


async def ruling_seconds(players, index):
    """From sending an entry until its verified ruling has come back."""
    player, began = players[index % 2], time.perf_counter()
    ruled = await player.outcome(await player.submit(ENTRIES[index].grid, ENTRIES[index].rating))
    assert ruled.outcome == "standing", ruled
    return time.perf_counter() - began


def addresses(games, cursor):
    known = made_up_game(7)[1].listing[50].grid
    searches = {
        "hardest first": "",
        "a page deep in the list": f"after={cursor}",
        "ER range": "er_min=7.0&er_max=7.5",
        "EP and ED bounds": "ep_min=9.0&ed_min=8.0",
        "pearls": "only=pearls",
        "diamonds, easiest first": "only=diamonds&order=easiest",
        "clue count": "clues=24",
        "busiest player": "player=p0",
        "player, clues and pearls": "player=p0&clues=24&only=pearls",
        "player, diamonds and ER": "player=p1&only=diamonds&er_min=9.0",
        "no such player": "player=nobody",
        "pattern": f"pattern={known}",
        "isomorph": f"isomorph={known.translate(str.maketrans('12', '21'))}",
        "one game": "game=7",
        "verified only": "source=verified",
    }
    pages = {"present game": "", "past games": "/games", "players": "/players", "one player": "/players/p0"}
    pages |= {
        "game at an entry": f"/games/{games + 1}?at=5",
        "entry": f"/games/{games + 1}/entries/5",
        "rules": "/rules",
    }
    return (
        {f"search: {name}": f"/api/catalogue?limit=40&{query}" for name, query in searches.items()}
        | {"page: catalogue": "/catalogue", "download: one pattern": f"/catalogue.csv?pattern={known}"}
        | {f"page: {name}": f"/arenas/main{path}" for name, path in pages.items()}
    )


async def compare_sizes(sizes, repeats):
    async with AsyncExitStack() as stack:
        http, sides = await stack.enter_async_context(httpx.AsyncClient(timeout=60, trust_env=False)), []
        for size in sizes:
            side = await stack.enter_async_context(referee(size // PER_GAME))
            players = await side.open_game("main")
            for index in range(BLOCK):
                await ruling_seconds(players, index)
            paths = addresses(size // PER_GAME, "60000000.1.1.main")
            sides.append({name: f"http://127.0.0.1:{side.port}{path}" for name, path in paths.items()})
        print(f"| Median ms | {sizes[0]:,} puzzles | {sizes[1]:,} | Ratio |\n| --- | ---: | ---: | ---: |")
        ratios = []
        for name in sides[0]:
            times = [[], []]
            for _ in range(repeats + 1):
                for side, taken in zip(sides, times, strict=True):
                    taken.append((await http.get(side[name])).raise_for_status().elapsed.total_seconds())
            small, large = (1000 * statistics.median(taken[1:]) for taken in times)
            ratios.append(large / small)
            print(f"| {name} | {small:.1f} | {large:.1f} | {ratios[-1]:.2f} |", flush=True)
    return max(ratios) < PAGE_RATIO_MAX


def view(port, arena, count, pipe):
    """Reports once when every viewer has the page, and again when every one has seen the last entry."""

    async def until(reader, text):
        seen = b""
        while text not in seen:
            piece = await reader.read(1 << 20)
            assert piece, "the stream has ended"
            seen = seen[-len(text) :] + piece

    async def main():
        streams = [await asyncio.open_connection("127.0.0.1", port, limit=1 << 20) for _ in range(count)]
        for _, writer in streams:
            writer.write(f"GET /arenas/{arena}/live HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
        for ordinal in (1, len(ENTRIES) + 1):
            await asyncio.gather(*(until(reader, f"Entry {ordinal}\\".encode()) for reader, _ in streams))
            pipe.send(ordinal)

    asyncio.run(main())


def ninth_decile(times):
    return statistics.quantiles(times, n=10)[-1]


async def compare_audiences(viewers, games):
    """The same game in two arenas, one of them watched, a block of entries at a time."""
    times = {"quiet": [], "watched": []}
    async with referee(0) as side:
        for game in range(games):
            players = {name: await side.open_game(f"{name}{game}") for name in times}
            spawning = multiprocessing.get_context("spawn")
            ours, theirs = spawning.Pipe()
            spawning.Process(target=view, args=(side.port, f"watched{game}", viewers, theirs), daemon=True).start()
            theirs.close()
            await asyncio.to_thread(ours.recv)
            for first in range(0, len(ENTRIES), BLOCK):
                for name, taken in times.items():
                    for index in range(first, min(first + BLOCK, len(ENTRIES))):
                        taken.append(await ruling_seconds(players[name], index))
                        await asyncio.sleep(random.Random(index).uniform(0, 0.1))
                    await asyncio.sleep(0.5)
            await asyncio.to_thread(ours.recv)
    print(f"| ms for {len(times['quiet'])} rulings | No viewers | {viewers} | Ratio |\n| --- | ---: | ---: | ---: |")
    ratios = []
    for name, summary in (("median", statistics.median), ("mean", statistics.mean), ("90th percentile", ninth_decile)):
        quiet, watched = (1000 * summary(taken) for taken in times.values())
        ratios.append(watched / quiet)
        print(f"| {name} | {quiet:.1f} | {watched:.1f} | {ratios[-1]:.2f} |", flush=True)
    return max(ratios) <= RULING_RATIO_MAX


def main():
    parser = argparse.ArgumentParser(description=__doc__, epilog="example: python -m benchmarks.web viewers")
    parser.add_argument("part", choices=["catalogue", "viewers"])
    parser.add_argument("--sizes", type=int, nargs=2, default=[5000, 500_000], metavar="N", help="puzzles on each side")
    parser.add_argument("--repeats", type=int, default=21, help="requests for each address")
    parser.add_argument("--viewers", type=int, default=200)
    parser.add_argument("--games", type=int, default=3, help="games on each side, for the viewers")
    options = parser.parse_args()
    if options.part == "catalogue":
        return asyncio.run(compare_sizes(options.sizes, options.repeats))
    return asyncio.run(compare_audiences(options.viewers, options.games))


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
