"""The process that supervises one bot for one game or one build. It times the bot, so a busy runner costs it nothing.

It reads a Launch and the files, and then a call on each line, and answers each with a Reply. An empty line ends it.
"""

import json
import select
import shutil
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from emlin.errors import BadInput
from emlin.quadrature.protocol import Reply, encode, read_answer
from emlin_tournament_runner.hosted.archives import files_under, pack, unpack
from emlin_tournament_runner.hosted.bot_monitor import BotFault, BotMonitor, GameInterrupted
from emlin_tournament_runner.hosted.launching import Launch, build_command, environment_for, play_command
from emlin_tournament_runner.hosted.process_group import ProcessGroup, thread_count
from emlin_tournament_runner.hosted.sandbox import Sandbox

START_SECONDS = 10
COLLECT_SECONDS = 5
BUILD_SECONDS, BUILD_BYTES = 120, 2 * 2**30
FREEZE_AFTER_SECONDS = 0.002  # Stopping a bot costs more than a quick rival's whole move.
IDLE_POLL_SECONDS = 0.5


def supervise_bot(connection: socket.socket, sandbox: Sandbox) -> None:
    def send(message: object, content: bytes = b"") -> None:
        connection.sendall(f"{encode(message)}\n".encode() + content)

    with suppress(GameInterrupted, ConnectionError), connection.makefile("rb") as incoming:
        if not (first := incoming.readline(65_536)):
            return
        try:
            launch = Launch(**json.loads(first))
            with _new_folder() as folder:
                if launch.size:
                    unpack(incoming.read(launch.size), folder)
                sandbox.check()
                send({})  # Only now may a call come, or it could lie unseen in our buffer.
                if launch.purpose == "check":
                    return
                if launch.purpose == "build":
                    built = _build(launch, folder, sandbox, connection)
                    last: dict[str, object] = {"size": len(built)}
                else:
                    with _started(play_command(launch, folder, sandbox), launch, folder, sandbox, connection) as bot:
                        supervised = _SupervisedBot(bot, launch)
                        while call := supervised.next_call(incoming, connection):
                            send(supervised.answer(call))
                    built, last = b"", supervised.summary() | {"contained": sandbox.is_on}
            send(last, built)
        except (GameInterrupted, ConnectionError):
            raise
        except Exception as error:
            send({"trouble": str(error) if isinstance(error, BadInput) else f"the bot host failed: {error!r}"})


class _SupervisedBot:
    def __init__(self, bot: BotMonitor, launch: Launch) -> None:
        self._bot, self._launch = bot, launch
        self._has_adapter = launch.kind != "program"
        self._threads_allowed: int | None = None
        self._retained_bytes: int | None = None
        self._fault: BotFault | None = None
        try:
            self._start()
        except BotFault as fault:
            self._stop_for(fault)

    def next_call(self, incoming: BinaryIO, connection: socket.socket) -> bytes | None:
        """Wait for the next call. Meanwhile the bot is stopped, so that it cannot think in its rival's time."""
        if not self._fault and not select.select([connection], [], [], FREEZE_AFTER_SECONDS)[0]:
            try:
                with self._bot.group.stopped():
                    while not select.select([connection], [], [], IDLE_POLL_SECONDS)[0]:
                        self._bot.inspect()
            except BotFault as fault:
                self._stop_for(fault)
        call = incoming.readline(4096)
        return call if call.strip() else None

    def answer(self, call: bytes) -> Reply:
        if self._fault:
            return Reply(0, None, self._fault.cause, self._fault.detail)
        clock = self._bot.clock(self._launch.timeout)
        try:
            self._bot.write(call)
            line = self._bot.read_line(clock, f"no answer in {self._launch.timeout:g} s")
            reply = read_answer(line, round(1e6 * clock.seconds))
            if reply.cause in (None, "malformed"):
                self._check_after_answer()
            return reply
        except BotFault as fault:
            self._stop_for(fault)
            return Reply(round(1e6 * clock.seconds), None, fault.cause, fault.detail)

    def summary(self) -> dict[str, object]:
        retained = None if self._fault else self._retained_bytes or self._bot.resident_bytes
        return {"peak_bytes": self._bot.peak_bytes, "retained_bytes": retained, "log": self._bot.log()}

    def _start(self) -> None:
        seconds = max(START_SECONDS, self._launch.timeout)
        if self._has_adapter:
            try:  # The adapter speaks before it loads the entry, so a failure up to here is ours.
                self._bot.read_line(self._bot.clock(6 * START_SECONDS), "it hung")
            except BotFault as fault:
                cause = f"{fault.detail}\n{self._bot.log()}"
                raise BadInput(f"the {self._launch.kind} adapter did not start: {cause}") from None
        greeting = self._read_ready(seconds, f'it did not print {{"ready": true}} within {seconds:g} s of starting')
        members = self._bot.inspect()
        if self._launch.kind == "program":
            self._bot.own_pids = list(members)
            spare = greeting.get("threads")
            self._threads_allowed = thread_count(members) + (spare if isinstance(spare, int) and spare > 0 else 0)
        elif self._launch.kind == "python":
            self._threads_allowed = 1

    def _read_ready(self, seconds: float, timeout_detail: str) -> dict[str, object]:
        line = self._bot.read_line(self._bot.clock(seconds), timeout_detail)
        if (reply := read_answer(line, 0)).cause:
            raise BotFault(reply.cause, reply.detail)
        message: dict[str, object] = json.loads(line)
        if message.get("ready") is not True:
            raise BotFault("malformed", 'its first line must be {"ready": true}')
        return message

    def _check_after_answer(self) -> None:
        """Look for threads and processes that were left running, and have garbage collected, all off the clock."""
        if self._stray_task():  # A thread that has been joined takes a moment more to leave the kernel.
            self._bot.wait_until(lambda: not self._stray_task(), self._bot.clock(0))
            if stray := self._stray_task():
                raise BotFault("thread", f"it answered while a {stray} that it started was alive")
        if self._has_adapter:
            self._bot.write(b"\n")
            message = self._read_ready(COLLECT_SECONDS, f"collecting its garbage took over {COLLECT_SECONDS} s")
            self._retained_bytes = heap if isinstance(heap := message.get("heap"), int) and 0 < heap < 2**40 else None

    def _stray_task(self) -> str | None:
        members = self._bot.inspect()
        if not self._launch.enforce_no_threads:
            return None
        if members.keys() - self._bot.own_pids:
            return "process"
        return "thread" if self._threads_allowed and thread_count(members) > self._threads_allowed else None

    def _stop_for(self, fault: BotFault) -> None:
        self._fault = fault
        self._bot.group.kill()


def _build(launch: Launch, folder: Path, sandbox: Sandbox, connection: socket.socket) -> bytes:
    if command := build_command(launch, folder, sandbox):
        for_build = launch._replace(memory_limit=BUILD_BYTES >> 20)
        with _started(command, for_build, folder, sandbox, connection) as build:
            try:
                build.wait_until(lambda: build.group.exit_status() is not None, build.clock(BUILD_SECONDS))
                failure = {0: None, None: f"it took over {BUILD_SECONDS} s"}.get(build.group.exit_status(), "it failed")
            except BotFault as fault:
                failure = fault.detail
        if failure:
            raise BadInput(f"its build did not succeed: {failure}\n{build.log()[:3000]}".strip())
    unpack(built := pack(files_under(folder)), folder)
    with _started(play_command(launch, folder, sandbox), launch, folder, sandbox, connection):
        return built  # A program that cannot even be started is found out now, and holds up no tournament.


@contextmanager
def _started(
    command: list[str], launch: Launch, folder: Path, sandbox: Sandbox, connection: socket.socket
) -> Iterator[BotMonitor]:
    try:
        group = ProcessGroup(command, folder, environment_for(launch, folder, sandbox), sandbox)
    except OSError as error:
        raise BadInput(f"cannot start {Path(command[0]).name}: {error.strerror}") from None
    try:
        yield BotMonitor(group, folder, launch.memory_bytes, connection.fileno())
    finally:
        group.kill()


@contextmanager
def _new_folder() -> Iterator[Path]:
    folder = tempfile.mkdtemp(prefix="emlin-bot-")
    try:
        yield Path(folder)
    finally:
        try:
            shutil.rmtree(folder)
        except (OSError, RecursionError):  # The bot has made folders that are closed to us, or nested very deep.
            subprocess.run(["chmod", "-R", "u+rwx", folder], check=False)
            subprocess.run(["rm", "-rf", folder], check=False)
