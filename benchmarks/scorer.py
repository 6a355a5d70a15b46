"""Whether the scorer's cost stays flat as a game grows: python -m benchmarks.scorer

It exits with 1 if a cost grows by more than half, or if the 95th percentile of rulings in another arena is 100 ms.
"""

import asyncio
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import AsyncExitStack
from functools import partial, reduce
from itertools import cycle
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory
from time import process_time
from typing import Any, NamedTuple

from benchmarks.platform.history import deal, hand
from benchmarks.platform.meters import metered
from benchmarks.platform.play import open_game, processes_of, take_turns, up
from benchmarks.reporting import describe_machine, show_seconds, table
from emlin.client.session import Client
from emlin.contracts.patterns.arenas import arena_scope
from emlin.contracts.patterns.game import MoreReported
from emlin.contracts.patterns.host import ClosingOrdered
from emlin.contracts.patterns.puzzles import Claim
from emlin.contracts.patterns.requests import BATCH_MAX
from emlin.patterns.series import NEW_SERIES, evolve
from emlin.platform.service import Context
from emlin_scorer import hosting
from emlin_scorer.pages.drawing import game_regions
from emlin_scorer.projections.report import report_on
from tests.long_games import FALSE_CLAIM, LongMatch
from tests.scorer.test_reports import history_of

SMALL, LARGE = 150, 4800
GROWTH_MAX, RULING_SECONDS_MAX = 1.5, 0.1
CALM_POSTS = 50
REST_SECONDS = 0.05  # Between posts in the other arena.


class Cost(NamedTuple):
    what: str
    small: float
    large: float


def cpu_of(work: Callable[[], object]) -> float:
    began = process_time()
    work()
    return process_time() - began


def _costs_of_each(size: int, prepare: Callable[[Any], object], play: Callable[[Any], object]) -> tuple[float, float]:
    """CPU to decide, and to fold again. Short games are repeated, so that every size has as many puzzles in all."""
    deciding = folding = 0.0
    for _ in range(LARGE // size):
        prepare(match := LongMatch())
        deciding += cpu_of(partial(play, match))
        folding += cpu_of(partial(reduce, evolve, match.events, NEW_SERIES))
    return deciding / LARGE, folding / LARGE


def in_memory() -> Iterator[Cost]:
    plays: dict[str, Callable[[int, Any], object]] = {
        "a `more` puzzle": lambda size, match: match.send_more(size),
        "a misrated `more` puzzle": lambda size, match: match.send_more(size, rating=FALSE_CLAIM),
        "a valid entry": lambda size, match: match.enter("valid", size),
        "an invalid entry": lambda size, match: match.enter("invalid", size),
        "a misrated entry": lambda size, match: match.enter("misrated", size),
    }
    for what, play in plays.items():
        prepare = LongMatch.close if "more" in what else id
        small, large = (_costs_of_each(size, prepare, partial(play, size)) for size in (SMALL, LARGE))
        yield Cost(f"{what}: the rules alone", small[0], large[0])
        yield Cost(f"{what}: folding it again", small[1], large[1])


def past_page(entries: int) -> list[str]:
    match = LongMatch()
    match.enter("valid", entries // 2)
    match.enter("invalid", entries // 2)
    began = process_time()
    history = history_of(match)

    def draw(at: int) -> int:
        regions = game_regions("main", report_on(history, at, is_brief=True), [], None, is_live=False)
        return len("".join(regions.values()).encode())

    size, first = draw(entries - 1), process_time() - began
    later = median(cpu_of(partial(draw, at)) for at in range(entries // 2, entries, entries // 40))
    return [f"{entries:,}", show_seconds(first), show_seconds(later), f"{size / 1000:.0f} KB"]


async def _closed_game(context: Context, stack: AsyncExitStack, arena: str) -> Client:
    bot, *_ = await open_game(context, stack, arena, wait_start="1h")
    await hosting.give_order(context.log, arena, ClosingOrdered(reason="for the extra puzzles"))
    while (await bot.status()).phase != "closed":
        await asyncio.sleep(0.05)
    return bot


async def _send_more(context: Context, arena: str, bot: Client, claims: Sequence[Claim]) -> None:
    """Returns once the last batch has been reported."""
    for start in range(0, len(claims), BATCH_MAX):
        receipt = await bot.more((claim.grid, claim.rating) for claim in claims[start : start + BATCH_MAX])
    while True:
        await asyncio.sleep(0.1)
        last = await context.log.last_in(arena_scope(arena), "game/1")
        if last and isinstance(event := last.event(), MoreReported) and event.post == receipt.post:
            return


async def on_services(folder: Path) -> tuple[Cost, list[float], list[float]]:
    """The CPU of the scorer's process for a puzzle, and another arena's waits before and during a run of its own."""
    claims = hand(deal(0).grid, LARGE, 2 * LARGE)
    assert len(claims) == LARGE
    async with up(folder) as (pid, context), AsyncExitStack() as stack:

        async def cpu_for_each(arena: str, size: int) -> float:
            bot = await _closed_game(context, stack, arena)
            with metered(processes_of(pid)["scorer"]) as spent:
                await _send_more(context, arena, bot, claims[:size])
            return spent.cpu / size

        small = median([await cpu_for_each(f"small-{number}", SMALL) for number in range(5)])
        large = await cpu_for_each("large", LARGE)

        rivals, bot = await open_game(context, stack, "other"), await _closed_game(context, stack, "busy")
        turns = zip(cycle(rivals), claims)

        async def next_wait() -> float:
            rival, claim = next(turns)
            (waited,) = await take_turns([rival], [claim])
            await asyncio.sleep(REST_SECONDS)
            return waited.first

        calm = [await next_wait() for _ in range(CALM_POSTS)]
        sending, busy = asyncio.create_task(_send_more(context, "busy", bot, claims)), []
        while not sending.done():
            busy.append(await next_wait())
        await sending
    return Cost("a `more` puzzle: the scorer's process", small, large), calm, busy


def _waits_row(title: str, waits: list[float]) -> list[str]:
    return [title, f"{len(waits):,}", *map(show_seconds, (median(waits), quantiles(waits, n=20)[-1], max(waits)))]


def main() -> int:
    with TemporaryDirectory() as folder:
        served, calm, busy = asyncio.run(on_services(Path(folder) / "data"))
    costs, slow = [served, *in_memory()], quantiles(busy, n=20)[-1]
    rows = [[what, show_seconds(small), show_seconds(large), f"{large / small:.2f}"] for what, small, large in costs]
    waits = [_waits_row("with nothing else to do", calm), _waits_row(f"while {LARGE:,} `more` puzzles are rated", busy)]
    tables = (
        table(["CPU for", f"One of {SMALL}", f"One of {LARGE:,}", "Ratio"], rows),
        table(["A ruling in another arena", "Posts", "Median", "95th percentile", "Slowest"], waits),
        table(["Entries", "CPU for the first `?at=K` page", "For another K", "Size"], [*map(past_page, (150, 2400))]),
    )
    print(describe_machine(), *tables, sep="\n\n")
    return int(slow >= RULING_SECONDS_MAX or any(large > GROWTH_MAX * small for _, small, large in costs))


if __name__ == "__main__":
    sys.exit(main())
