"""`emlin up` restarts what hangs, spares what is only slow, and names the true cause of a failure."""

import os
import signal
import subprocess
import sys
from contextlib import asynccontextmanager, suppress
from types import SimpleNamespace

import psutil
import pytest

from emlin.cli import main
from emlin.platform.local import supervisor
from emlin.platform.local.child import Child
from emlin.platform.local.installation import open_installation
from emlin.platform.service import service_names
from emlin.platform.settings import Settings
from tests.platform.test_up import EMLIN, data, up, wait_until  # noqa: F401
from tests.referees import eventually, running

MEGABYTE = 2**20


def is_healthy():
    return subprocess.run([*EMLIN, "status"], capture_output=True).returncode == 0


def test_servers_and_services_that_hang_are_started_again(data):  # noqa: F811
    with up() as process:
        wait_until(lambda: all((data / "heartbeats" / name).exists() for name in service_names()))
        children = psutil.Process(process.pid).children()
        hung = [each for each in children if each.name() in ("postgres", "nats-server") or "scorer" in each.cmdline()]
        assert len(hung) == 3
        frozen = [member for each in hung for member in (each, *each.children())]
        try:
            for each in frozen:
                with suppress(psutil.NoSuchProcess):
                    each.suspend()

            wait_until(lambda: not any(each.is_running() for each in hung))
            wait_until(is_healthy)
        finally:
            for each in frozen:
                with suppress(psutil.NoSuchProcess):
                    each.resume()

        assert all(each.is_running() for each in children if each not in hung)
        process.terminate()
        said = process.stdout.read()
    assert [said.count(f"{name} had hung") for name in ("postgres", "nats", "scorer")] == [1, 1, 1]


@asynccontextmanager
async def watched(tmp_path, monkeypatch, program):
    """A child that never passes its probe, with counts of the watchdog's checks and of what it has reported."""
    seen = SimpleNamespace(checks=0, starts=0, failures=[])

    class Counting(Child):
        @property
        def is_busy(self):
            seen.checks += 1
            return super().is_busy

        def start(self):
            seen.starts += 1
            super().start()

    async def never():
        return False

    for name, seconds in {"CHECK": 0.01, "PROBE": 0.01, "RESTART_PAUSE": 0.01, "HUNG": 0.1}.items():
        monkeypatch.setattr(supervisor, f"{name}_SECONDS", seconds)
    seen.child = Counting("child", ["sh", "-c", program], tmp_path / "log", {"PATH": os.defpath})
    seen.child.start()
    try:
        async with running(supervisor.Watchdog(seen.child, never, lambda _, why: seen.failures.append(why)).run()):
            yield seen
    finally:
        seen.child.kill()
        seen.child.stop()


@pytest.mark.parametrize("program", ["while :; do :; done", "(while :; do :; done) & wait"], ids=["itself", "a child"])
async def test_a_silent_process_that_is_working_gets_far_longer_but_not_for_ever(tmp_path, monkeypatch, program):
    async with watched(tmp_path, monkeypatch, program) as seen:
        await eventually(lambda: seen.failures)

        assert seen.failures == ["hung"]
        assert seen.checks > 50  # An idle one gets 10.


async def test_a_process_that_cannot_be_started_for_a_while_is_started_later_and_reported_once(tmp_path, monkeypatch):
    async with watched(tmp_path, monkeypatch, "exec sleep 600") as seen:
        log, seen.child.log = seen.child.log, tmp_path / "missing/log"
        seen.child.signal(signal.SIGKILL)
        await eventually(lambda: seen.failures and seen.starts > 3)
        assert not seen.child.is_running

        seen.child.log = log

        await eventually(lambda: seen.child.is_running)
        assert seen.failures == ["stopped"]


def test_output_for_which_there_is_no_room_ends_no_process():
    program = (
        "import sys; from emlin.platform.local import disk; disk.drop_output_when_disk_is_full();"
        "print('out'); print('error', file=sys.stderr)"
    )
    with open("/dev/full", "w") as full:  # noqa: PTH123
        assert subprocess.run([sys.executable, "-c", program], stdout=full, stderr=full).returncode == 0


def test_status_names_a_disk_that_is_filling_or_full_and_a_jetstream_that_is_off(data, monkeypatch, capsys):  # noqa: F811
    def status(free_megabytes, free_inodes=100, ends=1):
        disk = SimpleNamespace(f_frsize=MEGABYTE, f_blocks=5000, f_bavail=free_megabytes, f_files=1000)
        disk.f_favail = free_inodes
        monkeypatch.setattr(os, "statvfs", lambda _: disk)
        assert main(["status"]) == ends
        return "".join(capsys.readouterr())

    with open_installation(Settings()) as installation:
        assert "the disk" not in status(501)
        assert f"the disk that holds {data} has less than 500 MB free" in status(499)
        assert f"the disk that holds {data} is full" in status(4000, free_inodes=0)

        accounts = data / "nats/accounts.conf"
        accounts.write_text(accounts.read_text().replace('"enabled"', '"disabled"'))
        installation.nats.start()
        assert "JetStream does not work" in (said := status(4000))
        assert "Postgres" not in said
        assert "does not answer" not in said

        installation.postgres.child.stop()
        assert "cannot reach Postgres" in status(4000, ends=2)
        assert status(0) == f"the disk that holds {data} is full; free some space, and play goes on by itself\n"
