"""Times every feature through each interface that offers it, on new inputs of a usual size and ten times that."""

import asyncio
import re
import secrets
from argparse import ArgumentParser, Namespace
from contextlib import AsyncExitStack
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.interfaces import games, patterns, puzzles
from benchmarks.interfaces.rig import Feature, Rig, Times
from benchmarks.platform.play import open_game, up
from benchmarks.reporting import ROOT, describe_machine, put_figures, show_seconds, table

FEATURES = [*puzzles.FEATURES, *patterns.FEATURES, *games.FEATURES]
INTERFACES = ("command", "Python", "bus", "web")


async def measure(rig: Rig, feature: Feature, size: int, rounds: int) -> Times:
    trials = []
    for _ in range(rounds):
        async with rig.stack:
            trials.append(await feature.trial(rig, size))
    return {interface: median(times[interface] for times in trials) for interface in trials[0]}


async def row(rig: Rig, feature: Feature, rounds: int) -> list[str]:
    sizes = feature.usual, feature.large or 10 * feature.usual
    usual, large = [await measure(rig, feature, size, rounds) for size in sizes]
    cells = (
        f"{show_seconds(usual[each])} / {show_seconds(large[each])}" if each in usual else "" for each in INTERFACES
    )
    return [feature.title, f"{sizes[0]:,} / {sizes[1]:,} {feature.unit}", *cells]


async def main(options: Namespace) -> None:
    rows = []
    print(f"The seed is {options.seed}.")
    with TemporaryDirectory() as folder:
        async with up(Path(folder, "data")) as (_, context), AsyncExitStack() as stack:
            await open_game(context, stack, "main")
            rig = Rig(context, Path(folder), Random(options.seed), AsyncExitStack())
            for feature in FEATURES:
                if re.search(options.only, feature.title, re.IGNORECASE):
                    rows.append(await row(rig, feature, options.rounds))
                    print(" | ".join(rows[-1]), flush=True)
    if options.update_docs:
        figures = table(["Feature", "Input", *(each.capitalize() for each in INTERFACES)], rows)
        put_figures(ROOT / "docs/timings.md", f"{describe_machine()}\n\n{figures}")


parser = ArgumentParser(prog="python -m benchmarks.interfaces", description=__doc__)
parser.add_argument("--only", default="", metavar="PATTERN", help="only features whose title has it")
parser.add_argument("--rounds", type=int, default=3, help="inputs of each size, whose median counts (default: 3)")
parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6), help="default: a random one")
parser.add_argument("--update-docs", action="store_true", help="also put the table in docs/timings.md")
asyncio.run(main(parser.parse_args()))
