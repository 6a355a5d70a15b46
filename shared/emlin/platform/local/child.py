"""A child process that does not outlive its parent, even one killed with SIGKILL."""

import os
import signal
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

# The child's standard input is a pipe from us, which closes however we end. A watcher then signals the child.
_WRAPPER = """exec 3<&0 </dev/null; sh -c 'read -r _; kill -INT "$0"' $$ <&3 >/dev/null 2>&1 & exec "$@" 3<&-"""


class Child:
    def __init__(
        self, name: str, command: Sequence[str | Path], log: Path, environment: Mapping[str, str], **options: Any
    ) -> None:
        self.name, self.log = name, log
        self._command, self._environment, self._options = command, environment, options
        self._process: subprocess.Popen[bytes] | None = None

    @property
    def pid(self) -> int:
        assert self._process
        return self._process.pid

    @property
    def is_running(self) -> bool:
        return self._process is not None and self._process.poll() is None

    @property
    def is_busy(self) -> bool:
        """Whether a thread of it or of a descendant is on a core, or waits for one or for the disk. Linux only."""
        for process in self._process_tree():
            with suppress(OSError):
                for thread in Path(f"/proc/{process.pid}/task").iterdir():
                    if (thread / "stat").read_bytes().rpartition(b")")[2].split()[0] in (b"R", b"D"):
                        return True
        return False

    def start(self) -> None:
        self.stop()
        with self.log.open("ab") as log:
            self._process = subprocess.Popen(
                ["sh", "-c", _WRAPPER, "sh", *self._command],
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                env=self._environment,
                start_new_session=True,  # Ctrl-C is ours to pass on, in the right order.
                **self._options,
            )

    def signal(self, number: int) -> None:
        if self._process:
            self._process.send_signal(number)

    def kill(self) -> None:
        """Kill it and its descendants. Postgres does not start again while one of its old processes is left."""
        for process in self._process_tree():
            with suppress(psutil.Error):
                process.kill()

    def stop(self, timeout: float = 10) -> None:
        if not (process := self._process):
            return
        process.send_signal(signal.SIGINT)
        with suppress(subprocess.TimeoutExpired):
            process.wait(timeout)
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)  # The watcher, and the child if it would not stop.
        process.communicate()
        self._process = None

    def log_tail(self) -> str:
        with self.log.open("rb") as log:
            log.seek(max(0, self.log.stat().st_size - 2000))
            return "\n".join(log.read().decode(errors="replace").splitlines()[-5:])

    def _process_tree(self) -> list[psutil.Process]:
        if self.is_running:
            with suppress(psutil.Error):
                process = psutil.Process(self.pid)
                return [process, *process.children(recursive=True)]
        return []
