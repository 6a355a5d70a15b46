"""CPU time and memory of running processes, read from Linux's /proc."""

import os
import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from time import clock_gettime, perf_counter

EMLIN = (sys.executable, "-m", "emlin")


@dataclass
class Spent:
    cpu: float = 0
    wall: float = 0


def children(pid: int) -> list[int]:
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    return [int(child) for path in lists for child in _read(path).split()]


def family(pid: int) -> list[int]:
    return [pid, *(descendant for child in children(pid) for descendant in family(child))]


def cpu_seconds(*pids: int) -> float:
    """Sum the CPU time of these processes and all their descendants, those that have ended included."""
    total = 0.0
    for pid in (each for root in pids for each in family(root)):
        with suppress(OSError):
            total += clock_gettime(~pid << 3 | 2)  # The process's CPU clock, which is finer than the ticks in /proc.
            fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
            total += (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")  # Its ended children.
    return total


def megabytes(pid: int) -> float:
    """Measure the memory of a process and its descendants, with shared pages divided among those that share them."""
    return sum(_kilobytes(Path(f"/proc/{each}/smaps_rollup"), "Pss") for each in family(pid)) / 1000


@contextmanager
def metered(*pids: int) -> Iterator[Spent]:
    spent, cpu, wall = Spent(), cpu_seconds(*pids), perf_counter()
    yield spent
    spent.wall, spent.cpu = perf_counter() - wall, cpu_seconds(*pids) - cpu


def peak_of(arguments: list[str], environment: dict[str, str]) -> tuple[float, float]:
    """Run an emlin command. Gives its peak resident megabytes, and its CPU seconds."""
    process = subprocess.Popen([*EMLIN, *arguments], env=os.environ | environment, stdout=subprocess.DEVNULL)
    peak, cpu = 0, 0.0
    while process.returncode is None:  # The peak that wait4 reports would include our own, from before the exec.
        peak = max(peak, _kilobytes(Path(f"/proc/{process.pid}/status"), "VmHWM"))
        cpu = max(cpu, cpu_seconds(process.pid))
        with suppress(subprocess.TimeoutExpired):
            process.wait(0.02)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return peak / 1000, cpu


def _kilobytes(path: Path, field: str) -> int:
    found = re.search(rf"^{field}:\s+(\d+)", _read(path), re.MULTILINE)
    return int(found[1]) if found else 0


def _read(path: Path) -> str:
    try:
        return path.read_text()
    except OSError:  # The process has just ended.
        return ""
