"""A bot's caps count all that it holds, wherever it keeps it, and nothing that it has let go."""

import os
import signal
import socket
import textwrap
from itertools import count

import pytest

from emlin_tournament_runner.hosted import bot_monitor
from emlin_tournament_runner.hosted.process_group import ProcessGroup
from emlin_tournament_runner.hosted.sandbox import Sandbox
from tests.tournament_runner.helpers import against_random, faults_of, write_bot

PRELUDE = """
if hasattr(self, "kept"): return super().choose(game)
import fcntl, mmap, tempfile
self.kept = kept = []
MB, libc = 2**20, ctypes.CDLL(None, use_errno=True)
libc.mmap.restype = ctypes.c_void_p
def unnamed(size=60 * MB):
    file = tempfile.TemporaryFile()
    file.truncate(size)
    return file
def unlinked(name):
    file = open(name, "w+b")
    os.unlink(name)
    file.truncate(60 * MB)
    return file
def map_and_close(file):
    with file: return libc.mmap(None, 4096, mmap.PROT_READ, mmap.MAP_PRIVATE, file.fileno(), 0)
def in_child(work):
    if not os.fork():
        kept.append(work())
        time.sleep(99)
def filled(size):
    region = mmap.mmap(-1, size)
    for at in range(0, size, 4096): region[at] = 1
    return region
def full_sockets():
    ends = [end for _ in range(100) for end in socket.socketpair()]
    for end in ends: end.send(bytes(MB), socket.MSG_DONTWAIT)
    return ends
"""

FOLDER, MEMORY = "its folder holds over 256 MB", "it used more than 64 MB"
HOARDS = {
    "unnamed files": ("kept += [unnamed() for _ in range(5)]", FOLDER),
    "unlinked files": ("kept += [unlinked(str(n)) for n in range(5)]", FOLDER),
    "named and unnamed": ("kept += [unnamed(), unnamed(), *(open(n, 'wb').truncate(60 * MB) for n in 'abc')]", FOLDER),
    "files of children": ("for _ in range(5): in_child(unnamed)", FOLDER),
    "files that are only mapped": ("for _ in range(5): map_and_close(unnamed())", FOLDER),
    "files of a process whose first thread has ended": (
        "def work(): time.sleep(0.05); kept.extend(unnamed() for _ in range(5)); time.sleep(99)\n"
        "threading.Thread(target=work).start(); libc.pthread_exit(None)",
        FOLDER,
    ),
    "shared memory that is not resident": (
        "for _ in range(12): kept.append(filled(8 * MB)); kept[-1].madvise(mmap.MADV_DONTNEED)",
        MEMORY,
    ),
    "shared memory that a child has filled": (
        "for _ in range(12):\n"
        "    kept.append(mmap.mmap(-1, 8 * MB))\n"
        "    if not os.fork(): kept[-1].write(bytes(8 * MB)); os._exit(0)\n"
        "    os.wait()",
        MEMORY,
    ),
    "shared memory that is mostly unmapped": (
        "for _ in range(6):\n"
        "    at = libc.mmap(None, 16 * MB, 3, mmap.MAP_SHARED | mmap.MAP_ANONYMOUS, -1, 0)\n"
        "    ctypes.memset(at, 1, 16 * MB); time.sleep(0.1)\n"
        "    libc.munmap(ctypes.c_void_p(at + 4096), 16 * MB - 4096)",
        MEMORY,
    ),
    "socket buffers": ("for _ in range(3): in_child(full_sockets)", MEMORY),
    "page tables": (
        "region = mmap.mmap(-1, 40 << 30, mmap.MAP_PRIVATE, mmap.PROT_READ); region.madvise(mmap.MADV_NOHUGEPAGE)\n"
        "region[:: 2 * MB]",
        MEMORY,
    ),
}


@pytest.fixture(autouse=True)
def _bots_live_here(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))


async def play(folder, body, **settings):
    name = write_bot(folder, "Hoarder", PRELUDE + textwrap.dedent(body))
    return await against_random(folder, name, memory_limit=64, enforce_no_threads=False, timeout=5, **settings)


@pytest.mark.parametrize(("body", "detail"), HOARDS.values(), ids=HOARDS)
async def test_a_hoard_disqualifies(tmp_path, body, detail):
    outcome, log = await play(tmp_path, f"{body}\ntime.sleep(99)")

    assert faults_of(outcome) == [(1, "doTurn", "memory")], log
    assert outcome.faults[0].detail.startswith(detail)


async def test_what_several_processes_hold_counts_once_and_what_is_closed_does_not_count(tmp_path):
    outcome, log = await play(
        tmp_path,
        """
        kept += [unnamed() for _ in range(3)] + [filled(24 * MB)]
        kept += [mmap.mmap(file.fileno(), 0) for file in kept[:3]]
        for _ in range(3): in_child(lambda: kept[3][::4096])
        open("book", "wb").truncate(60 * MB)
        os.link("book", "same book")
        until = time.monotonic() + 1
        while time.monotonic() < until:
            small = [unnamed(4096) for _ in range(20)]
            mapped = [mmap.mmap(file.fileno(), 0) for file in small]
            del small, mapped
        """,
    )

    assert outcome.faults == (), log


async def test_the_sandbox_refuses_each_way_of_holding_something_unseen(tmp_path):
    attempts = {
        "memfd": "os.memfd_create('hoard')",
        "passing": "ends = socket.socketpair(); socket.send_fds(ends[0], [b'.'], [2])",
        "pipe": "fcntl.fcntl(os.pipe()[0], fcntl.F_SETPIPE_SZ, MB)",
        "socket": "socket.socketpair()[0].setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, MB)",
        "undumpable": "assert libc.prctl(4, 0, 0, 0, 0) == 0",
        "own list of files": "assert libc.syscall(436, 999, 999, 2) == 0",
        "landlock": "assert libc.syscall(444, None, 0, 1) > 0",
    }
    body = "".join(
        f"try: {code}; print('did {name}')\nexcept (OSError, AssertionError): pass\n" for name, code in attempts.items()
    )

    outcome, log = await play(tmp_path, body, logging=False)

    assert (outcome.faults, log) == ((), "")


async def test_a_program_that_may_not_be_read_hides_nothing(tmp_path):
    body = """
        with open(os.open("sleep", os.O_CREAT | os.O_WRONLY, 0o100), "wb") as copy:
            copy.write(open("/bin/sleep", "rb").read())
        for _ in range(5):
            with unnamed() as file: kept.append(subprocess.Popen(["./sleep", "99"], stdin=file))
        time.sleep(99)
    """

    assert faults_of((await play(tmp_path, body))[0]) == [(1, "doTurn", "memory")]


@pytest.mark.parametrize(
    ("kills", "raised"), [(count(), bot_monitor.GameInterrupted), (iter([7, 7]), bot_monitor.BotFault)]
)
def test_a_killed_bot_is_blamed_unless_the_machine_has_run_out_of_memory(tmp_path, monkeypatch, kills, raised):
    monkeypatch.setattr(bot_monitor, "memory_kills", lambda: next(kills))
    monkeypatch.setattr(bot_monitor, "EXIT_WAIT_SECONDS", 0.2)
    monkeypatch.setattr(
        "emlin_tournament_runner.hosted.process_group.lib", type("", (), {"quadrature_adopt_orphans": int})
    )
    runner, supervisor = socket.socketpair()
    with runner, supervisor:
        group = ProcessGroup(["/bin/sleep", "99"], tmp_path, {}, Sandbox())
        bot = bot_monitor.BotMonitor(group, tmp_path, 2**30, supervisor.fileno())
        os.kill(group.pid, signal.SIGKILL)

        with pytest.raises(raised):
            bot.read_line(bot.clock(30), "it is late")
        group.kill()
