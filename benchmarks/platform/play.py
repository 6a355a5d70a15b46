"""Bots against `emlin up`: what it uses when idle, how soon it rules, and how many rulings it makes."""

import asyncio
import os
import subprocess
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from itertools import cycle
from pathlib import Path
from statistics import median, quantiles
from time import perf_counter
from typing import NamedTuple

from benchmarks.platform.history import RULES, deal, hand
from benchmarks.platform.meters import EMLIN, children, cpu_seconds, megabytes, metered
from benchmarks.reporting import show_seconds
from emlin.client import connect
from emlin.client.session import Client
from emlin.contracts.directory import PlayerAdded
from emlin.contracts.patterns.host import PlayOrdered
from emlin.contracts.patterns.puzzles import Claim
from emlin.errors import BadInput
from emlin.eventlog.players import add_player
from emlin.platform import credentials
from emlin.platform.local.installation import with_addresses
from emlin.platform.local.servers import free_port
from emlin.platform.service import Context, open_context
from emlin.platform.settings import Settings
from emlin_scorer import hosting

ARENAS, BOTS_EACH = 10, 5
POSTS_ALONE, POSTS_EACH = 120, 30
IDLE_SECONDS = 5

Table = list[list[str]]


class Waited(NamedTuple):
    first: float
    rated: float | None  # None if the ruling needed no rating.


async def credential(context: Context, player: str) -> str:
    password = await add_player(context.log, PlayerAdded(player=player, name=player))
    return credentials.credential(context.settings, player, password or "")


async def take_turns(bots: Sequence[Client], claims: Sequence[Claim]) -> list[Waited]:
    """One post at a time, each timed from before it is sent until its bot has read the ruling."""
    waits = []
    for bot, claim in zip(cycle(bots), claims):
        began, times = perf_counter(), []
        receipt = await bot.submit(claim.grid, claim.rating)
        async for item in bot.follow(receipt.cursor):
            if item.type == "EntryRuled" and item.data["post"] == receipt.post:
                times.append(perf_counter() - began)
                if item.data["verified"]:
                    break
        waits.append(Waited(times[0], times[-1] if times[1:] else None))
    return waits


@asynccontextmanager
async def up(folder: Path) -> AsyncIterator[tuple[int, Context]]:
    settings = Settings(data=folder, nats_port=free_port(), web_port=free_port(), postgres_url=None, nats_url=None)
    process = subprocess.Popen([*EMLIN, "up"], env=os.environ | settings.as_environment(), stdout=subprocess.DEVNULL)
    try:
        async with asyncio.timeout(120):
            while not (folder / "logs/scorer.log").exists():
                await asyncio.sleep(0.1)
        async with open_context(with_addresses(settings)) as context:
            yield process.pid, context
    finally:
        process.terminate()
        process.wait()


async def open_game(context: Context, stack: AsyncExitStack, arena: str, **changes: object) -> list[Client]:
    await hosting.create_arena(context.log, arena, RULES | changes)
    urls = [await credential(context, f"{arena}-{number}") for number in range(BOTS_EACH)]
    if not await credentials.is_admitted(urls[-1]):
        raise BadInput("NATS does not admit the bots")
    bots = [await stack.enter_async_context(connect(url, arena)) for url in urls]
    dealt = deal(0)
    await bots[-1].outcome(await bots[-1].offer(dealt.grid, dealt.rating))
    await hosting.give_order(context.log, arena, PlayOrdered())
    while (await bots[0].status()).phase != "open":
        await asyncio.sleep(0.05)
    return bots


async def _idle(pid: int, title: str) -> list[str]:
    await asyncio.sleep(2)
    with metered(pid) as spent:
        await asyncio.sleep(IDLE_SECONDS)
    return [title, f"{spent.cpu / spent.wall:.1%}", f"{megabytes(pid):,.0f} MB"]


def _latencies(title: str, waits: list[Waited]) -> Iterator[list[str]]:
    rated = [each.rated for each in waits if each.rated]
    for what, times in (("first ruling", [each.first for each in waits]), ("verified, if it needs a rating", rated)):
        yield [f"{title}: {what}", f"{len(times):,}", *map(show_seconds, (median(times), quantiles(times, n=20)[-1]))]


def processes_of(pid: int) -> dict[str, int]:
    names = {}
    for child in children(pid):
        with suppress(OSError):
            program, *arguments = Path(f"/proc/{child}/cmdline").read_text().strip("\0").split("\0")
            names[arguments[-1] if "serve" in arguments else Path(program).name] = child
    return names


async def measure(folder: Path) -> list[Table]:
    claims = hand(deal(0).grid, POSTS_EACH * BOTS_EACH, 3000)
    async with up(folder) as (pid, context), AsyncExitStack() as stack:
        alone = await open_game(context, stack, "alone")
        idle = [await _idle(pid, "One arena")]
        calm = await take_turns(alone, claims[:POSTS_ALONE])

        arenas = await asyncio.gather(*(open_game(context, stack, f"arena-{number}") for number in range(ARENAS)))
        processes = processes_of(pid)
        before, first = {name: cpu_seconds(each) for name, each in processes.items()}, await context.log.last_position()
        with metered(pid) as spent:
            turns = (take_turns([bot], claims[seat::BOTS_EACH]) for bots in arenas for seat, bot in enumerate(bots))
            busy = [waited for waits in await asyncio.gather(*turns) for waited in waits]
        shares = {name: cpu_seconds(each) - before[name] for name, each in processes.items()}
        events = await context.log.last_position() - first
        idle.append(await _idle(pid, f"{ARENAS + 1} arenas"))

    crowd = f"{ARENAS * BOTS_EACH} bots in {ARENAS} arenas"
    return [
        [
            ["From post to", "Posts", "Median", "95th percentile"],
            *_latencies("One at a time", calm),
            *_latencies(crowd, busy),
        ],
        [
            [f"{crowd}, never pausing", "Measured"],
            ["Rulings a second", f"{len(busy) / spent.wall:,.0f}"],
            ["Events for each ruling", f"{events / len(busy):.1f}"],
            ["CPU for each ruling", show_seconds(spent.cpu / len(busy))],
            *([f"of which {name}", f"{1000 * cpu / len(busy):.2f} ms"] for name, cpu in sorted(shares.items())),
        ],
        [["`emlin up`, idle", "Share of one core", "Memory"], *idle],
    ]
