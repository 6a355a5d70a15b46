"""The bot host on a kernel that cannot contain bots."""

import asyncio
import socket
import subprocess
import sys
from contextlib import suppress

from emlin.cli import main
from emlin.platform.local.servers import HOST, free_port
from tests.referees import eventually

WITHOUT_LANDLOCK = """
import sys, types
from emlin.cli import main
from emlin_tournament_runner.hosted import sandbox
sandbox.lib = types.SimpleNamespace(quadrature_landlock_version=lambda: 0)
sys.exit(main(sys.argv[1:]))
"""


def is_listening(port):
    with suppress(ConnectionRefusedError), socket.create_connection((HOST, port)):
        return True


async def test_without_landlock_it_passes_its_health_check_and_refuses_every_entry(tmp_path, monkeypatch, capsys):
    address = f"{HOST}:{(port := free_port())}"
    monkeypatch.setenv("EMLIN_BOT_HOST", address)
    monkeypatch.setenv("EMLIN_DATA", str(tmp_path))
    with subprocess.Popen([sys.executable, "-c", WITHOUT_LANDLOCK, "quadrature", "host", "--listen", address]) as host:
        try:
            await eventually(lambda: host.poll() is not None or is_listening(port))

            assert await asyncio.to_thread(main, ["quadrature", "check-bot", "RandomPlayer"]) == 2
            assert "needs Landlock" in capsys.readouterr().err
            assert is_listening(port)
        finally:
            host.kill()
