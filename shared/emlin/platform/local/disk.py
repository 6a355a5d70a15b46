"""The free disk space of a local installation, and output that survives a full disk."""

import errno
import io
import os
import sys
from pathlib import Path
from typing import Any, NamedTuple

from emlin.platform.local.installation import is_running

MEGABYTE = 2**20
FULL_BYTES = 16 * MEGABYTE  # Postgres makes its write-ahead log in files of this size, and stops if it cannot.
LOW_BYTES_MIN, LOW_BYTES_MAX = 48 * MEGABYTE, 1024 * MEGABYTE


class DiskSpace(NamedTuple):
    folder: Path
    free_bytes: int
    total_bytes: int

    @property
    def is_full(self) -> bool:
        return self.free_bytes < FULL_BYTES

    @property
    def warning(self) -> str | None:
        """The warning for the host, if any. Space is low at a tenth of the disk, kept within fixed bounds."""
        low_bytes = min(max(self.total_bytes // 10, LOW_BYTES_MIN), LOW_BYTES_MAX)
        if self.is_full:
            return f"the disk that holds {self.folder} is full; free some space, and play goes on by itself"
        if self.free_bytes < low_bytes:
            return (
                f"the disk that holds {self.folder} has less than {low_bytes // MEGABYTE} MB free;"
                " free some space, since play stops when it is full"
            )
        return None


def disk_space(data: Path) -> DiskSpace | None:
    """Measure the fullest disk of the installation that is running in a data folder, if one is."""
    if not is_running(data):
        return None
    folders = [data, *filter(Path.exists, (data / "postgres", data / "nats"))]
    return min(map(_space_at, folders), key=lambda space: space.free_bytes)


def _space_at(folder: Path) -> DiskSpace:
    disk = os.statvfs(folder)
    is_out_of_inodes = disk.f_files and not disk.f_favail
    return DiskSpace(folder, 0 if is_out_of_inodes else disk.f_bavail * disk.f_frsize, disk.f_blocks * disk.f_frsize)


def drop_output_when_disk_is_full() -> None:
    """Make standard output and error discard what does not fit, so that a line of a log cannot end the process."""
    sys.stdout, sys.stderr = (
        io.TextIOWrapper(
            io.BufferedWriter(_DroppingFile(descriptor, "w", closefd=False)),
            encoding="utf-8",
            errors="backslashreplace",
            line_buffering=True,
        )
        for descriptor in (1, 2)
    )


class _DroppingFile(io.FileIO):
    def write(self, content: Any) -> int:
        try:
            return super().write(content)
        except OSError as error:
            if error.errno not in (errno.ENOSPC, errno.EDQUOT):
                raise
            return len(content)
