"""The game in examples/collatz joins emlin by being installed, and by nothing else."""

import re
import shutil
import subprocess
import sys

import httpx
import pytest

from tests.archives import forged, records_of
from tests.docs.manual import ROOT, Reader
from tests.referees import eventually


@pytest.fixture
def host(tmp_path):
    source, installed = shutil.copytree(ROOT / "examples/collatz", tmp_path / "source"), tmp_path / "installed"
    install = ["install", "--quiet", "--no-index", "--no-build-isolation", "--target", installed, source]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    reader = Reader("docs/architecture.md", tmp_path)
    reader.environment["PYTHONPATH"] = str(installed)
    yield reader
    reader.close()


async def test_an_installed_game_is_played_shown_and_audited(host):
    site = f"http://127.0.0.1:{host.environment['EMLIN_WEB_PORT']}"
    assert "collatz" in host.run("emlin --help")
    referee = host.background("emlin up", until="emlin is up")
    ada, bo = (re.search(r"nats://\S+", host.run(f"emlin player add {player}"))[0] for player in ("ada", "bo"))

    assert host.run(f"emlin collatz 27 --url {ada}") == "Entered.\n"
    assert host.run(f"emlin collatz 27 --url {ada}") == "You had entered it already.\n"
    assert "ada has entered 27" in host.run(f"emlin collatz 27 --url {bo} 2>&1", status=2)
    host.run(f"emlin collatz 97 --url {bo}")

    def leaders():
        return (
            found if len(found := re.findall(r"<li>(.* steps)</li>", httpx.get(f"{site}/collatz").text)) == 2 else None
        )

    await eventually(lambda: "web does not answer" not in host.run("emlin status || true"))
    assert await eventually(leaders) == ["bo: 97 takes 118 steps", "ada: 27 takes 111 steps"]
    assert 'href="/collatz"' in httpx.get(f"{site}/api").text
    assert "collatz.enter" in httpx.get(f"{site}/api/asyncapi.json").text
    host.stop(referee)

    exported = host.run("emlin log export | tee log.jsonl")
    assert "2 Collatz scores" in host.run("emlin log verify log.jsonl")
    altered = [
        each._replace(data=each.data.replace('"steps":111', '"steps":999')) for each in records_of(exported.encode())
    ]
    (host.folder / "forged.jsonl").write_bytes(forged(altered, public=True))
    assert "gives ada 999 steps" in host.run("emlin log verify forged.jsonl 2>&1", status=1)

    del host.environment["PYTHONPATH"]
    assert "plug-in" in host.run("emlin log verify log.jsonl 2>&1", status=2)
