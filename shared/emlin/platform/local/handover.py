"""Lets a long command run the local servers while `emlin up` is stopped, and give them back when it starts.

Each side locks its own file first and then looks at the other's, so they cannot both miss each other.
"""

import fcntl
import sys
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path

HANDOVER_SECONDS = 90  # More than the servers are given to stop.

_WANTED, _BORROWED = "wanted.lock", "borrowed.lock"


@contextmanager
def reclaiming(data: Path) -> Iterator[None]:
    """Wait until a command that has borrowed the data folder has left it, and keep others out. For `emlin up`."""
    with _locked(data / _WANTED, fcntl.LOCK_SH):
        give_up = time.monotonic() + HANDOVER_SECONDS
        if _is_locked(data / _BORROWED):
            print(f"Waiting for the command that runs the servers in {data} to hand them over.", file=sys.stderr)
        while _is_locked(data / _BORROWED) and time.monotonic() < give_up:
            time.sleep(0.05)
        yield


def borrowing(data: Path) -> AbstractContextManager[object]:
    """Mark the folder as used by a command that starts the servers itself. It must give them up if `is_wanted`."""
    return _locked(data / _BORROWED, fcntl.LOCK_SH)


def is_wanted(data: Path) -> bool:
    """Whether `emlin up` is running in the data folder, or waiting to."""
    return _is_locked(data / _WANTED)


def _is_locked(path: Path) -> bool:
    with _locked(path, fcntl.LOCK_EX | fcntl.LOCK_NB) as is_taken:
        return is_taken


@contextmanager
def _locked(path: Path, how: int) -> Iterator[bool]:
    """Hold a lock on a file. Yield True if another process has it instead."""
    with ExitStack() as stack:
        is_taken = False
        try:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            fcntl.flock(stack.enter_context(path.open("a")), how)
        except BlockingIOError:
            is_taken = True
        except OSError:
            pass  # Opening the installation comes next, and says what is wrong with the folder.
        yield is_taken
