"""The captive server over a pipe, one command at a time, beside the original if BENCH_RULEGAME_CLASSPATH is set."""

import json
import os
import random
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import psutil

RULES = Path(__file__).parents[2] / "examples/rulegame/rules"
CORNERS = ("7 0", "7 7", "0 7", "0 0")
# The original's warm moves per CPU-second and its peak, as published for one EPYC core with OpenJDK 17.
PUBLISHED = {"STANDARD": 7700, "BRIEF": 35_000, "MB": 195}
# A rule, the pieces on a board, and the moves in the original's run.
WORKLOADS = [("rainbow", 9, 100_000), ("zigzag", 36, 12_000)]
OUR_MOVES = 200_000  # Fewer would take too few ticks of the CPU clock to be timed well.


class Timing(NamedTuple):
    warm: float  # Moves per CPU-second of the server, over the second half.
    start: float  # CPU-seconds until the first board.
    megabytes: float


class Server:
    def __init__(self, command: list[str]) -> None:
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)

    def line(self) -> bytes:
        while (line := self.process.stdout.readline()).startswith(b"#"):
            pass
        return line

    def ask(self, command: str) -> bytes:
        self.process.stdin.write(f"{command}\n".encode())
        self.process.stdin.flush()
        return self.line()

    def pieces(self) -> list[str]:
        return [f"{piece['y']} {piece['x']}" for piece in json.loads(self.line())["value"]]

    def seconds(self) -> float:
        return sum(psutil.Process(self.process.pid).cpu_times()[:2])

    def peak_megabytes(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0]) / 1024


def play(command: list[str], mode: str, moves: int) -> Timing:
    """Offers a random remaining piece to a random bucket, and begins a new episode when one ends."""
    rng, server = random.Random(1), Server([*command, f"output={mode}", "seed=1"])
    with server.process:
        server.line()
        pieces, start = server.pieces(), server.seconds()
        for number in range(moves):
            if number == moves // 2:
                halfway = server.seconds()
            piece = rng.choice(pieces)
            code, finish, _ = server.ask(f"MOVE {piece} {rng.choice(CORNERS)}").split()
            if mode != "BRIEF":
                server.line()
            if finish != b"0":
                server.ask("NEW")
                pieces = server.pieces()
            elif code == b"0":
                pieces.remove(piece)
        return Timing((moves - moves // 2) / (server.seconds() - halfway), start, server.peak_megabytes())


def report() -> Iterator[str]:
    if not (classpath := os.environ.get("BENCH_RULEGAME_CLASSPATH")):
        yield "The original is not timed; its published figures, for 9 pieces on another machine, are the baseline.\n"
    yield "| Rule, pieces | Mode | Moves per CPU-second | Original | Ratio | Peak MB | Original | Start | Original |"
    yield "| --- | --- |" + " ---: |" * 7
    for rule, pieces, moves in WORKLOADS:
        for mode in ("STANDARD", "BRIEF"):
            game = [str(RULES / f"{rule}.txt"), str(pieces)]
            ours = play([sys.executable, "-m", "emlin", "rulegame", "captive", *game], mode, OUR_MOVES)
            theirs = Timing(PUBLISHED[mode], 0.25, PUBLISHED["MB"])
            if classpath:
                theirs = play(["java", "-cp", classpath, "edu.wisc.game.engine.Captive", *game], mode, moves)
            yield (
                f"| {rule}, {pieces} | {mode} | {ours.warm:,.0f} | {theirs.warm:,.0f} | {ours.warm / theirs.warm:.1f}"
                f" | {ours.megabytes:.0f} | {theirs.megabytes:.0f} | {ours.start:.2f} | {theirs.start:.2f} |"
            )
