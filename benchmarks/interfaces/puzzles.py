"""The sudoku tools and group puzzles."""

from functools import partial
from itertools import islice

import emlin
from benchmarks.interfaces.rig import Feature, Rig, Times, timed
from emlin import groups
from emlin.client.groups import check_groups
from tests.groups import boards


def new_puzzles(rig: Rig, count: int) -> list[str]:
    """As a searcher has them: from new patterns, mostly easy, and a few very hard."""
    puzzles: list[str] = []
    while len(puzzles) < count:
        seed = rig.random.getrandbits(60)
        puzzles += islice(emlin.search(emlin.compose_deal(seed=seed, clues=(23, 26)), seed=seed), -(-count // 10))
    return puzzles[:count]


async def each_puzzle(command: str, batch, rig: Rig, count: int) -> Times:
    puzzles = new_puzzles(rig, count)
    file = rig.file("\n".join(puzzles))
    times = {"command": await rig.command(command, file), "Python": await timed(lambda: list(batch(puzzles)))}
    return times | ({"bus": await rig.command(command, "--cluster", file)} if command == "rate" else {})


async def relabel(rig: Rig, count: int) -> Times:
    seeds = new_puzzles(rig, count)
    return {
        "command": await rig.command("search", "--relabel", 2, rig.file("\n".join(seeds))),
        "Python": await timed(lambda: list(emlin.relabel(seeds, 2))),
    }


async def climb(rig: Rig, count: int) -> Times:
    deal = emlin.compose_deal(seed=rig.random.getrandbits(60), clues=(24, 24))
    search = ("search", "--pattern", deal, "--all", "--er", "1.2-4.0", "--count", count, "--seed", 1)

    def in_python() -> None:
        climb, found = emlin.Climb(deal, emlin.Goal(frozenset(ERS), only_aims=True, keep="all"), seed=1), 0
        climb.start_from([deal])
        while found < count:
            found += len(climb.advance())

    return {
        "command": await rig.command(*search),
        "Python": await timed(in_python),
        "bus": await rig.command(*search, "--cluster"),
    }


async def compose(rig: Rig, count: int) -> Times:
    seed = rig.random.getrandbits(40)
    return {
        "command": await rig.command("deal", "new", "--count", count, "--seed", seed),
        "Python": await timed(lambda: [emlin.compose_deal(seed=seed + each) for each in range(count)]),
    }


async def check_board(rig: Rig, cells: int) -> Times:
    full = boards.filled(boards.empty_grid(round(cells**0.5)), rig.random)
    text = boards.as_line(boards.thinned(full, 0.6, rig.random))
    client, browser = await rig.client(), await rig.browser()
    return {
        "command": await rig.command("groups", "hint", rig.file(text)),
        "Python": await timed(lambda: groups.check(groups.read(text), moves=True)),
        "bus": await timed(lambda: check_groups(client, text)),
        "web": await timed(lambda: browser.post("/groups", data={"source": text})),
    }


ERS = (12, 15, 17, 20, 23, 25, 26, 28, 30, 32, 34, 36, 38, 40)

FEATURES = [
    Feature("Rate", "puzzles", 2000, partial(each_puzzle, "rate", emlin.rate_many)),
    Feature("Explain", "puzzles", 20, partial(each_puzzle, "explain", emlin.explain_many)),
    Feature("Check", "puzzles", 2000, partial(each_puzzle, "check", emlin.check_many)),
    Feature("Minlex", "puzzles", 2000, partial(each_puzzle, "canon", emlin.canonical_many)),
    Feature("Relabel two clues", "seeds", 10, relabel),
    Feature("Search a pattern", "finds", 500, climb),
    Feature("Compose deals", "deals", 2, compose),
    Feature("Group puzzle: verdict and moves", "cells", 81, check_board, large=900),
]
