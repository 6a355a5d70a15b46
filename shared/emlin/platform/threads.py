"""What work in threads needs: a flag that cancels it, the number of cores, and a lower priority."""

import os
import sys
import threading
from typing import Any

from emlin._native import ffi


class Cancelled(Exception):
    """The work was cancelled before it ended."""


class Cancel:
    """A flag by which any thread can end the work that was given it, even work in C."""

    def __init__(self) -> None:
        self.flag: Any = ffi.new("int *")

    def set(self) -> None:
        self.flag[0] = 1

    def is_set(self) -> bool:
        return bool(self.flag[0])


def all_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def lower_priority(niceness: int) -> None:
    if sys.platform == "linux":  # Elsewhere this would slow the whole process.
        thread = threading.get_native_id()
        os.setpriority(os.PRIO_PROCESS, thread, min(19, os.getpriority(os.PRIO_PROCESS, thread) + niceness))
