"""The same work on a short log and on a long one, by turns, in two databases of one Postgres."""

import asyncio
import os
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from itertools import permutations
from pathlib import Path
from statistics import median

from benchmarks.platform.history import READERS, deal, hand, load
from benchmarks.platform.meters import Spent, cpu_seconds, metered, peak_of
from benchmarks.platform.play import Table, credential, take_turns
from benchmarks.reporting import show_seconds
from emlin.client import connect
from emlin.client.session import Client
from emlin.contracts.patterns.arenas import arena_scope
from emlin.contracts.patterns.host import RulesOrdered
from emlin.eventlog.players import password_hashes
from emlin.platform import credentials
from emlin.platform.bus.relay import relay_lag
from emlin.platform.local.installation import Installation, open_installation
from emlin.platform.local.servers import free_port
from emlin.platform.service import Context, open_context
from emlin.platform.settings import Settings
from emlin_scorer import hosting

SERVICES = ("relay", "gateway", "rater", *READERS)
ROUNDS, POSTS = 3, 50
STARTS = 2
PATIENCE_SECONDS = 120

_RENAMINGS = map("".join, permutations("123456789"))


@dataclass
class Referee:
    installation: Installation
    context: Context
    events: int
    bots: list[Client]

    @property
    def pids(self) -> list[int]:
        assert self.installation.nats
        return [child.pid for child in (self.installation.nats.child, *self.installation.services.values())]

    async def fill_bus(self) -> Spent:
        self.installation.start_service("relay")
        with metered(*self.pids) as spent:
            while await relay_lag(self.context.log, self.context.jetstream):
                await asyncio.sleep(0.2)
        return spent

    async def open(self, stack: AsyncExitStack) -> None:
        for name in SERVICES[1:]:
            self.installation.start_service(name)
        urls = [await credential(self.context, player) for player in ("bo", "cy")]
        self.installation.set_players(await password_hashes(self.context.log))
        await credentials.is_admitted(urls[-1])
        self.bots += [await stack.enter_async_context(connect(url)) for url in urls]
        await asyncio.wait_for(self.use_every_service(), PATIENCE_SECONDS)

    async def use_every_service(self) -> None:
        bot, grid = self.bots[0], deal(0).grid.translate(str.maketrans("123456789", next(_RENAMINGS)))
        await bot.status()
        await asyncio.gather(
            bot.outcome(await bot.offer(grid, "1.2/1.2/1.2")),
            bot.check(grid),
            self.context.log.append(arena_scope("quiet"), RulesOrdered(changes={})),
            hosting.give_order(self.context.log, "main", RulesOrdered(changes={})),
        )

    async def restart(self, name: str) -> float:
        """The CPU time of a new process, by when it has done its first piece of work."""
        child = self.installation.services[name]
        await asyncio.to_thread(child.start)
        await asyncio.wait_for(self.use_every_service(), PATIENCE_SECONDS)
        return cpu_seconds(child.pid)


@asynccontextmanager
async def _referee(folder: Path, url: str, export: Path, copies: int) -> AsyncIterator[Referee]:
    settings = Settings(data=folder, postgres_url=url, nats_url=None, nats_port=free_port())
    with open_installation(settings) as installation:
        async with open_context(installation.settings) as context:
            yield Referee(installation, context, await load(context.log, export, copies), [])


def _row(title: str, pair: list[float], show: Callable[[float], str] = show_seconds) -> list[str]:
    return [title, *map(show, pair), f"{pair[1] / pair[0]:.2f}x"]


async def _rulings(referees: list[Referee], postgres_pid: int) -> Table:
    claims = hand(deal(0).grid, ROUNDS * POSTS, 3000)
    cpu, waits = [0.0, 0.0], [[], []]
    for first in range(0, len(claims), POSTS):
        for side, referee in enumerate(referees):
            with metered(postgres_pid, *referee.pids) as spent:
                waits[side] += await take_turns(referee.bots, claims[first : first + POSTS])
            cpu[side] += spent.cpu / len(claims)
    medians = [median(waited.first for waited in each) for each in waits]
    return [_row("A ruling: CPU of servers and services", cpu), _row("A ruling: median wait", medians)]


async def _starts(referees: list[Referee]) -> Table:
    rows = []
    for name in SERVICES:
        turns = [[await referee.restart(name) for referee in referees] for _ in range(STARTS)]
        rows.append(_row(f"Start of {name}: CPU", list(map(min, zip(*turns, strict=True)))))
    for referee in referees:
        await referee.context.log.database.execute("DELETE FROM snapshots")
    return [*rows, _row("Start of scorer with no snapshot: CPU", [await each.restart("scorer") for each in referees])]


def _peaks(urls: list[str], exports: list[Path]) -> list[list[tuple[float, float]]]:
    exporting = [peak_of(["log", "export"], {"EMLIN_POSTGRES_URL": url}) for url in urls]
    return [exporting, [peak_of(["log", "verify", os.fspath(path)], {}) for path in exports]]


async def measure(folder: Path, urls: list[str], exports: list[Path], copies: int, postgres_pid: int) -> list[Table]:
    async with AsyncExitStack() as stack:
        referees = [
            await stack.enter_async_context(_referee(folder / f"log-{side}", urls[side], exports[side], times))
            for side, times in enumerate((1, copies))
        ]
        short, long = referees
        await short.fill_bus()
        filling, peaks = await asyncio.gather(long.fill_bus(), asyncio.to_thread(_peaks, urls, exports))
        size = await long.context.log.database.fetchval("SELECT pg_total_relation_size('events')")
        for referee in referees:
            await referee.open(stack)
        rows = [*await _rulings(referees, postgres_pid), *await _starts(referees)]

    sizes = {"export": (short.events, long.events), "verify": (short.events, long.events // copies)}
    memory = [
        [f"`emlin log {command}`", f"{events:,}", f"{peak:.0f} MB", show_seconds(cpu)]
        for (command, counts), measured in zip(sizes.items(), peaks, strict=True)
        for events, (peak, cpu) in zip(counts, measured, strict=True)
    ]
    return [
        [["As the log grows", *(f"{each.events:,} events" for each in referees), "Ratio"], *rows],
        [["Command", "Events", "Peak memory", "CPU"], *memory],
        [
            ["The long log", "Measured"],
            ["Bytes in Postgres for each event, with indexes", f"{size / long.events:,.0f}"],
            ["From starting the relay until an empty NATS is up to date", show_seconds(filling.wall)],
        ],
    ]
