"""Hosted bots: their penalties, their clocks and their sandbox."""

import asyncio
import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

import emlin
from emlin.errors import BadInput
from emlin_tournament_runner.hosted.clock import Clock
from emlin_tournament_runner.hosted.sandbox import Sandbox
from tests.docs.manual import ROOT
from tests.referees import eventually
from tests.tournament_runner.helpers import EXAMPLES, against_random, faults_of, processes_in, write_bot

ONCE = "if hasattr(self, 'done'): return super().choose(game)\nself.done = True\n"


@pytest.fixture(autouse=True)
def _bots_live_here(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("return None", "malformed"),
        ("return (1, 2), 'x'", "malformed"),
        ("return 4, 2, 4, 10**30", "illegal"),
        ("sys.exit(0)", "exception"),
        ("ctypes.string_at(0)", "crash"),
        ("os.closerange(1, 20); time.sleep(99)", "crash"),
        ("import _thread; _thread.start_new_thread(time.sleep, (99,))", "thread"),
        ("for _ in range(7): os.fork()\ntime.sleep(99)", "thread"),
        ("b'x' * 100_000_000", "memory"),
        ("for n in range(6): open(f'{n}', 'wb').truncate(60_000_000)\ntime.sleep(99)", "memory"),
        (
            f"{ONCE}for _ in range(4):\n    if not os.fork(): x = b'x' * 30_000_000; time.sleep(99)\ntime.sleep(99)",
            "memory",
        ),
    ],
)
async def test_a_fault_is_found_and_nothing_is_left(tmp_path, body, cause):
    outcome, _ = await against_random(
        tmp_path, write_bot(tmp_path, "Bad", body), memory_limit=1000 if "range(7)" in body else 64
    )

    assert (faults_of(outcome), outcome.winner) == ([(1, "doTurn", cause)], 2)
    assert (processes_in(tmp_path), list(tmp_path.glob("emlin-bot-*"))) == ([], [])


@pytest.mark.parametrize(
    ("body", "settings"),
    [
        ("thread = threading.Thread(target=int); thread.start(); thread.join()", {}),
        (f"{ONCE}subprocess.run(['sh', '-c', 'echo x > note'], check=True, start_new_session=True)", {}),
        (f"{ONCE}threading.Thread(target=time.sleep, args=(99,)).start()", {"enforce_no_threads": False}),
        ('game.board[0][0] = 1; print(\'{"move": "0,0>0,1"}\')', {}),
    ],
)
async def test_what_the_rules_allow_is_not_penalised(tmp_path, body, settings):
    outcome, _ = await against_random(tmp_path, write_bot(tmp_path, "Good", body), **settings)

    assert outcome.faults == ()
    assert 5 < outcome.conduct[0].retained_bytes / 2**20 <= outcome.conduct[0].peak_bytes / 2**20 < 64


async def test_a_late_answer_to_end_game_turns_a_win_into_a_forfeit(tmp_path):
    text = "import time\nfrom emlin.quadrature import SearchPlayer\nclass Slow(SearchPlayer):\n"
    (tmp_path / "Slow.py").write_text(f"{text}    def endGame(self, board, marker): time.sleep(99)")

    outcome, _ = await against_random(tmp_path, "Slow", timeout=0.3)

    assert (faults_of(outcome), outcome.winner, outcome.cause) == ([(1, "endGame", "timeout")], 2, "forfeit")


async def test_collecting_garbage_is_off_the_clock(tmp_path):
    body = f"{ONCE}ring = type('Ring', (), {{'__del__': lambda _: (time.sleep(0.8), print('gone'))}})(); ring.me = ring"

    outcome, log = await against_random(tmp_path, write_bot(tmp_path, "Messy", body), timeout=0.4)

    assert (outcome.faults, "gone" in log) == ((), True)


async def test_a_stall_of_the_machine_is_not_charged(tmp_path):
    body = "open(f'thinking.{os.getppid()}', 'w')\nwhile not os.path.exists('go'): time.sleep(0.01)"
    game = asyncio.create_task(against_random(tmp_path, write_bot(tmp_path, "Steady", ONCE + body), timeout=1))
    (flag,) = await eventually(lambda: list(tmp_path.glob("emlin-bot-*/thinking.*")))
    supervisor = psutil.Process(int(flag.suffix[1:]))

    supervisor.suspend()
    await asyncio.sleep(1.2)
    flag.with_name("go").touch()
    supervisor.resume()

    assert (await game)[0].faults == ()


async def test_a_log_keeps_its_level_and_pattern_and_is_capped(tmp_path):
    name = write_bot(
        tmp_path, "Wordy", f"{ONCE}self.logger.info('no'); self.logger.warning('%d%%', 5); print('x' * 10**6)"
    )

    _, log = await against_random(tmp_path, name, logging_level="warn", logging_pattern="%-5p|%t|%F:%L|%m%n")

    assert log.startswith("WARN |main|Wordy.py:7|5%\n")
    assert (len(log) < 257_000, "bytes are left out" in log) == (True, True)


@pytest.mark.parametrize(
    ("script", "fault"),
    [
        ("echo hello; sleep 99", ("startGame", "malformed")),
        ("echo '{\"ready\": true}'; exec yes", ("startGame", "malformed")),
        ("echo '{\"ready\": true}'; read x; while :; do printf xxxxxxxxxxxxxxxx; done", ("startGame", "malformed")),
        ("echo '{\"ready\": true}'; read x; sleep 99 & echo {}; wait", ("startGame", "thread")),
        ("echo '{\"ready\": true}'; read x; echo {}; read x; sleep 99 & exit 3", ("doTurn", "crash")),
        ('echo \'{"ready": true}\'; read x; echo \'{"error": "no"}\'', ("startGame", "exception")),
    ],
)
async def test_a_program_s_faults(tmp_path, script, fault):
    (tmp_path / "Script.sh").write_text(f"#!/bin/sh\r\n{script}\n")

    outcome, _ = await against_random(tmp_path, "Script")

    assert (faults_of(outcome)[0][1:], processes_in(tmp_path)) == (fault, [])


async def test_a_folder_is_built_by_its_makefile_and_a_command_is_obeyed(tmp_path):
    (folder := tmp_path / "bots/Made").mkdir(parents=True)
    (folder / "main.c").write_text((EXAMPLES / "Hasty.c").read_text())
    (folder / "Makefile").write_text("engine: main.c\n\t$(CC) -o engine main.c\n")

    assert (await against_random(tmp_path, "Made", command="./engine --fast"))[0].faults == ()
    with pytest.raises(BadInput, match=r"Made: cannot find '\./Made'"):
        await against_random(tmp_path, "Made")
    with pytest.raises(BadInput, match=r"Made: cannot start main\.c"):
        await against_random(tmp_path, "Made", command="./main.c")


@pytest.mark.parametrize(
    ("text", "message"), [("class Broken(", "SyntaxError"), ("class Other: pass", "no class Broken")]
)
async def test_an_entry_that_does_not_build_is_refused(tmp_path, text, message):
    (tmp_path / "Broken.py").write_text(text)
    with pytest.raises(BadInput, match=message):
        await against_random(tmp_path, "Broken")


@pytest.mark.parametrize(
    "sandbox", [Sandbox(), Sandbox(landlock_version=1), Sandbox(is_on=False)], ids=["newest", "oldest", "off"]
)
async def test_the_sandbox_is_what_keeps_a_bot_from_everything_else(tmp_path, sandbox, monkeypatch):
    monkeypatch.setenv("EMLIN_POSTGRES_URL", "secret")
    (secret := tmp_path / "local.json").write_text("secret")
    with (
        socket.create_server(("127.0.0.1", 0)) as server,
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as named,
        subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE, stderr=subprocess.DEVNULL) as other,
    ):
        named.bind(address := f"\0emlin-test-{os.getpid()}")
        attempts = {
            "read": f"open('{secret}').read()",
            "list": f"os.listdir('{tmp_path}')",
            "write": f"open('{tmp_path}/planted', 'w')",
            "link": f"os.link('{secret}', 'mine')",
            "empty": f"os.truncate('{secret}', 6)",
            "environment": f"open('/proc/{other.pid}/environ').read()",
            "arguments": f"open('/proc/{other.pid}/cmdline').read()",
            "port": f"socket.create_connection({server.getsockname()})",
            "datagram": f"socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'x', {address!r})",
            "signal": f"os.kill({other.pid}, 0)",
            "limits": f"__import__('resource').prlimit({other.pid}, 4, (0, 0))",
        }
        body = "".join(f"try: {code}; print('did {name}')\nexcept OSError: pass\n" for name, code in attempts.items())
        body += f"os.chmod('{secret}', 0o604); print(os.environ)"
        outcome, log = await against_random(tmp_path, write_bot(tmp_path, "Nosy", ONCE + body), sandbox)

    assert (outcome.faults, outcome.conduct[0].contained) == ((), sandbox.is_on)
    assert [name for name in attempts if f"did {name}\n" in log] == ([] if sandbox.is_on else list(attempts))
    assert (secret.stat().st_mode & 0o777 != 0o604) == sandbox.is_on
    assert "secret" not in log


async def test_a_bot_reads_the_library_of_a_checkout_but_no_service(tmp_path):
    files = {
        "library": Path(emlin.__file__),
        "runner": ROOT / "services/emlin_tournament_runner/__init__.py",
        "scorer": ROOT / "services/emlin_scorer/__init__.py",
        "project": ROOT / "pyproject.toml",
    }
    body = "".join(
        f"try: open('{file}'); print('{name}')\nexcept PermissionError: pass\n" for name, file in files.items()
    )

    outcome, log = await against_random(tmp_path, write_bot(tmp_path, "Nosy", ONCE + body), logging=False)

    assert (outcome.faults, log) == ((), "library\n")


def test_bots_are_refused_if_they_could_read_the_data(tmp_path):
    with pytest.raises(BadInput, match=r"bots could read .*--no-sandbox"):
        Sandbox(paths=(str(tmp_path),)).check([tmp_path / "data"])


async def test_no_process_outlives_its_supervisor(tmp_path):
    body = "if not os.fork():\n    os.setsid()\n    os.fork() and os._exit(0)\n    open('away', 'w')\ntime.sleep(99)"
    game = asyncio.create_task(against_random(tmp_path, write_bot(tmp_path, "Daemon", body)))
    await eventually(lambda: list(tmp_path.glob("emlin-bot-*/away")))
    bots = processes_in(tmp_path)

    for supervisor in {psutil.Process(os.getpgid(pid)).ppid() for pid in bots}:
        os.kill(supervisor, signal.SIGKILL)

    await eventually(lambda: not processes_in(tmp_path), seconds=10)
    assert len(bots) >= 3
    assert "hung up" in str((await asyncio.gather(game, return_exceptions=True))[0])


JAVA = """import org.apache.log4j.Logger;
public class Old implements Player {
    static java.util.List<long[]> hoard = new java.util.ArrayList<>();
    public void startGame(Integer player, Integer time, Logger log) { log.info("no"); log.warn(player + " " + time); }
    public Move doTurn(int[][] board, int[] marker) { System.out.println(board[1][2] + "" + board[1][8]); %s }
    public void skipTurn(int[][] board, int[] marker) {}
    public void endGame(int[][] board, int[] marker) {}
}"""


@pytest.mark.java
@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("return new Move(new Point(4, 2), new Point(4, 4)).clone();", "illegal"),
        ("return null;", "malformed"),
        ("while (true) {}", "timeout"),
        ('throw new IllegalStateException("\\"no\\"");', "exception"),
        ("System.exit(0); return null;", "crash"),
        ("new java.util.Timer(); return new Move(4, 2, 4, 3);", "thread"),
        ("while (true) hoard.add(new long[1000]);", "memory"),
    ],
)
async def test_a_java_entry_s_faults(tmp_path, body, cause):
    (tmp_path / "Old.java").write_text(JAVA % body)
    settings = {"logging_level": "warn", "logging_pattern": "%p (%F:%L) %m%n", "timeout": 2, "memory_limit": 64}

    outcome, log = await against_random(tmp_path, "Old", **settings)

    assert faults_of(outcome) == [(1, "doTurn", cause)]
    assert log.startswith("WARN (Old.java:4) 1 2\n12\n")


@pytest.mark.parametrize(
    ("cpu", "is_waiting_for_cpu", "has_run_out"), [(0, False, True), (0, True, False), (0.001, False, False)]
)
def test_a_supervisor_that_comes_late_charges_only_a_bot_that_has_surely_slept(cpu, is_waiting_for_cpu, has_run_out):
    times = iter([0, cpu])
    clock = Clock(SimpleNamespace(cpu_seconds=lambda _: next(times)), [], limit=0.05)
    time.sleep(0.1)

    clock.sample(is_waiting_for_cpu=is_waiting_for_cpu, is_silent=True)

    assert clock.has_run_out == has_run_out
