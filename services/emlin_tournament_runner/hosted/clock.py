"""Times a bot's call. It counts computing and sleeping, but not time in which the bot, or we, wait for the machine."""

import time
from collections.abc import Sequence

from emlin_tournament_runner.hosted.process_group import ProcessGroup

MARGIN_SECONDS = 0.02
WAITING_SECONDS_MAX = 60  # Past this, a bot is taken to be making itself wait.


class Clock:
    def __init__(self, group: ProcessGroup, pids: Sequence[int], limit: float) -> None:
        self._group, self._pids, self._limit = group, pids, limit
        self.interval = min(max(limit / 20, 0.002), MARGIN_SECONDS / 2)
        self._first_cpu = self._cpu = group.cpu_seconds(pids)
        self._began = self.sampled_at = time.monotonic()
        self._asleep = self._waiting = 0.0

    def sample(self, *, is_waiting_for_cpu: bool = False, is_silent: bool = False) -> None:
        """Account for the time since the last sample.

        If we come late, the bot may long have answered, or been waiting for a processor. But one that is silent, and
        has neither run since nor wants to, has slept all along.
        """
        now, cpu = time.monotonic(), max(self._cpu, self._group.cpu_seconds(self._pids))
        has_slept = is_silent and not is_waiting_for_cpu and cpu == self._cpu
        span = now - self.sampled_at if has_slept else min(now - self.sampled_at, 2 * self.interval)
        idle = max(0.0, span - (cpu - self._cpu))
        if is_waiting_for_cpu and self._waiting < WAITING_SECONDS_MAX:
            self._waiting += idle
        else:
            self._asleep += idle
        self.sampled_at, self._cpu = now, cpu

    @property
    def seconds(self) -> float:
        return min(self.sampled_at - self._began, self._cpu - self._first_cpu + self._asleep)

    @property
    def has_run_out(self) -> bool:
        return self.seconds > self._limit + MARGIN_SECONDS
