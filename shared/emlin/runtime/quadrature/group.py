"""A bot's processes. They cannot leave their group, so one signal stops, wakes or kills them all."""

import fcntl
import os
import re
import resource
import signal
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from emlin._native import lib
from emlin.runtime.quadrature.sandbox import Sandbox

FILE_BYTES_MAX = 64 * 2**20
OPEN_FILES_MAX = 256
PROCESSES_MAX = 64

_SIZES = re.compile(rb"\nVmHWM:\s*(\d+) kB\nVmRSS:\s*(\d+)")
_THREADS = re.compile(rb"\nThreads:\s*(\d+)")
_SHARE = re.compile(rb"\nPss:\s*(\d+)")


class Member(NamedTuple):
    threads: int
    peak_bytes: int
    resident_bytes: int


class Group:
    """Make it in a process that has no other children."""

    def __init__(self, command: Sequence[str], folder: Path, environment: Mapping[str, str], sandbox: Sandbox) -> None:
        lib.quadrature_adopt_orphans()
        self._switch, enter = os.pipe(), sandbox.entering(folder)

        def prepare() -> None:
            # When either end of the pipe closes, as it does however we die, the kernel itself kills the group.
            for end in self._switch:
                fcntl.fcntl(end, fcntl.F_SETOWN, -os.getpid())
                fcntl.fcntl(end, fcntl.F_SETSIG, signal.SIGKILL)
                fcntl.fcntl(end, fcntl.F_SETFL, os.O_ASYNC)
            limits = {resource.RLIMIT_CORE: 0, resource.RLIMIT_FSIZE: FILE_BYTES_MAX}
            for kind, limit in (limits | {resource.RLIMIT_NOFILE: OPEN_FILES_MAX}).items():
                resource.setrlimit(kind, (limit, limit))
            with suppress(OSError):  # If the machine runs out of memory, a bot goes before any server does.
                Path("/proc/self/oom_score_adj").write_bytes(b"1000")
            enter()

        pipe = subprocess.PIPE
        self._process = process = subprocess.Popen(
            command, 0, None, pipe, pipe, pipe, prepare, cwd=folder, env=environment, start_new_session=True
        )
        assert process.stdin
        assert process.stdout
        assert process.stderr
        self.pid = process.pid
        self.input, self.output, self.errors = process.stdin.fileno(), process.stdout.fileno(), process.stderr.fileno()
        for descriptor in (self.input, self.output, self.errors):
            os.set_blocking(descriptor, False)
        self._load = os.open("/proc/loadavg", os.O_RDONLY)
        self._status = os.open(f"/proc/{self.pid}/status", os.O_RDONLY)
        self._pids, self._newest_pid = [self.pid], b""

    def members(self, *, afresh: bool = False) -> dict[int, Member]:
        """Those that are alive. Listing every process is slow, so it is done only if the machine has made one."""
        newest = os.pread(self._load, 100, 0).rpartition(b" ")[2]
        if afresh or newest != self._newest_pid:
            names = os.listdir("/proc")  # noqa: PTH208
            self._pids, self._newest_pid = list(filter(self._holds, map(int, filter(str.isdigit, names)))), newest
        return {pid: member for pid in self._pids[:PROCESSES_MAX] if (member := self._member(pid))}

    @property
    def size(self) -> int:
        """At the last look, with those that have ended and not been waited for."""
        return len(self._pids)

    def fair_bytes(self, members: Mapping[int, Member]) -> int:
        """Pages that forked processes share are counted once."""
        shares = {pid: _SHARE.search(_read(f"/proc/{pid}/smaps_rollup")) for pid in members}
        return sum(1024 * int(share[1]) if share else members[pid].resident_bytes for pid, share in shares.items())

    def cpu_seconds(self, pids: Sequence[int]) -> float:
        total = 0.0
        for pid in pids:
            with suppress(OSError):
                total += time.clock_gettime(~pid << 3 | 2)  # What clock_getcpuclockid gives, which Python lacks.
        return total

    def is_runnable(self) -> bool:
        """Whether any thread is running, or waiting for a processor or the disk."""
        states = (_read(f"{task}/stat").rpartition(b") ")[2][:1] for pid in self._pids for task in _tasks(pid))
        return any(state in (b"R", b"D") for state in states)

    def exit_status(self) -> int | None:
        """Negative for a signal; None while it lives. It is not reaped, so its number cannot go to another group."""
        ended = os.waitid(os.P_PID, self.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT)
        return ended and (ended.si_status if ended.si_code == os.CLD_EXITED else -ended.si_status)

    def signal(self, number: int) -> None:
        os.killpg(self.pid, number)

    def kill(self) -> None:
        if self._process.returncode is None:
            self.signal(signal.SIGKILL)
            self._process.wait()
            with suppress(ChildProcessError):
                while True:
                    os.waitpid(-self.pid, 0)

    def _holds(self, pid: int) -> bool:
        try:
            return os.getpgid(pid) == self.pid
        except OSError:
            return False

    def _member(self, pid: int) -> Member | None:
        status = os.pread(self._status, 8192, 0) if pid == self.pid else _read(f"/proc/{pid}/status")
        threads, sizes = _THREADS.search(status), _SIZES.search(status)
        if threads and not sizes:  # Its first thread has ended, but others may not have.
            sizes = next(filter(None, (_SIZES.search(_read(f"{task}/status")) for task in _tasks(pid))), None)
        return Member(int(threads[1]), 1024 * int(sizes[1]), 1024 * int(sizes[2])) if threads and sizes else None


def _tasks(pid: int) -> list[Path]:
    try:
        return list(Path(f"/proc/{pid}/task").iterdir())
    except OSError:
        return []


def _read(path: str) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError:  # The process has gone.
        return b""
