"""Plays games under load through seeded faults, first on one NATS server and then on a cluster of three.

    python -m tests.chaos --seed 1 --faults 200

The servers run on a disk in memory, so that it can be filled; mounting it takes root, or sudo with no password.
Exits with 1 if an invariant is broken, and then keeps a copy of the installation's folder with its logs.
"""

import asyncio
import shutil
import sys
import time
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory, mkdtemp

from tests.chaos.disk import CannotMount, mounted_disk
from tests.chaos.faults import CLUSTER_FAULTS, FAULTS
from tests.chaos.machine_faults import FULL_DISK, MACHINE_FAULTS
from tests.chaos.run import Broken, run_chaos, shuffled

DISK_MEGABYTES = 4096  # Only what is written takes memory.


def run(faults, seed, nodes):
    began = time.monotonic()

    def report(text):
        print(f"{time.monotonic() - began:5.0f} s  {text}", file=sys.stderr)

    with TemporaryDirectory() as mount_point, mounted_disk(Path(mount_point), DISK_MEGABYTES) as folder:
        try:
            outcome = asyncio.run(run_chaos(folder, faults, seed=seed, nodes=nodes, report=report))
        except Exception as error:
            copy = shutil.copytree(folder, mkdtemp(prefix="emlin-chaos-"), dirs_exist_ok=True)
            print(f"Broken with seed {seed}; the logs are in {copy}.\n{error}")
            if not isinstance(error, Broken):
                raise
            return False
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
        1: shuffled([*FAULTS, *MACHINE_FAULTS, FULL_DISK], options.faults - on_cluster, options.seed),
        3: shuffled([*CLUSTER_FAULTS, *MACHINE_FAULTS], on_cluster, options.seed),
    }
    try:
        passed = [run(faults, options.seed, nodes) for nodes, faults in parts.items() if options.nodes in (None, nodes)]
    except CannotMount as error:
        parser.exit(2, f"{error}\n")
    return int(not all(passed))


if __name__ == "__main__":
    sys.exit(main())
