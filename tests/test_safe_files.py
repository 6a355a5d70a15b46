"""Commands lose no file, and give none a name that misleads."""

import gzip
import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import emlin
from emlin.cli import main
from emlin.errors import BadInput
from emlin.platform.files import replacing
from tests.archives import LOGS

ROOT = Path(__file__).parents[1]
DEAL, PUZZLES = (str(ROOT / "examples/sudoku" / name) for name in ("deal.txt", "puzzles.txt"))
EMLIN = [sys.executable, "-m", "emlin"]


@pytest.fixture
def run(settings, monkeypatch, tmp_path, capsys):
    """Runs a command on an empty log, and gives what it printed."""
    monkeypatch.chdir(tmp_path)
    for name, value in settings.as_environment().items():
        monkeypatch.setenv(name, value)

    def run(*arguments, status=0):
        found = main(list(map(str, arguments)))
        printed = capsys.readouterr()
        assert found == status, printed.err
        return printed.err if status == 2 else printed.out

    return run


def test_a_gzipped_export_is_imported_written_verified_and_replayed(run):
    run("log", "import", LOGS / "patterns-1.jsonl.gz")
    run("log", "export", "--output", "plain.jsonl")
    run("log", "export", "--output", "packed.jsonl.gz")
    packed = Path("packed.jsonl.gz").read_bytes()

    assert gzip.decompress(packed) == Path("plain.jsonl").read_bytes()
    for command in ("verify", "replay"):
        assert run("log", command, "packed.jsonl.gz") == run("log", command, "plain.jsonl") != ""
    assert b"events agree" in subprocess.check_output([*EMLIN, "log", "verify", "-"], input=packed)


@pytest.mark.parametrize("command", ["verify", "import"])
def test_a_gzipped_export_that_is_cut_short_is_refused(run, command):
    Path("cut.gz").write_bytes((LOGS / "patterns-1.jsonl.gz").read_bytes()[:-4])

    assert "damaged or cut short" in run("log", command, "cut.gz", status=2)
    assert json.loads(run("log", "export").splitlines()[-1])["events"] == 0


def test_the_steps_that_an_import_prints_work_and_the_list_shows_who_can_connect(run, monkeypatch):
    monkeypatch.setattr("emlin.platform.credentials.ADMISSION_SECONDS", 0.05)  # Nothing gives this NATS new accounts.

    def credentials():
        return {each["player"]: each["credential"] for each in json.loads(run("player", "list", "--json"))}

    advice = run("log", "import", LOGS / "patterns-1.jsonl.gz")
    player, revoked, untouched, *_ = credentials()
    for each in (player, revoked):
        run("player", "revoke", each, "--reason", "lost")

    steps = re.findall(r"`emlin (.*?)`", advice.replace("PLAYER", player).replace("ARENA", "main"))
    for step in steps:
        run(*shlex.split(step))

    assert len(steps) == 2
    assert list(map(credentials().get, (player, revoked, untouched))) == ["active", "revoked", "none"]
    assert re.search(rf"^{revoked} .* revoked$", run("player", "list"), re.MULTILINE)


def test_an_export_never_replaces_an_earlier_one(run):
    Path("backup.jsonl").write_text("the only copy")

    assert "exists already" in run("log", "export", "--output", "backup.jsonl", status=2)
    assert Path("backup.jsonl").read_text() == "the only copy"


def test_a_file_that_appears_while_an_export_is_written_is_kept(tmp_path):
    with pytest.raises(BadInput, match="exists already"), replacing(path := tmp_path / "backup", only_new=True):
        path.write_text("another export")

    assert [each.read_text() for each in tmp_path.iterdir()] == ["another export"]


@pytest.mark.parametrize(
    "command",
    [
        ["log", "export", "--output", "out.xz"],
        ["rate", PUZZLES, "--output", "out.gz"],
        ["search", "--pattern", DEAL, "--count", 1, "--state", "out.gz"],
        ["player", "accounts", "--output", "out.gz"],
        ["loong", "picture", "--map", ROOT / "examples/loong/maps/lily-pond.map", "--output", "out.svg.gz"],
    ],
    ids=lambda command: command[0],
)
def test_no_plain_file_is_given_a_compressed_name(run, command):
    assert "would not be compressed" in run(*command, status=2)
    assert list(Path().glob("*out*")) == []


def test_accounts_replace_only_accounts(run):
    Path("nats.conf").write_text("listen: 4222")
    for _ in range(2):
        run("player", "accounts", "--output", "accounts.conf")

    assert "other than accounts" in run("player", "accounts", "--output", "nats.conf", status=2)
    assert Path("nats.conf").read_text() == "listen: 4222"


def test_ratings_do_not_replace_the_file_on_standard_input(tmp_path):
    path = Path(shutil.copy(PUZZLES, tmp_path))
    with path.open() as puzzles:
        done = subprocess.run([*EMLIN, "rate", "--output", path], stdin=puzzles, capture_output=True)

    assert (done.returncode, path.read_text()) == (2, Path(PUZZLES).read_text())


def test_endless_bad_lines_end_one_file_and_cost_no_other_result():
    command = f"(cat {PUZZLES}; yes 123) | {' '.join(EMLIN)} rate - {PUZZLES}"

    done = subprocess.run(f"ulimit -t 20; {command}", shell=True, capture_output=True, text=True)

    assert (done.returncode, done.stdout) == (2, 2 * subprocess.check_output([*EMLIN, "rate", PUZZLES], text=True))
    assert "standard input is read no further" in done.stderr


def test_an_endless_command_ends_a_captive_session(tmp_path):
    (rule := tmp_path / "rule.txt").write_text("(*,*,*,*,0)")
    command = f"ulimit -t 20; {' '.join(EMLIN)} rulegame captive {rule} 3 < /dev/zero"

    done = subprocess.run(command, shell=True, capture_output=True, text=True)

    assert (done.returncode, "limit of 4000000" in done.stderr) == (2, True)


def test_a_search_refuses_too_many_puzzles_to_start_from(monkeypatch, capsys):
    monkeypatch.setattr("emlin_rater.commands.search_pattern.STARTS_MAX", 2)

    assert main(["search", "--count", "1", "--pattern", DEAL, DEAL, DEAL]) == 2
    assert "limit of 2" in capsys.readouterr().err


def test_a_search_s_state_serves_one_search_at_a_time_and_is_free_once_that_is_killed(tmp_path, capsys):
    search = ["search", "--pattern", DEAL, "--threads", "1", "--state", str(tmp_path / "deal.search")]
    with subprocess.Popen([*EMLIN, *search], stdout=subprocess.PIPE) as first:
        try:
            assert first.stdout.readline()
            assert main([*search, "--count", "1"]) == 2
            assert "another search is using" in capsys.readouterr().err
        finally:
            first.kill()

    assert main([*search, "--count", "1"]) == 0
    assert "(resumed)" in capsys.readouterr().err
    assert [each.name for each in tmp_path.iterdir()] == ["deal.search"]


def test_a_snapshot_outlives_no_change_to_the_library(tmp_path):
    library = shutil.copytree(Path(emlin.__file__).parent, tmp_path / "emlin")
    program = (
        "from emlin.eventlog.snapshot import SnapshotStore; from emlin.quadrature.director import DIRECTOR;"
        "print(SnapshotStore(None, 'scope', DIRECTOR, None)._code.hex())"
    )
    hashes = []
    for changed in (None, None, library / "contracts/quadrature/plan.py", next(library.glob("_native*.so"))):
        if changed:
            changed.write_bytes(changed.read_bytes() + b"\n")
        hashes.append(subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path))

    assert (hashes[0] == hashes[1], len(set(hashes))) == (True, 3)
