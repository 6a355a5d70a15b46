"""The commands, run as a host and a player would run them."""

import json
import os
import re
import signal
import subprocess
import sys
import time
import tomllib
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from emlin.contracts.patterns.rules import STANDARD, Rules
from emlin.platform.local.servers import free_port
from tests.games import DEAL, block, puzzle, unsound

EMLIN = [sys.executable, "-m", "emlin"]


@pytest.fixture
def data(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.endswith("_URL") and name.startswith("EMLIN_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("EMLIN_NATS_PORT", str(free_port()))
    monkeypatch.setenv("EMLIN_DATA", str(folder := tmp_path / "d\u00e4ta with a space"))
    monkeypatch.chdir(tmp_path)
    return folder


def emlin(*arguments, status=0, stdin=""):
    done = subprocess.run([*EMLIN, *arguments], input=stdin, capture_output=True, text=True, timeout=120)
    assert done.returncode == status, done.stderr
    return done.stderr if status == 2 else done.stdout


@contextmanager
def up(first_words="Bots connect"):
    with subprocess.Popen([*EMLIN, "up"], stdout=subprocess.PIPE, text=True) as process:
        try:
            assert any(first_words in line for line in process.stdout)
            yield process
        finally:
            process.terminate()
            process.communicate(timeout=60)


def wait_until(condition):
    give_up = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < give_up
        time.sleep(0.1)


def phase():
    return json.loads(emlin("game", "status", "--json"))["phase"]


def processes():
    """Each live process's parent."""
    parents = {}
    for pid in filter(str.isdigit, (entry.name for entry in Path("/proc").iterdir())):
        with suppress(OSError):
            state, parent, *_ = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
            parents |= {int(pid): int(parent)} if state != "Z" else {}
    return parents


def test_the_demo_plays_a_game_and_the_next_run_goes_on_from_it(data):
    first = emlin("up", "--demo", "--games", "1")
    second = emlin("up", "--demo", "--games", "1")

    states = re.findall(r"^::: game (\d+) (start|open|closed|final)\b", first + second, re.MULTILINE)
    assert list(dict.fromkeys(states)) == [
        (game, each) for game in ("0001", "0002") for each in ("start", "open", "closed", "final")
    ]
    assert all(re.search(rf"# +\d+ +[\d./]+ - house-{number}$", first, re.MULTILINE) for number in (1, 2, 3))


def test_a_host_and_players_run_a_game_across_a_restart(data):
    assert "no referee is running" in emlin("arena", "list", status=2)
    Path("rules.toml").write_bytes(b'\xef\xbb\xbfWAIT_OPEN = 0\r\nwait_round = "0"\r\n')
    with up("emlin arena create main"):
        assert "already running" in emlin("up", status=2)
        emlin("arena", "create", "--rules", "rules.toml", "--set", "score_rare=7")
        assert "give a unit" in emlin("arena", "rules", "--set", "wait_idle=5", status=2)
        expected = Rules.model_validate(STANDARD | {"wait_open": 0, "wait_round": 0, "score_rare": 7})
        assert Rules.model_validate(tomllib.loads(emlin("arena", "rules"))) == expected
        ada, old, bo = (emlin("player", *each).strip() for each in (["add", "ada"], ["add", "bo"], ["rotate", "bo"]))
        assert "is taken" in emlin("player", "add", "cy", "--name", " ADA", status=2)
        assert "is taken" in emlin("player", "add", "cy", "--name", Rules.standard().daemon, status=2)
        assert "refuses this user or password" in emlin("game", "status", "--url", old, status=2)

        assert emlin("game", "offer", DEAL.grid, "--url", ada) == "pattern queued\n"
        emlin("arena", "start", "--number", "2")
        wait_until(lambda: phase() == "open")
        assert emlin("game", "submit", puzzle("3.0").grid, "--url", bo) == "entry 2, 3.0/1.2/1.2: standing\n"

    with up():
        refusal = emlin("game", "post", "-", "--force", "--url", ada, stdin=block(unsound("not-minimal")), status=1)
        assert refusal.startswith("entry 3, 9.9/1.2/1.2: not-minimal (without the ")
        emlin("game", "pardon", "3", "--reason", "a slip")
        emlin("game", "adjust", "bo", "-2", "--reason", "rude")
        emlin("game", "close", "--reason", "enough")
        wait_until(lambda: phase() == "closed")
        scores = json.loads(emlin("game", "status", "--json", "--url", bo))["scores"]
        wait_until(lambda: subprocess.run([*EMLIN, "status"], capture_output=True).returncode == 0)

        with subprocess.Popen([*EMLIN, "game", "follow", "--after", "0", "--url", bo], stdout=subprocess.PIPE) as bot:
            assert any(b"game 0002 closed" in line for line in bot.stdout)
            emlin("player", "revoke", "bo", "--reason", "published")
            assert bot.wait(60) == 2

    emlin("log", "export", "--output", "whole.jsonl")
    emlin("log", "verify", "whole.jsonl", "--rerate")
    emlin("log", "rebuild")
    emlin("log", "import", "whole.jsonl", "--data", "copy")
    assert emlin("log", "export", "--data", "copy") == Path("whole.jsonl").read_text()

    assert [(each["player"], each["score"]) for each in scores] == [("bo", 4), ("ada", -19)]
    secrets = [re.search(r":(\w+)@", bo)[1], json.loads((data / "local.json").read_text())["postgres_password"]]
    assert not any(secret in log.read_text() for log in (data / "logs").iterdir() for secret in secrets)
    assert {path.stat().st_mode & 0o077 for path in (data, data / "local.json", data / "nats/accounts.conf")} == {0}


def test_nothing_outlives_a_killed_supervisor_and_the_data_opens_again(data):
    with up() as supervisor:
        emlin("arena", "create")
        family, parents = {supervisor.pid}, processes()
        for _ in range(3):
            family |= {pid for pid, parent in parents.items() if parent in family}
        assert len(family) > 8

        supervisor.send_signal(signal.SIGKILL)

        wait_until(lambda: not family & processes().keys())
    with up():
        assert [arena["arena"] for arena in json.loads(emlin("arena", "list", "--json"))] == ["main"]
        status = json.loads(subprocess.run([*EMLIN, "status", "--json"], capture_output=True).stdout)
        assert list(status) == ["events", "relay_lag", "jobs", "services", "arenas", "problems"]
        assert status["arenas"] == json.loads(emlin("arena", "list", "--json"))
        assert emlin("arena", "list") in subprocess.run([*EMLIN, "status"], capture_output=True, text=True).stdout


def test_postgres_starts_in_a_process_with_no_other_file_open(tmp_path):
    program = (
        "import sys, pathlib; from emlin.platform import settings; from emlin.platform.local import servers;"
        "folder = pathlib.Path(sys.argv[1]);"
        "server = servers.Postgres(settings.Settings(), folder / 'pg', folder / 'log', servers.free_port(), 'secret');"
        "server.start(); server.close()"
    )

    assert subprocess.run([sys.executable, "-c", program, tmp_path], timeout=120).returncode == 0
