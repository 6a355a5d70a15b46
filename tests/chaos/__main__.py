"""Plays games under load through seeded faults, first on one NATS server and then on a cluster of three.

    python -m tests.chaos --seed 1 --faults 200

Exits with 1 if an invariant is broken, and then keeps the installation's folder with its logs.
"""

import asyncio
import shutil
import sys
import time
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from pathlib import Path
from statistics import median
from tempfile import mkdtemp

from tests.chaos.faults import CLUSTER_FAULTS, FAULTS
from tests.chaos.storm import Broken, shuffled, weather


def run(faults, seed, nodes):
    folder, began = Path(mkdtemp(prefix="emlin-chaos-")), time.monotonic()

    def report(text):
        print(f"{time.monotonic() - began:5.0f} s  {text}", file=sys.stderr)

    try:
        outcome = asyncio.run(weather(folder, faults, seed=seed, nodes=nodes, report=report))
    except Broken as broken:
        print(f"Broken with seed {seed}; the logs are in {folder}.\n{broken}")
        return False
    shutil.rmtree(folder)
    print(
        f"Seed {seed}, NATS nodes {nodes}: {len(faults)} faults in {time.monotonic() - began:.0f} s;"
        f" {outcome.acknowledged} commands acknowledged ({outcome.undone} between a dump and its restore);"
        f" {outcome.verified['finished_games']} games and {outcome.verified['events']} events verified.\n"
    )
    print("| Fault | Median seconds until play went on | Longest |\n| --- | --- | --- |")
    for name, seconds in sorted(outcome.recoveries.items()):
        print(f"| {name} | {median(seconds):.1f} | {max(seconds):.1f} |")
    print(flush=True)
    return True


def main():
    parser = ArgumentParser(
        prog="python -m tests.chaos", description=__doc__, formatter_class=RawDescriptionHelpFormatter
    )
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--faults", type=int, default=200, help="how many in all (default: 200)")
    parser.add_argument("--nodes", type=int, choices=(1, 3), help="run only the part with this many NATS nodes")
    options = parser.parse_args()
    on_cluster = options.faults // 8
    parts = {
        1: shuffled(FAULTS, options.faults - on_cluster, options.seed),
        3: shuffled(CLUSTER_FAULTS, on_cluster, options.seed),
    }
    passed = [run(faults, options.seed, nodes) for nodes, faults in parts.items() if options.nodes in (None, nodes)]
    return int(not all(passed))


if __name__ == "__main__":
    sys.exit(main())
