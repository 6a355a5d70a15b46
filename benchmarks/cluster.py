"""`emlin rate --cluster` with one replica of one thread, beside `emlin rate --threads 1`, in wall time."""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from emlin.platform.local.installation import open_installation
from emlin.platform.local.servers import free_port
from emlin.platform.settings import Settings

ROUNDS = 3
FIXTURE = Path(__file__).parents[1] / "tests/fixtures/patterns/one-pattern.txt"


def seconds_to_rate(puzzles: list[str], *options: str) -> float:
    command = [sys.executable, "-m", "emlin", "rate", "-", *options]
    began = time.perf_counter()
    done = subprocess.run(command, input="\n".join(puzzles), text=True, capture_output=True, check=True)
    assert done.stdout.count("\n") == len(puzzles)
    return time.perf_counter() - began


def rate_of(band: list[str], count: int, *options: str) -> float:
    """Puzzles a second, less start-up. Each run has a new order, or the cluster would remember its chunks."""
    start_up = seconds_to_rate(random.choices(band, k=2), *options)
    return count / (seconds_to_rate(random.choices(band, k=count), *options) - start_up)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bands", type=Path, default=os.environ.get("BENCH_BANDS"), help="as for rating.py")
    bands = parser.parse_args().bands
    work = {bands / "easy.txt": 300_000, bands / "dynamic.txt": 3000} if bands else {FIXTURE: 30_000}

    print("| Puzzles a second | `emlin rate` | `--cluster` | Share |\n| --- | --- | --- | --- |")
    with (
        tempfile.TemporaryDirectory() as data,
        open_installation(Settings(data=Path(data), nats_port=free_port(), rater_threads=1)) as installation,
    ):
        for service in ("relay", "rater"):
            installation.start_service(service)
        for path, count in work.items():
            band = [line[:81] for line in path.read_text().splitlines()]
            ways = (("--threads", "1"), ("--cluster", "--data", data))
            rounds = [[rate_of(band, count, *way) for way in ways] for _ in range(ROUNDS + 1)][1:]  # One to warm up.
            local, cluster = (sorted(rates)[ROUNDS // 2] for rates in zip(*rounds, strict=True))
            print(f"| {path.stem} | {local:,.0f} | {cluster:,.0f} | {cluster / local:.0%} |")


if __name__ == "__main__":
    main()
