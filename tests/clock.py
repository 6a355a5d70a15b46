"""A wall clock that a test can step, for Postgres and the services that it starts. The machine's own is not touched."""

import mmap
import os
import struct
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

from emlin.platform.local import servers


class WallClock:
    def __init__(self, shared):
        self._shared = shared
        self.shift = 0

    def step(self, seconds):
        self.shift += seconds
        memoryview(self._shared).cast("q")[0] = self.shift


@contextmanager
def steppable_clock():
    """Every local Postgres and every service process that is made within this sees the clock that it gives."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        library, shift = folder / "clock.so", folder / "shift"
        source = Path(__file__).with_suffix(".c")
        subprocess.run(
            ["cc", "-shared", "-fPIC", "-O2", "-Wall", "-Wextra", "-Werror", "-o", library, source], check=True
        )
        shift.write_bytes(struct.pack("q", 0))
        for path in (folder, library, shift):
            path.chmod(0o755)  # Under root, Postgres runs as another user.
        variables = {"LD_PRELOAD": str(library), "CLOCK_SHIFT_FILE": str(shift)}
        usual = servers.server_environment
        with (
            shift.open("r+b") as file,
            mmap.mmap(file.fileno(), 0) as shared,
            mock.patch.dict(os.environ, variables),
            mock.patch.object(servers, "server_environment", lambda settings: usual(settings) | variables),
        ):
            yield WallClock(shared)
