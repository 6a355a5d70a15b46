"""`emlin up` on a disk that fills. It mounts one, so `make chaos` runs it and `make test` does not."""

import json
import subprocess
import time
from pathlib import Path
from urllib.request import urlopen

import psutil
import pytest

from emlin.platform.local.servers import free_port
from emlin.platform.service import service_names
from tests.chaos.disk import MEGABYTE, filled, mounted_disk
from tests.chaos.machine_faults import RECOVERY_SECONDS_MAX
from tests.games import DEAL, puzzle
from tests.platform.test_up import EMLIN, data, emlin, phase, wait_until  # noqa: F401


def status():
    return subprocess.run([*EMLIN, "status"], capture_output=True, text=True).stdout


def free_bytes_in_metrics(first_port):
    with urlopen(f"http://127.0.0.1:{first_port + service_names().index('relay')}/metrics") as page:
        (line,) = (line for line in page if line.startswith(b"emlin_disk_free_bytes"))
    return float(line.split()[-1])


@pytest.mark.parametrize("postgres_stops", [False, True], ids=["postgres runs on", "postgres stops"])
def test_the_host_is_warned_and_play_goes_on_once_there_is_room(data, monkeypatch, postgres_stops):  # noqa: F811
    monkeypatch.setenv("EMLIN_PROBE_PORT", str(probe_port := free_port()))
    data.mkdir()
    with (
        mounted_disk(data, 120),
        (terminal := data / "terminal").open("w") as output,
        subprocess.Popen([*EMLIN, "up"], stdout=output, stderr=output) as supervisor,
    ):
        try:
            wait_until(lambda: "All is well" in status())
            emlin("arena", "create", "--set", "wait_open=0", "--set", "wait_round=0")
            ada, bo = (emlin("player", "add", name).strip() for name in ("ada", "bo"))
            emlin("game", "offer", DEAL.grid, "--url", ada)
            emlin("arena", "start", "--number", "2")
            wait_until(lambda: phase() == "open")

            with filled(data, leave_megabytes=30):
                wait_until(lambda: "has less than 48 MB free" in terminal.read_text())
                wait_until(lambda: free_bytes_in_metrics(probe_port) < 48 * MEGABYTE)
                assert "has less than 48 MB free" in json.loads(emlin("status", "--json", status=1))["problems"][0]

            with filled(data):
                Path("long.txt").write_text("chat " * 3000)  # More than is left in the last block of any file.
                with subprocess.Popen([*EMLIN, "game", "post", "long.txt", "--url", ada]) as poster:
                    if postgres_stops:
                        (postgres,) = (
                            each for each in psutil.Process(supervisor.pid).children() if each.name() == "postgres"
                        )
                        postgres.kill()
                    time.sleep(5)
                    said, has_been_refused = status(), bool(poster.poll())
                    poster.kill()
                assert not has_been_refused
                assert f"the disk that holds {data} is full" in said

            began = time.monotonic()
            ruling = emlin("game", "submit", puzzle("3.0").grid, "--url", bo)
            seconds = time.monotonic() - began

            assert ruling == "entry 2, 3.0/1.2/1.2: standing\n"
            assert seconds < RECOVERY_SECONDS_MAX
            wait_until(lambda: "All is well" in status())
            assert "stuck" not in terminal.read_text()
        finally:
            supervisor.terminate()
        assert supervisor.wait() == 0
