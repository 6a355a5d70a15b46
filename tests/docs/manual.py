"""Takes the commands from a page of the manual, and runs them as a reader would: in order, and as they are written."""

import os
import re
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from emlin.platform.local.servers import free_port

ROOT = Path(__file__).parents[2]

_LINE = re.compile(r"(?: {4,}|)(\$ )?((?:EMLIN_\w+=\S+ )?emlin .*|export EMLIN_.*|curl .*|eval .*|cd examples.*)")
_FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


class Shown(NamedTuple):
    command: str
    output: list[str]  # Lines that the page shows it to print.


def commands_in(page):
    text = re.sub(r" \\\n +", " ", (ROOT / page).read_text())  # A backslash continues a command.
    blocks = _FENCE.sub(lambda block: re.sub(r"(?m)^", "    ", block[2]) * (block[1] in ("sh", "console")), text)
    shown, printing = [], False
    for line in blocks.splitlines():
        if line.startswith("    ") and (found := _LINE.fullmatch(line)):
            shown.append(Shown(found[2], []))
            printing = bool(found[1])
        elif (printing := printing and bool(line.strip())) and line.strip() != "...":
            shown[-1].output.append(line.strip())
    return shown


def programs_in(page):
    return [code for language, code in _FENCE.findall((ROOT / page).read_text()) if language == "python"]


class Reader:
    """`fill` has what the reader puts in place of each placeholder."""

    def __init__(self, page, folder):
        self.unread, self.fill, self.folder = commands_in(page), {}, folder
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith("EMLIN_")} | {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "EMLIN_DATA": str(folder / "data"),
            "EMLIN_NATS_PORT": str(free_port()),
            "EMLIN_WEB_PORT": str(free_port()),
            "PYTHONUNBUFFERED": "1",
        }
        self._running = []

    def run(self, command, status=0):
        """Any command, such as one that sets the scene."""
        process = self._start(command, subprocess.PIPE)
        output, errors = process.communicate(timeout=120)
        assert process.returncode == status, f"{command}\n{output}{errors}"
        return output

    def background(self, command, until):
        """Returns once it has printed these words. It runs on until it is stopped."""
        process = self._start(command, subprocess.STDOUT)
        self._running.append(process)
        printed = ""
        while until not in printed:
            printed += (line := process.stdout.readline())
            assert line, f"{command} ended without {until!r}:\n{printed}"
        return process

    def next(self, beginning, status=0):
        command, shown = self._take(beginning)
        if exported := re.fullmatch(r"export (\w+)=(.*)", command):
            self.environment[exported[1]] = self.run(f"echo -n {exported[2]}")
            return ""
        if command.startswith("cd "):
            self.folder = Path(self.run(f"{command}\npwd").strip())
            return ""
        output = self.run(command, status)
        assert set(shown) <= set(map(str.strip, output.splitlines())), output
        return output

    def next_in_background(self, beginning, until):
        return self.background(self._take(beginning).command, until)

    def next_until(self, beginning, until):
        self.stop(self.next_in_background(beginning, until))

    def up_to(self, beginning=None):
        """Every command before the one that begins so, or all that are left."""
        while self.unread and not (beginning and beginning in self.unread[0].command):
            self.next("")

    def stop(self, process):
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGINT)
        assert "Traceback" not in process.communicate(timeout=60)[0]
        self._running.remove(process)

    def close(self):
        for process in self._running[::-1]:
            self.stop(process)

    def _take(self, beginning):
        command, output = self.unread.pop(0)
        assert beginning in command
        for placeholder, value in self.fill.items():
            command = command.replace(placeholder, value)
        return Shown(command, output)

    def _start(self, command, errors):
        shell = ["bash", "-o", "pipefail", "-ec", command]
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": errors, "text": True}
        return subprocess.Popen(shell, cwd=self.folder, env=self.environment, start_new_session=True, **pipes)
