"""Measures the log, the bus and the services on local servers, and prints Markdown tables. It needs Linux.

    python -m benchmarks.platform --peer PYTHON

PYTHON, which can also be set as BENCH_EVENTSOURCING, is an interpreter that has `eventsourcing[postgres]`.
"""

import asyncio
import os
import secrets
import sys
from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from collections.abc import AsyncIterator
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import asyncpg

from benchmarks.platform import appends, growth, history, play
from benchmarks.platform.play import Table
from benchmarks.reporting import ROOT, describe_machine, put_figures, table
from emlin.platform.local.servers import Postgres, free_port
from emlin.platform.settings import Settings

PAGE = ROOT / "docs" / "performance.md"
PARTS = ("appends", "play", "growth")
SHORT_LOG = 10_000


async def new_database(postgres: Postgres, name: str) -> str:
    admin = await asyncpg.connect(postgres.url)
    await admin.execute(f"CREATE DATABASE {name}")
    await admin.close()
    return postgres.url.replace("/postgres?", f"/{name}?")


async def measure(folder: Path, options: Namespace) -> AsyncIterator[Table]:
    if "play" in options.parts:
        for each in await play.measure(folder / "up"):
            yield each
    server = Postgres(Settings(), folder / "postgres", folder / "postgres.log", free_port(), secrets.token_hex())
    with closing(server) as postgres:
        postgres.start()
        ours, theirs, *logs = [await new_database(postgres, name) for name in ("ours", "theirs", "short", "long")]
        if "appends" in options.parts:
            yield list(appends.compare(ours, theirs, options.peer, postgres.child.pid))
        if "growth" in options.parts:
            exports, copies = [folder / "short.jsonl", folder / "long.jsonl"], -(-options.events // options.played)
            games = [history.play(exports[0], SHORT_LOG), copies * history.play(exports[1], options.played)]
            grown, *others = await growth.measure(folder, logs, exports, copies, postgres.child.pid)
            grown.insert(1, ["Finished games", *(f"{each:,}" for each in games), ""])
            for each in (grown, *others):
                yield each


def parse_options() -> Namespace:
    parser = ArgumentParser(description=__doc__, formatter_class=RawDescriptionHelpFormatter)
    parser.add_argument("--peer", type=Path, metavar="PYTHON", default=os.environ.get("BENCH_EVENTSOURCING") or None)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--events", type=int, default=1_000_000, help="in the long log (default: a million)")
    parser.add_argument("--played", type=int, default=50_000, help="how many of those are played, and not copied")
    parser.add_argument("--update-docs", action="store_true", help="also put the tables in docs/performance.md")
    options = parser.parse_args()
    if options.peer and not options.peer.exists():
        parser.error(f"--peer: {options.peer} does not exist")
    if not 0 < options.played <= options.events <= 90 * options.played:
        parser.error("--events must be from 1 to 90 times --played")
    return options


async def main() -> None:
    options, began, load = parse_options(), perf_counter(), os.getloadavg()[0]
    print(machine := f"{describe_machine()} The load average before the run was {load:.1f}.", end="\n\n", flush=True)
    texts = [machine]
    with TemporaryDirectory() as folder:
        async for headings, *rows in measure(Path(folder), options):
            texts.append(table(headings, rows))
            print(texts[-1], end="\n\n", flush=True)
    if options.update_docs:
        report = "\n\n".join(texts)
        put_figures(PAGE, report)
    print(f"It took {perf_counter() - began:.0f} seconds.", file=sys.stderr)


if __name__ == "__main__":
    asyncio.run(main())
