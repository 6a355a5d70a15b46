"""Measures what a bot holds beside its processes' memory: files, deleted ones too, shared memory, pipes and sockets."""

import os
import re
import stat
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from emlin_tournament_runner.hosted.process_group import FILE_BYTES_MAX, ProcessStatus

FOLDER_BYTES_MAX, FOLDER_FILES_MAX = 256 * 2**20, 10_000
SHARED_BYTES_MIN = 2**20  # A small region can be filled, and then mostly unmapped, between two samples.

# The most that the kernel buffers for each. The sandbox keeps a bot from raising it.
_BUFFER_BYTES = {stat.S_IFIFO: 2**16, stat.S_IFSOCK: 2**19}
_MAPPING = re.compile(rb"^(\w+)-(\w+) \S+ (\w+) \S+ (\d+) +(.+ \(deleted\)|\[anon_shmem:.*)$", re.MULTILINE)
_SHARED_NAMES = (b"/dev/zero", b"/anon_hugepage", b"[anon_shmem:")


class HeldResources:
    """Samples a bot's resources from /proc. Whatever several processes hold is counted once, by its inode."""

    def __init__(self, folder: Path) -> None:
        self._folder = os.fsencode(folder.resolve()) + b"/"
        self._shared: dict[int, int] = {}
        self._buffers: dict[int, int] = {}
        self._deleted: dict[int, int] = {}
        self._is_hidden = False

    @property
    def memory_bytes(self) -> int:
        """The size of its shared memory and kernel buffers at the last sample."""
        return sum(self._shared.values()) + sum(self._buffers.values())

    def sample(self, members: Iterable[ProcessStatus]) -> None:
        earlier, self._shared, self._buffers, self._deleted, self._is_hidden = self._shared, {}, {}, {}, False
        for member in members:
            try:
                self._read_mappings(member.path, earlier)
                self._read_open_files(member.path)
            except OSError:  # A process that has ended cannot be read either, but it holds nothing.
                self._is_hidden |= member.is_alive()

    def is_folder_overfull(self) -> bool:
        """Whether the folder, with the deleted files of the last sample, is past its limits or cannot be measured."""
        sizes, names, unread = dict(self._deleted), 0, [self._folder]
        while unread:
            try:
                with os.scandir(unread.pop()) as entries:
                    for entry in entries:
                        if (names := names + 1) + len(self._deleted) > FOLDER_FILES_MAX:
                            return True
                        with suppress(FileNotFoundError):
                            status = entry.stat(follow_symlinks=False)
                            sizes[status.st_ino] = status.st_size
                            unread += [entry.path] * stat.S_ISDIR(status.st_mode)
            except (FileNotFoundError, NotADirectoryError):
                pass  # It is at work there.
            except OSError:
                return True  # It has hidden something.
        return self._is_hidden or sum(sizes.values()) > FOLDER_BYTES_MAX

    def _read_mappings(self, process: str, earlier: dict[int, int]) -> None:
        for start, end, offset, number, name in _MAPPING.findall(Path(process, "maps").read_bytes()):
            inode = int(number)
            if name.startswith(_SHARED_NAMES):
                # The kernel keeps all of a region while any of it is mapped, so its size never goes down.
                extent = int(offset, 16) + int(end, 16) - int(start, 16)
                self._shared[inode] = max(extent, self._shared.get(inode) or earlier.get(inode, SHARED_BYTES_MIN))
            elif name.startswith(self._folder):
                # Only a privileged process can learn the size of a deleted file that nobody has open.
                self._deleted.setdefault(inode, FILE_BYTES_MAX)

    def _read_open_files(self, process: str) -> None:
        for link in (Path(process, "exe"), *Path(process, "fd").iterdir()):
            with suppress(FileNotFoundError):  # It has just been closed.
                status = link.stat()
                if buffer := _BUFFER_BYTES.get(stat.S_IFMT(status.st_mode)):
                    self._buffers[status.st_ino] = buffer
                elif not status.st_nlink and os.fsencode(link.readlink()).startswith(self._folder):
                    self._deleted[status.st_ino] = status.st_size
