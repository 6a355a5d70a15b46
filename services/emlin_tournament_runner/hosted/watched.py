"""A bot's program under watch: its time, memory, processes, files and output."""

import os
import re
import select
import signal
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path

from emlin.quadrature.protocol import ANSWER_BYTES_MAX
from emlin_tournament_runner.hosted.clock import Clock
from emlin_tournament_runner.hosted.group import PROCESSES_MAX, Group, Member
from emlin_tournament_runner.hosted.holdings import FOLDER_BYTES_MAX, FOLDER_FILES_MAX, Holdings

THREADS_MAX = 512
LOG_HEAD_BYTES, LOG_TAIL_BYTES = 240_000, 16_000
THOROUGH_SECONDS = 0.2
DYING_SECONDS = 1

_CHUNK = 65_536


class Breach(Exception):
    """The bot's fault."""

    def __init__(self, cause: str, detail: str) -> None:
        self.cause, self.detail = cause, detail


class Abandoned(Exception):
    """The game cannot go on, through no fault of the bot: the runner has gone, or the machine has killed the bot."""


class Watched:
    def __init__(self, group: Group, folder: Path, memory_bytes: int, runner: int) -> None:
        self.group, self._memory_bytes, self._runner = group, memory_bytes, runner
        self._holdings, self._shared_bytes = Holdings(folder), 0
        self._memory_kills = memory_kills()
        self.own_pids = [group.pid]  # Those that it is made of, and did not start in a call.
        self.peak_bytes = self.resident_bytes = 0
        self._unread, self._head, self._tail, self._logged = b"", b"", b"", 0
        self._has_output, self._thorough_at = True, time.monotonic() + THOROUGH_SECONDS
        self._poll = select.poll()
        self._poll.register(runner, select.POLLRDHUP)
        for descriptor in (group.output, group.errors):
            self._poll.register(descriptor, select.POLLIN)

    def clock(self, limit: float) -> Clock:
        return Clock(self.group, self.own_pids, limit)

    def write(self, line: bytes) -> None:
        try:
            os.write(self.group.input, line)
        except BlockingIOError:
            raise Breach("malformed", "it answers without reading its calls") from None
        except BrokenPipeError:
            pass  # Reading will show how it ended.

    def read_line(self, clock: Clock, lateness: str) -> bytes:
        """Raises Breach."""
        self.wait_until(lambda: b"\n" in self._unread or len(self._unread) > ANSWER_BYTES_MAX or self._is_dead(), clock)
        if clock.has_run_out:
            raise Breach("timeout", lateness)
        line, newline, self._unread = self._unread.partition(b"\n")
        if len(line) > ANSWER_BYTES_MAX:
            raise Breach("malformed", f"its answer is longer than {ANSWER_BYTES_MAX} bytes")
        if not newline:
            raise self._death()
        return line

    def wait_until(self, is_done: Callable[[], object], clock: Clock) -> None:
        """Or until the clock runs out. Raises Breach."""
        while not (is_done() or clock.has_run_out):
            self._take_output(clock.looked_at + clock.interval - time.monotonic())
            if not is_done() and time.monotonic() >= clock.looked_at + clock.interval:
                # The time of a process that it has just started cannot be read, so such a bot is never excused.
                has_helpers = self.inspect().keys() - self.own_pids
                clock.look(is_waiting=not has_helpers and self.group.is_runnable(), is_silent=not has_helpers)
                if self.group.exit_status() is not None:
                    self._take_output(0)
                    self._has_output = False
        clock.look()

    def inspect(self) -> dict[int, Member]:
        """Its living processes. Raises Breach if it is past a limit."""
        if is_thorough := time.monotonic() > self._thorough_at:
            self._thorough_at = time.monotonic() + THOROUGH_SECONDS
        members = self.group.members(afresh=is_thorough)
        if self.group.size > PROCESSES_MAX or sum(each.threads for each in members.values()) > THREADS_MAX:
            raise Breach("thread", f"it has more than {PROCESSES_MAX} processes or {THREADS_MAX} threads")
        shared = sum(each.shared_bytes for each in members.values())
        if is_thorough or shared != self._shared_bytes:
            self._shared_bytes = shared
            self._holdings.look(members.values())
        if members:
            self._measure(members.values())
        if self.peak_bytes > self._memory_bytes:
            raise Breach("memory", f"it used more than {self._memory_bytes >> 20} MB")
        if is_thorough and self._holdings.is_folder_overfull():
            self._confirm_overfull()
        return members

    def _measure(self, members: Collection[Member]) -> None:
        beside = self._holdings.memory_bytes + sum(each.page_table_bytes for each in members)
        self.resident_bytes = beside + sum(each.private_bytes for each in members)
        if len(members) > 1 and self.resident_bytes > self.peak_bytes:
            self.resident_bytes = beside + sum(each.fair_bytes() for each in members)
        self.peak_bytes = max(self.peak_bytes, self.resident_bytes, *(each.peak_bytes for each in members))

    def _confirm_overfull(self) -> None:
        """Looks again with the bot stopped, since files that it never held together may have been added up."""
        with self.group.stopped():
            self._holdings.look(self.group.members(afresh=True).values())
            if self._holdings.is_folder_overfull():
                limits = f"{FOLDER_BYTES_MAX >> 20} MB or {FOLDER_FILES_MAX} files"
                raise Breach("memory", f"its folder holds over {limits}, with those that it has deleted but still uses")

    def log(self) -> str:
        """All that it wrote to standard error, or else the beginning and the end. Call it once it is dead."""
        with suppress(BlockingIOError):
            self._keep(os.read(self.group.errors, 2**20))
        dropped = self._logged - len(self._head) - len(self._tail)
        gap = f"\n[{dropped} bytes are left out]\n".encode() if dropped else b""
        return (self._head + gap + self._tail).decode(errors="replace")

    def _is_dead(self) -> bool:
        return not self._has_output

    def _death(self) -> Breach:
        self.wait_until(lambda: self.group.exit_status() is not None, self.clock(DYING_SECONDS))
        if (status := self.group.exit_status()) is None:
            return Breach("crash", "it closed its output")
        # A shell reports its child's signal as 128 more. A bot can send itself SIGKILL, so that alone is no excuse.
        if status in (-signal.SIGKILL, 128 + signal.SIGKILL) and memory_kills() != self._memory_kills:
            raise Abandoned
        if -status in (signal.SIGKILL, signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            time.sleep(DYING_SECONDS)  # If every process is being stopped, our turn comes before the bot is blamed.
        return Breach("crash", f"it exited with {status}" if status >= 0 else f"it died: {signal.strsignal(-status)}")

    def _take_output(self, seconds: float) -> None:
        for descriptor, _ in self._poll.poll(max(0.0, 1000 * seconds)):
            if descriptor == self._runner:
                raise Abandoned
            if not (chunk := os.read(descriptor, _CHUNK)):
                self._poll.unregister(descriptor)
                self._has_output &= descriptor != self.group.output
            elif descriptor == self.group.errors:
                self._keep(chunk)
            elif len(self._unread) <= ANSWER_BYTES_MAX:
                self._unread += chunk

    def _keep(self, chunk: bytes) -> None:
        room = LOG_HEAD_BYTES - len(self._head)
        self._head += chunk[:room]
        self._tail = (self._tail + chunk[room:])[-LOG_TAIL_BYTES:]
        self._logged += len(chunk)


def memory_kills() -> int:
    """The kernel's count of the processes that it has killed because the machine, or a container, ran out of memory."""
    return sum(map(int, re.findall(rb"\noom_kill (\d+)", Path("/proc/vmstat").read_bytes())))
