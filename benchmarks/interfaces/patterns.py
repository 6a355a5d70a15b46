"""The Patterns Game, and the tools that read its history."""

import asyncio
import json
from datetime import timedelta
from itertools import cycle

from benchmarks.interfaces.puzzles import new_puzzles
from benchmarks.interfaces.rig import Feature, Rig, Times, timed
from benchmarks.platform.history import RULES, deal, hand, play
from benchmarks.platform.play import take_turns
from emlin.contracts.patterns.host import PlayOrdered
from emlin.contracts.patterns.puzzles import Claim
from emlin_scorer import hosting
from tests.forum_ingest import markup
from tests.forum_ingest.standin import MEMBERS, Stored
from tests.games import NOON, block
from tests.web.visits import hidden


def new_game(rig: Rig, entries: int) -> list[Claim]:
    """The deal, and then the entries."""
    while True:
        dealt = deal(rig.random.getrandbits(60))
        if len(claims := hand(dealt.grid, entries, 2 * entries + 1000)) == entries:
            return [dealt, *claims]


async def in_play(rig: Rig, entries: int, spare: int = 0) -> tuple[str, list[Claim]]:
    """An arena in which that many have been submitted, and some puzzles that have not."""
    dealt, *claims = new_game(rig, entries + spare)
    await hosting.create_arena(rig.context.log, arena := rig.name(), RULES)
    bots = [await rig.client(arena=arena) for _ in range(8)]
    await bots[-1].outcome(await bots[-1].offer(dealt.grid, dealt.rating))
    await hosting.give_order(rig.context.log, arena, PlayOrdered())
    while (await bots[0].status()).phase != "open":
        await asyncio.sleep(0.02)
    await take_turns(bots, claims[spare:])
    return arena, claims[:spare]


async def submit(rig: Rig, entries: int) -> Times:
    arena, (first, second, third) = await in_play(rig, entries, 3)
    client, browser = await rig.client(arena=arena), await rig.browser(await rig.credential())
    form = hidden(await browser.get(f"/arenas/{arena}"), "#play") | {"action": f"insist:{third.grid}"}

    async def on_the_bus() -> None:
        await client.outcome(await client.submit(second.grid, (await client.check(second.grid)).rating))

    return {
        "command": await rig.command("game", "submit", first.grid, "--arena", arena, url=await rig.credential()),
        "bus": await timed(on_the_bus),
        "web": await timed(lambda: browser.post(f"/arenas/{arena}", data=form)),
    }


async def status(rig: Rig, entries: int) -> Times:
    arena, _ = await in_play(rig, entries)
    client, browser = await rig.client(arena=arena), await rig.browser()
    return {
        "bus": await timed(client.status),
        "web": await timed(lambda: browser.get(f"/arenas/{arena}")),
        "command": await rig.command("game", "status", "--arena", arena, url=await rig.credential()),
    }


async def check_in_private(rig: Rig, count: int) -> Times:
    puzzles, client, browser = new_puzzles(rig, count), await rig.client(), await rig.browser(await rig.credential())
    form = hidden(await browser.get("/arenas/main"), "#play") | {"action": "check", "pasted": "\n".join(puzzles)}
    return {
        "bus": await timed(lambda: asyncio.gather(*map(client.check, puzzles))),
        "web": await timed(lambda: browser.post("/arenas/main", data=form)),
    }


def _posts(rig: Rig, count: int) -> list[Stored]:
    posted = enumerate(zip(cycle(("ada", "bo", "cy")), new_game(rig, count - 1)), 1)
    return [Stored(id, author, block(claim), NOON + timedelta(minutes=15 * id)) for id, (author, claim) in posted]


async def tally(rig: Rig, count: int) -> Times:
    posts = [
        {"id": each.id, "at": str(each.at), "author": each.author, "body": each.text} for each in _posts(rig, count)
    ]
    return {"command": await rig.command("game", "tally", rig.file("\n".join(map(json.dumps, posts))), "--number", 2)}


async def read_pages(rig: Rig, count: int) -> Times:
    posts = _posts(rig, count)
    pages = [rig.file(markup.page(markup.topic(posts, start, 15, MEMBERS), None)) for start in range(0, count, 15)]
    return {"command": await rig.command("forum", "read", *pages)}


async def catalogue(rig: Rig, count: int) -> Times:
    lines = []
    for number in range(1, count // 100 + 1):
        lines.append(f"::: game {number} final :::")
        lines += [f"{each.grid} # {at} {each.rating} - ada" for at, each in enumerate(new_game(rig, 99), 1)]
    await hosting.create_arena(rig.context.log, arena := rig.name(), RULES)
    await rig.command("forum", "load", rig.file("\n".join(lines)), "--arena", arena)
    await rig.command("catalogue", "--arena", arena, "--limit", 1)  # The tables are now up to date.
    browser = await rig.browser()
    return {
        "command": await rig.command("catalogue", "--arena", arena, "--csv"),
        "web": await timed(lambda: browser.get(f"/catalogue.csv?arena={arena}")),
    }


def on_an_export(*command: str):
    async def trial(rig: Rig, events: int) -> Times:
        if not (export := rig.folder / f"{events}.jsonl").exists():
            play(export, events)
        return {"command": await rig.command("log", *command, export)}

    return trial


FEATURES = [
    Feature("Rate a puzzle, submit it and get the ruling", "earlier entries", 50, submit),
    Feature("Show the game", "entries", 50, status),
    Feature("Check in private", "puzzles", 2, check_in_private),
    Feature("Tally a thread", "posts", 100, tally),
    Feature("Read saved pages", "posts", 100, read_pages),
    Feature("Download the catalogue", "puzzles", 500, catalogue),
    Feature("Verify a log", "events", 3000, on_an_export("verify")),
    Feature("Replay a log", "events", 3000, on_an_export("replay")),
]
