"""Talks to a bot's program, and enforces its limits on time, memory, processes, files and output."""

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
from emlin_tournament_runner.hosted.held_resources import FOLDER_BYTES_MAX, FOLDER_FILES_MAX, HeldResources
from emlin_tournament_runner.hosted.process_group import PROCESSES_MAX, ProcessGroup, ProcessStatus, thread_count

THREADS_MAX = 512
LOG_HEAD_BYTES, LOG_TAIL_BYTES = 240_000, 16_000
FULL_CHECK_SECONDS = 0.2
EXIT_WAIT_SECONDS = 1

_CHUNK = 65_536


class BotFault(Exception):
    """The bot has broken a rule or a limit."""

    def __init__(self, cause: str, detail: str) -> None:
        self.cause, self.detail = cause, detail


class GameInterrupted(Exception):
    """The game cannot go on, through no fault of the bot: the runner has gone, or the machine has killed the bot."""


class BotMonitor:
    def __init__(self, group: ProcessGroup, folder: Path, memory_bytes: int, runner: int) -> None:
        self.group, self._memory_bytes, self._runner = group, memory_bytes, runner
        self._resources, self._shared_bytes = HeldResources(folder), 0
        self._memory_kills = memory_kills()
        self.own_pids = [group.pid]  # The processes that it had when it was ready.
        self.peak_bytes = self.resident_bytes = 0
        self._unread, self._head, self._tail, self._logged = b"", b"", b"", 0
        self._is_closed, self._full_check_at = False, time.monotonic() + FULL_CHECK_SECONDS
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
            raise BotFault("malformed", "it answers without reading its calls") from None
        except BrokenPipeError:
            pass  # Reading will show how it ended.

    def read_line(self, clock: Clock, timeout_detail: str) -> bytes:
        """Return the bot's next line of output. Raises BotFault if it is late or too long, or the bot has died."""
        self.wait_until(lambda: b"\n" in self._unread or len(self._unread) > ANSWER_BYTES_MAX or self._is_closed, clock)
        if clock.has_run_out:
            raise BotFault("timeout", timeout_detail)
        line, newline, self._unread = self._unread.partition(b"\n")
        if len(line) > ANSWER_BYTES_MAX:
            raise BotFault("malformed", f"its answer is longer than {ANSWER_BYTES_MAX} bytes")
        if not newline:
            raise self._exit_fault()
        return line

    def wait_until(self, is_done: Callable[[], object], clock: Clock) -> None:
        """Monitor the bot until a condition holds or the clock runs out. Raises BotFault."""
        while not (is_done() or clock.has_run_out):
            self._read_output(clock.sampled_at + clock.interval - time.monotonic())
            if not is_done() and time.monotonic() >= clock.sampled_at + clock.interval:
                # The time of a process that it has just started cannot be read, so such a bot is never excused.
                has_helpers = self.inspect().keys() - self.own_pids
                clock.sample(is_waiting_for_cpu=not has_helpers and self.group.is_runnable(), is_silent=not has_helpers)
                if self.group.exit_status() is not None:
                    self._read_output(0)
                    self._is_closed = True
        clock.sample()

    def inspect(self) -> dict[int, ProcessStatus]:
        """Measure the bot, and return its living processes. Raises BotFault if it is past a limit."""
        if is_full_check := time.monotonic() > self._full_check_at:
            self._full_check_at = time.monotonic() + FULL_CHECK_SECONDS
        members = self.group.members(rescan=is_full_check)
        if self.group.size > PROCESSES_MAX or thread_count(members) > THREADS_MAX:
            raise BotFault("thread", f"it has more than {PROCESSES_MAX} processes or {THREADS_MAX} threads")
        shared = sum(each.shared_bytes for each in members.values())
        if is_full_check or shared != self._shared_bytes:
            self._shared_bytes = shared
            self._resources.sample(members.values())
        if members:
            self._measure(members.values())
        if self.peak_bytes > self._memory_bytes:
            raise BotFault("memory", f"it used more than {self._memory_bytes >> 20} MB")
        if is_full_check and self._resources.is_folder_overfull():
            self._confirm_overfull()
        return members

    def _measure(self, members: Collection[ProcessStatus]) -> None:
        overhead = self._resources.memory_bytes + sum(each.page_table_bytes for each in members)
        self.resident_bytes = overhead + sum(each.private_bytes for each in members)
        if len(members) > 1 and self.resident_bytes > self.peak_bytes:
            self.resident_bytes = overhead + sum(each.proportional_bytes() for each in members)
        self.peak_bytes = max(self.peak_bytes, self.resident_bytes, *(each.peak_bytes for each in members))

    def _confirm_overfull(self) -> None:
        """Measure again with the bot stopped, since files that it never held together may have been added up."""
        with self.group.stopped():
            self._resources.sample(self.group.members(rescan=True).values())
            if self._resources.is_folder_overfull():
                limits = f"{FOLDER_BYTES_MAX >> 20} MB or {FOLDER_FILES_MAX} files"
                raise BotFault(
                    "memory", f"its folder holds over {limits}, with those that it has deleted but still uses"
                )

    def log(self) -> str:
        """Return what the bot wrote to standard error, or its beginning and end. Call it once the bot is dead."""
        with suppress(BlockingIOError):
            self._add_to_log(os.read(self.group.errors, 2**20))
        dropped = self._logged - len(self._head) - len(self._tail)
        gap = f"\n[{dropped} bytes are left out]\n".encode() if dropped else b""
        return (self._head + gap + self._tail).decode(errors="replace")

    def _exit_fault(self) -> BotFault:
        self.wait_until(lambda: self.group.exit_status() is not None, self.clock(EXIT_WAIT_SECONDS))
        if (status := self.group.exit_status()) is None:
            return BotFault("crash", "it closed its output")
        # A shell reports its child's signal as 128 more. A bot can send itself SIGKILL, so that alone is no excuse.
        if status in (-signal.SIGKILL, 128 + signal.SIGKILL) and memory_kills() != self._memory_kills:
            raise GameInterrupted
        if -status in (signal.SIGKILL, signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            time.sleep(EXIT_WAIT_SECONDS)  # If every process is being stopped, our turn comes before the bot is blamed.
        return BotFault("crash", f"it exited with {status}" if status >= 0 else f"it died: {signal.strsignal(-status)}")

    def _read_output(self, seconds: float) -> None:
        for descriptor, _ in self._poll.poll(max(0.0, 1000 * seconds)):
            if descriptor == self._runner:
                raise GameInterrupted
            if not (chunk := os.read(descriptor, _CHUNK)):
                self._poll.unregister(descriptor)
                self._is_closed |= descriptor == self.group.output
            elif descriptor == self.group.errors:
                self._add_to_log(chunk)
            elif len(self._unread) <= ANSWER_BYTES_MAX:
                self._unread += chunk

    def _add_to_log(self, chunk: bytes) -> None:
        room = LOG_HEAD_BYTES - len(self._head)
        self._head += chunk[:room]
        self._tail = (self._tail + chunk[room:])[-LOG_TAIL_BYTES:]
        self._logged += len(chunk)


def memory_kills() -> int:
    """Count the processes that the kernel has killed because the machine, or a container, ran out of memory."""
    return sum(map(int, re.findall(rb"\noom_kill (\d+)", Path("/proc/vmstat").read_bytes())))
