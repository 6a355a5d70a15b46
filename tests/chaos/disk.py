"""A small disk in memory, which can be filled. Mounting it takes root, or sudo with no password."""

import errno
import os
import shutil
import subprocess
from contextlib import contextmanager

MEGABYTE = 2**20


class CannotMount(Exception):
    pass


@contextmanager
def mounted_disk(folder, megabytes):
    _run_as_root("mount", "-t", "tmpfs", "-o", f"size={megabytes}m,mode=700,uid={os.getuid()}", "tmpfs", folder)
    try:
        yield folder
    finally:
        _run_as_root("umount", "--lazy", folder)


@contextmanager
def shrunk(folder):
    """Leave the disk little room for a while, so that filling it takes little memory."""
    disk = shutil.disk_usage(folder)
    _run_as_root("mount", "-o", f"remount,size={disk.used + 64 * MEGABYTE}", folder)
    try:
        yield
    finally:
        _run_as_root("mount", "-o", f"remount,size={disk.total}", folder)


@contextmanager
def filled(folder, leave_megabytes=0):
    assert folder.is_mount(), "only a disk of our own may be filled"
    filler = folder / "filler"
    try:
        with filler.open("wb", buffering=0) as file:
            while shutil.disk_usage(folder).free > leave_megabytes * MEGABYTE:
                try:
                    file.write(bytes(MEGABYTE))
                except OSError as error:
                    if error.errno != errno.ENOSPC:
                        raise
        yield
    finally:
        filler.unlink()


def _run_as_root(*command):
    words = [*(["sudo", "--non-interactive"] if os.geteuid() else []), *map(str, command)]
    try:
        subprocess.run(words, capture_output=True, text=True, check=True)
    except (OSError, subprocess.CalledProcessError) as error:
        why = getattr(error, "stderr", str(error)).strip()
        raise CannotMount(f"`{' '.join(words)}` failed ({why}); filling a disk needs the right to mount one") from None
