"""Appends and replay, beside the peer on one Postgres. Run as a program, this is emlin's side."""

import asyncio
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from uuid import uuid4

from benchmarks.platform.meters import Spent, metered
from benchmarks.platform.workloads import BATCH, WORKLOADS, WRITERS, announcement, post
from emlin.contracts.base import Scope
from emlin.contracts.patterns.game import Announced
from emlin.contracts.patterns.venue import PostReceived
from emlin.eventlog.store import Caused, open_log

ROUNDS = 5


def compare(ours: str, theirs: str, peer_python: Path | None, postgres_pid: int) -> Iterator[list[str]]:
    """Yield a table's rows, headings first. The sides take turns, each library in a database of its own."""
    commands = [[sys.executable, "-m", "benchmarks.platform.appends", ours]]
    if peer_python:
        peer = [str(peer_python), "-m", "benchmarks.platform.peer", theirs]
        commands += [[*peer, "aggregates"], [*peer, "store"]]
    with ExitStack() as stack:
        sides, names = [], []
        for command in commands:  # One at a time, since each creates the tables that it lacks.
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
            sides.append(stack.enter_context(subprocess.Popen(command, **pipes)))
            names.append(sides[-1].stdout.readline().strip())
        rounds = [
            {name: [_run_workload(side, name, postgres_pid) for side in sides] for name in WORKLOADS}
            for _ in range(ROUNDS)
        ]
    yield ["Workload", "Library", "Events a second", "CPU µs", "emlin is as fast", "with less CPU"]
    for name, (title, events) in WORKLOADS.items():
        turns = zip(*(each[name] for each in rounds), strict=True)
        spent = [Spent(median(run.cpu for run in runs), median(run.wall for run in runs)) for runs in turns]
        for library, each in zip(names, spent, strict=True):
            figures = [library, f"{events / each.wall:,.0f}", f"{1e6 * each.cpu / events:.1f}"]
            ratios = [f"{each.wall / spent[0].wall:.1f}x", f"{each.cpu / spent[0].cpu:.1f}x"]
            yield [title, *figures, "", ""] if each is spent[0] else ["", *figures, *ratios]


def _run_workload(side: "subprocess.Popen[str]", workload: str, postgres_pid: int) -> Spent:
    with metered(side.pid, postgres_pid) as spent:
        print(workload, file=side.stdin, flush=True)
        if side.stdout.readline() != "done\n":
            raise RuntimeError(f"{side.args[1]} has failed")
    return spent


def _new_scope() -> Scope:
    return Scope("patterns", uuid4().hex[:8])


async def _serve_workloads(url: str) -> None:
    async with open_log(url, WRITERS) as log:

        async def post_all(count: int) -> None:
            scope = _new_scope()
            for number in range(count):
                await log.append(scope, PostReceived(**post(number)))

        print("emlin", flush=True)
        scope = _new_scope()
        for name in map(str.strip, sys.stdin):
            events = WORKLOADS[name].events
            if name == "single":
                await post_all(events)
            elif name == "concurrent":
                await asyncio.gather(*(post_all(events // WRITERS) for _ in range(WRITERS)))
            elif name == "batches":
                scope = _new_scope()
                for first in range(0, events, BATCH):
                    numbers = range(first, first + BATCH)
                    await log.append_all(scope, [Caused(Announced(**announcement(number))) for number in numbers])
            else:
                while events > 0:
                    events -= len(await log.read_stream(scope, "referee"))
            print("done", flush=True)


if __name__ == "__main__":
    asyncio.run(_serve_workloads(sys.argv[1]))
