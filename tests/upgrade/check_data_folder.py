"""A data folder that the last release made, with all four games in mid-play, opens, plays on and verifies."""

import asyncio
import json
import re
import shutil
import subprocess
import sys
import time

import pytest

from emlin.client import connect
from emlin.contracts.rulegame import View
from tests.docs.manual import ROOT, Reader

RELEASE = "c4b911f"
LOONG = "examples/loong"

pytestmark = pytest.mark.timeout(900)


@pytest.fixture
def release(tmp_path):
    """A folder that holds the release, installed from the repository's history."""
    source, installed = tmp_path / "source", tmp_path / "release"
    subprocess.run(["git", "archive", "--output", tmp_path / "source.tar", RELEASE], cwd=ROOT, check=True)
    shutil.unpack_archive(tmp_path / "source.tar", source)
    install = ["install", "--quiet", "--no-deps", "--no-build-isolation", "--target", installed, source]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    return installed


@pytest.fixture
def host(tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    reader = Reader("README.md", tmp_path)
    yield reader
    reader.close()


def logged(host, kind):
    return host.run(f"emlin log export | grep -c '\"{kind}\"' || true").strip()


def wait_for_more(host, kind, than=0):
    give_up = time.monotonic() + 120
    while int(logged(host, kind)) <= than:
        assert time.monotonic() < give_up, f"there is no further {kind}"


async def take_part(url, plan, moves):
    """Join a Rule Game study or come back to it, and make some moves. Gives the view before them, and after."""
    async with connect(url) as client:
        first = view = await client.ask("rulegame.join", View, plan=plan)
        for number in range(moves):
            if "move" not in view.choices:
                view = await client.ask("rulegame.next", View, plan=plan, episode=view.episode)
            move = {"attempts": view.attempts, "piece": view.pieces[0].id, "bucket": number % 4}
            view = await client.ask("rulegame.move", View, plan=plan, episode=view.episode, **move)
        return first, view


def test_the_last_releases_data_folder_plays_on(release, host):
    host.environment["PYTHONPATH"] = str(release)
    assert str(release) in host.run("python -c 'import emlin_web; print(emlin_web.__file__)'")
    referee = host.background("emlin up --demo", until="emlin is up")
    url = re.search(r"nats://\S+", host.run("emlin player add ada"))[0]
    host.run(f"emlin loong upload pond --url {url} --map {LOONG}/maps/lily-pond.map --replay {LOONG}/g1.replay")
    first_fit = host.run(f"emlin loong refit pond --url {url} --json")
    plan = json.loads(host.run("emlin rulegame open examples/rulegame/trial-lists/first --games 10 --json"))["key"]
    _, left_at = asyncio.run(take_part(url, plan, moves=3))
    wait_for_more(host, "EntryRuled")
    host.run("sed -i 's/^GamesPerMatch.*/GamesPerMatch = 30/' examples/quadrature/quadrature.ini")
    tournament = host.background("echo begun; emlin quadrature run examples/quadrature/quadrature.ini", until="begun")
    wait_for_more(host, "QuadratureGameEnded")
    host.stop(tournament)
    host.stop(referee)
    before, finals = host.run("emlin log export").splitlines(), int(logged(host, "GameFinalised"))
    assert logged(host, "QuadratureEnded") == "0"

    del host.environment["PYTHONPATH"]
    referee = host.background("emlin up --demo", until="emlin is up")
    came_back_to, moved_on = asyncio.run(take_part(url, plan, moves=3))
    assert came_back_to.model_dump(exclude={"code"}) == left_at.model_dump(exclude={"code"})
    assert (moved_on.episode, moved_on.attempts) > (left_at.episode, left_at.attempts)
    assert json.loads(host.run(f"emlin loong result pond --url {url} --json")) == json.loads(first_fit)
    host.run(f"emlin loong upload pond --url {url} --replay {LOONG}/g2.replay {LOONG}/g4.replay")
    assert "g4.replay" in host.run(f"emlin loong refit pond --url {url} --json")
    host.run("emlin quadrature run examples/quadrature/quadrature.ini")
    assert (logged(host, "QuadratureListed"), logged(host, "QuadratureEnded")) == ("1", "1")
    wait_for_more(host, "GameFinalised", than=finals)
    assert "All is well." in host.run("emlin status")
    host.stop(referee)

    after = host.run("emlin log export | tee after.jsonl").splitlines()
    events = [line for line in before if '"stream"' in line]
    assert events
    assert set(events) <= set(after)
    verified = json.loads(host.run("emlin log verify after.jsonl --json"))
    assert verified["finished_games"] > finals
    assert len(verified["others"]) >= 3
