"""500 arenas, each with a game open: how soon all rule again after a fault, and what they cost when idle."""

import asyncio
import signal
import tempfile
from collections.abc import Iterator
from pathlib import Path
from time import perf_counter

import psutil

from benchmarks.platform.history import RULES, deal, hand
from benchmarks.platform.meters import megabytes, metered
from benchmarks.platform.play import credential, up
from benchmarks.reporting import describe_machine, show_seconds, table
from emlin.client import connect
from emlin.contracts.patterns.host import PlayOrdered
from emlin.contracts.patterns.puzzles import Claim
from emlin.platform import credentials
from emlin.platform.addresses import login_in
from emlin.platform.service import Context
from emlin_scorer import hosting

ARENAS, BOTS = 500, 20
PAUSE_SECONDS, IDLE_SECONDS = 2, 20

NAMES = [f"arena-{number}" for number in range(ARENAS)]


async def open_games(context: Context, names: list[str], url: str) -> None:
    dealt = deal(0)
    for name in names:
        await hosting.create_arena(context.log, name, RULES)
        async with connect(url, name) as bot:
            await bot.outcome(await bot.offer(dealt.grid, dealt.rating))
            await hosting.give_order(context.log, name, PlayOrdered())
            while (await bot.status()).phase != "open":
                await asyncio.sleep(0.1)


async def rule_everywhere(urls: list[str], claim: Claim) -> list[float]:
    """Submit in every arena. Gives the times at which the rulings were read, in order."""
    times = []

    async def play(names: list[str], url: str) -> None:
        async with connect(url, patience=300) as bot:
            for bot.arena in names:
                await bot.outcome(await bot.submit(claim.grid, claim.rating))
                times.append(perf_counter())

    await asyncio.gather(*(play(NAMES[seat::BOTS], url) for seat, url in enumerate(urls)))
    return times


async def outages(context: Context) -> int:
    return await context.log.database.fetchval("SELECT count(*) FROM events WHERE type = 'VenueInterrupted'")


async def until_quiet(context: Context) -> None:
    last = None
    while last != (last := await context.log.last_position()):
        await asyncio.sleep(3)


async def measure(folder: Path) -> tuple[list[list[str]], str]:
    claims: Iterator[Claim] = iter(hand(deal(0).grid, 3, 3000))
    rows = []

    async def recover(title: str, context: Context, urls: list[str], since: float, outages_before: int) -> None:
        times = await rule_everywhere(urls, next(claims))
        await until_quiet(context)
        seconds = (show_seconds(each - since) for each in (times[0], times[-1]))
        rows.append([title, *seconds, f"{await outages(context) - outages_before:,}"])

    async with up(folder) as (pid, context):
        dealers, first, second, third = [
            [await credential(context, f"{team}-{seat}") for seat in range(BOTS)] for team in "abcd"
        ]
        await credentials.is_admitted(third[-1])
        await asyncio.gather(*(open_games(context, NAMES[seat::BOTS], url) for seat, url in enumerate(dealers)))
        await until_quiet(context)
        await recover("Nothing", context, first, perf_counter(), await outages(context))

        (gateway,) = (each for each in psutil.Process(pid).children() if each.cmdline()[-1] == "gateway")
        before = await outages(context)
        gateway.send_signal(signal.SIGSTOP)
        await asyncio.sleep(PAUSE_SECONDS)
        gateway.send_signal(signal.SIGCONT)
        await recover(f"A {PAUSE_SECONDS} s pause of the gateway", context, second, perf_counter(), before)
        before = await outages(context)

    (folder / "logs/scorer.log").unlink()  # `up` waits for it to appear.
    began = perf_counter()
    async with up(folder) as (pid, context):
        third = [credentials.credential(context.settings, *login_in(url)) for url in third]  # NATS has another port.
        await recover("A restart of `emlin up`", context, third, began, before)
        with metered(pid) as spent:
            await asyncio.sleep(IDLE_SECONDS)
        return rows, f"Idle, they take {spent.cpu / spent.wall:.1%} of one core and {megabytes(pid):,.0f} MB."


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        rows, idle = asyncio.run(measure(Path(folder)))
    headings = [f"{ARENAS} arenas, after", "First ruling", "A ruling in every arena", "Outage events"]
    print(describe_machine(), table(headings, rows), idle, sep="\n\n")


if __name__ == "__main__":
    main()
