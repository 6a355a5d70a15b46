"""Starts and observes a bot's processes. They cannot leave their group, so one signal reaches them all."""

import fcntl
import os
import re
import resource
import signal
import subprocess
import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from emlin._native import lib
from emlin_tournament_runner.hosted.sandbox import Sandbox

FILE_BYTES_MAX = 64 * 2**20
OPEN_FILES_MAX = 256
PROCESSES_MAX = 64

_PROC_FIELDS = re.compile(rb"\n(Threads|Vm(?:HWM|RSS|PTE|Swap)|RssShmem|Pss|Pss_Shmem|SwapPss):\s*(\d+)")


class ProcessStatus(NamedTuple):
    """What /proc says of a living process."""

    path: str  # In /proc.
    threads: int
    peak_bytes: int
    private_bytes: int  # Resident or swapped out, without shared memory.
    shared_bytes: int  # The shared memory that it has touched, and still has mapped.
    page_table_bytes: int

    def is_alive(self) -> bool:
        return b"VmRSS" in _proc_fields(_read(f"{self.path}/status"))

    def proportional_bytes(self) -> int:
        """Return its private bytes, with only its share of the pages that it has in common with other processes."""
        found = _proc_fields(_read(f"{self.path}/smaps_rollup"))
        return 1024 * (found[b"Pss"] - found[b"Pss_Shmem"] + found[b"SwapPss"]) if found else self.private_bytes


class ProcessGroup:
    """A command and its descendants, in the sandbox. Make it in a process that has no other children."""

    def __init__(self, command: Sequence[str], folder: Path, environment: Mapping[str, str], sandbox: Sandbox) -> None:
        lib.quadrature_adopt_orphans()
        self._kill_pipe, enter = os.pipe(), sandbox.entry_function(folder)

        def prepare() -> None:
            # When either end of the pipe closes, as it does however we die, the kernel itself kills the group.
            for end in self._kill_pipe:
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
        self._is_stopped = False

    def members(self, *, rescan: bool = False) -> dict[int, ProcessStatus]:
        """Return the living processes. Listing /proc is slow, so it is done only if the machine has made a process."""
        newest = os.pread(self._load, 100, 0).rpartition(b" ")[2]
        if rescan or newest != self._newest_pid:
            names = os.listdir("/proc")  # noqa: PTH208
            self._pids, self._newest_pid = list(filter(self._contains, map(int, filter(str.isdigit, names)))), newest
        return {pid: member for pid in self._pids[:PROCESSES_MAX] if (member := self._member(pid))}

    @property
    def size(self) -> int:
        """The number of processes at the last listing, with those that have ended and not been waited for."""
        return len(self._pids)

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
        """Return the first process's exit status: negative for a signal, and None while it lives.

        It is not reaped, so its number cannot go to another group.
        """
        ended = os.waitid(os.P_PID, self.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT)
        return ended and (ended.si_status if ended.si_code == os.CLD_EXITED else -ended.si_status)

    @contextmanager
    def stopped(self) -> Iterator[None]:
        """Keep every process stopped within the block."""
        was_stopped, self._is_stopped = self._is_stopped, True
        os.killpg(self.pid, signal.SIGSTOP)
        yield
        if not was_stopped:
            self._is_stopped = False
            os.killpg(self.pid, signal.SIGCONT)

    def kill(self) -> None:
        if self._process.returncode is None:
            os.killpg(self.pid, signal.SIGKILL)
            self._process.wait()
            with suppress(ChildProcessError):
                while True:
                    os.waitpid(-self.pid, 0)

    def _contains(self, pid: int) -> bool:
        try:
            return os.getpgid(pid) == self.pid
        except OSError:
            return False

    def _member(self, pid: int) -> ProcessStatus | None:
        path = f"/proc/{pid}"
        found = _proc_fields(os.pread(self._status, 8192, 0) if pid == self.pid else _read(f"{path}/status"))
        if found and b"VmRSS" not in found:  # Its first thread has ended, but others may not have.
            others = ((str(task), _proc_fields(_read(f"{task}/status"))) for task in _tasks(pid))
            path, found = next((each for each in others if b"VmRSS" in each[1]), (path, found))
        if b"VmRSS" not in found:
            return None
        private = found[b"VmRSS"] - found[b"RssShmem"] + found[b"VmSwap"]
        kilobytes = found[b"VmHWM"], private, found[b"RssShmem"], found[b"VmPTE"]
        return ProcessStatus(path, found[b"Threads"], *(1024 * each for each in kilobytes))


def thread_count(members: dict[int, ProcessStatus]) -> int:
    return sum(member.threads for member in members.values())


def _proc_fields(text: bytes) -> Counter[bytes]:
    return Counter({name: int(value) for name, value in _PROC_FIELDS.findall(text)})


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
