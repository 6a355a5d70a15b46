"""The manual's commands, as typed."""

import json
import re
import subprocess
import sys

import pytest

from emlin.cli import main
from emlin.contracts.quadrature.plan import Conditions
from emlin.quadrature.ini import read_ini
from tests.archives import stored_log
from tests.docs.manual import ROOT, Reader, programs_in
from tests.tournament_runner.helpers import write_bot, write_ini

MANUAL = (ROOT / "docs/quadrature.md").read_text()


def follow(page, folder, copy):
    """Copy the examples as the page says, and run its commands there. Return the reader and all that they print."""
    reader, copying = Reader(page, folder), f"cp -r examples/quadrature {copy}"
    assert f"    {copying} && cd {copy}\n" in (ROOT / page).read_text()
    (folder / "examples").symlink_to(ROOT / "examples")
    reader.run(copying)
    reader.folder /= copy
    return reader, "".join(reader.next("") for _ in list(reader.unread))


def test_the_organiser_s_manual(tmp_path):
    _, printed = follow("docs/quadrature.md", tmp_path, "cup")

    for expected in ("Mark Steere", "Round 1", "plies follow the rules", "Quadrature games", "Verdict: stronger"):
        assert expected in printed
    assert "By order, rerun Greedy Hasty: a power cut" in printed
    assert re.search(r"^ +4  Hasty .* withdrawn$", printed, re.MULTILINE)
    results = tmp_path / "cup/results/quadrature-1"
    assert [len(json.loads((results / name).read_text())["orders"]) for name in ("results.json", "results.2.json")] == [
        0,
        1,
    ]
    log = (results / "logs/Greedy.1.log").read_text()
    assert re.match(r"emlin \d.*\n\n--- game 1-1-1, .*\n[-\d]+ [:,\d]+ \[main\] \(Greedy.py:\d+\) - playing", log)


def test_the_author_s_manual(tmp_path):
    (tmp_path / "First").write_text(programs_in("docs/quadrature-bots.md")[0])

    reader, printed = follow("docs/quadrature-bots.md", tmp_path, "mine")
    printed += reader.run("emlin quadrature check-bot ../First")

    assert (printed.count("speaks the protocol"), "\n786769\n" in printed) == (3, True)
    assert not (tmp_path / "data").exists()


def test_the_manual_s_ini_is_read_and_every_key_is_described():
    assert (
        read_ini(re.search(r"^    \[quadrature.*?\n\n", MANUAL, re.DOTALL | re.MULTILINE)[0]).conditions.timeout == 15
    )
    assert all(f"`{field.title().replace('_', '')}`" in MANUAL for field in Conditions.model_fields)


def test_a_bot_that_cannot_skip_fails_its_check(tmp_path, capsys):
    (tmp_path / "Stiff.py").write_text("from emlin.quadrature import *\nclass Stiff(SearchPlayer): skipTurn = None")

    assert main(["quadrature", "check-bot", str(tmp_path / "Stiff.py"), "--json"]) == 1
    assert "exception in skipTurn" in json.loads(capsys.readouterr().out)["trials"][2]["faults"][0]


def test_nothing_starts_if_an_entry_is_missing_or_cannot_be_contained(tmp_path, capsys, monkeypatch):
    command = ["quadrature", "run", write_ini(tmp_path, ["RandomPlayer", "Absent"]), "--data", str(tmp_path / "data")]
    assert main(command) == 2
    assert f"in: {tmp_path}, {tmp_path}/players" in capsys.readouterr().err

    write_bot(tmp_path, "Absent", "pass")
    monkeypatch.setattr(
        "emlin_tournament_runner.hosted.sandbox.lib", type("", (), {"quadrature_landlock_version": int})
    )
    assert main(command) == 2
    assert "--no-sandbox" in capsys.readouterr().err
    assert not (tmp_path / "data").exists()


def test_a_stored_log_imports_and_its_replays_are_checked(tmp_path, capsys):
    (tmp_path / "log.jsonl").write_bytes(stored_log("quadrature-1"))
    data = ["--data", str(tmp_path / "data")]
    assert main(["log", "import", str(tmp_path / "log.jsonl"), *data]) == 0
    assert main(["quadrature", "results", "--output", str(tmp_path), *data]) == 0
    assert "SearchPlayer wins by reduction" in capsys.readouterr().out
    replay = json.loads((path := tmp_path / "replays/1-1-1.json").read_text())

    path.write_text(json.dumps(replay | {"plies": replay["plies"][:-1]}))
    assert main(["quadrature", "replay", str(path)]) == 1
    assert "the game is not over" in capsys.readouterr().err
    path.write_text("[")
    assert main(["quadrature", "replay", str(path)]) == 2


@pytest.mark.parametrize("arguments", [["-version"], ["perft", "2"]])
def test_commands_that_need_no_server_import_no_client(arguments):
    code = f"from emlin.cli import main; import sys; main({['quadrature', *arguments]}); print(*sys.modules)"

    first, modules = subprocess.check_output([sys.executable, "-c", code], text=True).splitlines()

    assert re.fullmatch(r"emlin \d+\.\d+\.\d+|841", first)
    assert not {"asyncpg", "nats", "pydantic"} & set(modules.split())
