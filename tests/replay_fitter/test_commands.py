import io
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from benchmarks.loong.foragers import play
from benchmarks.loong.reference import as_bytes, as_dict, stripped
from emlin import loong
from emlin.cli import main
from emlin.errors import BadInput
from emlin.loong.library import record_path
from emlin.platform.files import write_new
from emlin_replay_fitter.commands.points import read_points
from tests.docs.manual import ROOT, commands_in, programs_in
from tests.loong.toys import EXAMPLES, TRUTH, example, run_as_typed

PAGE = "docs/loong.md"
FIT = "fit --map maps/lily-pond.map --games games.tsv --output variants/pond.map"
FOLDERS = "--maps maps --variants variants"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs a command in a copy of the example, and gives its status and all that it printed."""
    monkeypatch.chdir(shutil.copytree(EXAMPLES, tmp_path / "examples/loong"))
    Path("variants").mkdir()

    def run(command):
        status = main(["loong", *command.split()])
        return status, "".join(capsys.readouterr())

    return run


def files():
    return set(Path().rglob("*"))


def test_the_manuals_offline_commands_work_as_typed(run, monkeypatch, capsys):
    monkeypatch.chdir("../..")
    Path("variants").mkdir()
    typed = [each for each in commands_in(PAGE) if "--build" not in each.command]

    for command, shown in typed:
        assert run_as_typed(command) == ("# exits with 1" in command), command
        printed = capsys.readouterr().out.splitlines()
        assert [line.strip() for line in printed[: len(shown)]] == shown, command
        assert not shown or "\n".join(printed[:10]) in (ROOT / PAGE).read_text()  # Also past a blank line.
    assert sum(bool(shown) for _, shown in typed) == 3
    assert len(typed) >= 7


def test_the_manuals_python_works_as_typed(run, monkeypatch, capsys):
    monkeypatch.chdir("../..")

    exec(*programs_in(PAGE), {})

    assert "determined" in capsys.readouterr().out


def test_offline_commands_import_no_server_client_and_no_engine(run):
    program = f"import sys, emlin.cli; emlin.cli.main({['loong', *FIT.split()]}); print(*sys.modules)"

    modules = set(subprocess.check_output([sys.executable, "-c", program], text=True).split())

    assert modules & {"asyncpg", "nats", "pydantic", "unswbc", "wasmtime", "capnp", "emlin.loong"} == {"emlin.loong"}


def test_check_takes_the_seed_from_the_replay_and_a_replay_from_standard_input(run, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(example(1))))

    status, printed = run("check --map maps/lily-pond.map --replay - --json")

    assert (status, json.loads(printed)["seed"]) == (1, str(0x9E3779B97F4A7C15))
    assert json.loads(printed)["contradiction"] == {"round": 0, "x": 8, "y": 5, "rule": "missing-pearl"}


def test_fit_writes_ordinary_files_and_never_overwrites_them(run):
    umask = os.umask(0o022)
    status, printed = run(f"{FIT} --json")
    os.umask(umask)
    written = Path("variants/pond.map").read_text()

    assert (status, [game["table"] for game in json.loads(printed)["games"]]) == (0, [1, 1, 0, 1, 1, 0, 1])
    assert {path.name: path.stat().st_mode & 0o777 for path in Path("variants").iterdir()} == {
        "pond.map": 0o644,
        "pond.fit.json": 0o644,
    }
    assert run(FIT)[0] == 2
    assert Path("variants/pond.map").read_text() == written


def test_each_variant_gets_an_output_with_its_own_dragons_and_either_all_are_written_or_none(run):
    other = TRUTH.text.replace(" 6 20", " 5 9").replace("3 3 2 3 1 3", "3 4 2 4 1 4")
    with Path("games.tsv").open("a") as listing:
        for seed in (1, 2, 3):
            Path(f"other{seed}.replay").write_bytes(stripped(play(other, seed, rounds=80)))
            listing.write(f"{seed}\tother{seed}.replay\n")
    Path("variants/pond-2.map").symlink_to("elsewhere")
    before = files()

    assert "pond-2.map exists already" in run(FIT)[1]
    assert files() == before
    Path("variants/pond-2.map").unlink()
    assert "other dragons" in run(FIT)[1]
    assert loong.load_map("variants/pond-2.map").dragons == loong.parse_map(other).dragons
    assert json.loads(run(f"survey --games games.tsv {FOLDERS} --json")[1]) == {
        "Lily Pond": {
            "games": 10,
            "published": 2,
            "variants": {"variants/pond.map": 5, "variants/pond-2.map": 3},
            "several": [],
            "unresolved": [],
        }
    }


def test_a_write_that_fails_midway_leaves_nothing(tmp_path):
    with pytest.raises(BadInput, match="cannot write"):
        write_new({tmp_path / "first": b"1", tmp_path / ("long" * 100): b"2"})

    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (f"{FIT} --max-gap 10", "not found within these bounds (gaps up to 10): a table for g1.replay, g2.replay"),
        (f"{FIT} --max-gap 0", "from 1 to 65535"),
        (f"{FIT} --seconds nan", "above 0 seconds"),
        (FIT.replace("games.tsv", "odd.tsv"), "the seed 5 is at odds"),
        (FIT.replace("maps/lily-pond.map", "games.tsv"), "not a valid map"),
        (FIT.replace("variants/", "nowhere/"), "there is no folder nowhere"),
        (f"lookup --replay g1.replay {FOLDERS} --output out.map", "no compatible table"),
        ("lookup --replay g1.replay --maps nowhere", "there is no folder"),
        (f"regenerate --replay g1.replay {FOLDERS} --output out.replay", "no compatible table"),
        (f"regenerate --replay g3.replay {FOLDERS} --output g1.replay", "exists already"),
        (f"regenerate --replay g3.replay {FOLDERS} --seed 0x1{'0' * 16} --output out.replay", "out of range"),
        (f"regenerate --replay games.tsv {FOLDERS} --output out.replay", "no replay"),
        (f"regenerate --replay g3.replay {FOLDERS} --engine games.tsv --output out.replay", "not WebAssembly"),
        (f"regenerate --replay g3.replay {FOLDERS} --build maps --side A --output out.replay", "is not a bot"),
        (f"regenerate --replay g3.replay {FOLDERS} --build bot --output out.replay", "its own --side"),
        ("countdowns --replay g1.replay", "holds no gaps, so its countdowns are unknown"),
        (f"countdowns --replay g3.replay {FOLDERS} --round 500", "no round 500"),
        ("picture --map maps/lily-pond.map --replay g1.replay --output out.svg", "does not explain"),
    ],
)
def test_a_refusal_names_its_cause_and_leaves_no_output(run, command, cause):
    Path("odd.tsv").write_text("5\tg1.replay\n")
    before = files()

    status, printed = run(command)

    assert (status, cause in printed, files()) == (2, True, before), printed


def test_lookup_counts_equal_tables_once_and_refuses_different_ones(run):
    shutil.copy("maps/lily-pond.map", "variants/copy.map")
    assert run(f"lookup --replay g3.replay {FOLDERS}") == (0, "maps/lily-pond.map (published)\n")

    run(FIT)
    Path("variants/true.map").write_text(TRUTH.text)
    fitted = loong.load_map("variants/pond.map")
    slow = next(tile for tile in loong.load_certainty(Path("variants/pond.map"), fitted) if tile.alternatives)
    rivals = [
        fitted.with_table(
            [
                each if cell in (at := slow.y * 18 + slow.x, fitted.mirrors[at]) else gaps
                for cell, gaps in enumerate(fitted.table)
            ]
        )
        for each in slow.alternatives
    ]
    for number, rival in enumerate(rivals):
        Path(f"variants/rival{number}.map").write_text(rival.text)

    assert "several different tables" in run(f"lookup --replay g1.replay {FOLDERS}")[1]


def test_a_guess_stays_marked_through_lookup_countdowns_and_regeneration(run):
    run(FIT)
    guessed = [
        [tile["x"], tile["y"]]
        for tile in json.loads(Path("variants/pond.fit.json").read_text())["tiles"]
        if tile["status"] != "determined"
    ]

    run(f"lookup --replay g1.replay {FOLDERS} --output played.map")
    rows = list(
        map(json.loads, run("countdowns --map played.map --replay g1.replay --round 119 --json")[1].splitlines())
    )
    run("regenerate --replay g1.replay --map played.map --output full.replay")

    unknown = [[row["x"], row["y"]] for row in rows if row["countdown"] is None]
    assert unknown == json.loads(Path("full.replay.json").read_text())["uncertain_tiles"] == guessed != []
    Path("played.map").write_text(Path("played.map").read_text().replace(" 6 20", " 6 21"))
    assert f"{record_path(Path('played.map'))} describes another table" in run("picture --map played.map --output p")[1]


def test_regeneration_gives_back_all_that_the_site_removed_but_the_logs(run):
    original = play(TRUTH.text, 2**64 - 3, rounds=150)
    Path("download.replay").write_bytes(stripped(original))
    Path("variants/true.map").write_text(TRUTH.text)

    status, printed = run(f"regenerate --replay download.replay {FOLDERS} --output full.replay --json")

    was, now = as_dict(original), as_dict(Path("full.replay").read_bytes())
    assert (status, json.loads(printed)["mode"], json.loads(printed)["seed"]) == (0, "actions-only", str(2**64 - 3))
    assert [event for event in was["events"] if not event.keys() & {"botLog", "engineLog"}] == [
        event for event in now["events"] if "engineLog" not in event
    ]
    assert (now["mapText"], now["result"]) == (was["mapText"], was["result"])


def first(fields, kind):
    return next(event[kind] for event in fields["events"] if kind in event)


@pytest.mark.parametrize(
    ("change", "difference"),
    [
        (lambda fields: first(fields, "action")["action"].update(move=[2, 2, 2]), "in round 0 the replay has dragon 0"),
        (lambda fields: first(fields, "sonar").update(end={"x": 17, "y": 11}), "sending"),
        (lambda fields: fields["result"]["b"].update(longest=99), "result and standings"),
        (lambda fields: fields.update(seed={"value": 1}), "the table does not explain"),
    ],
)
def test_a_failed_comparison_reports_the_first_difference_and_writes_nothing(run, change, difference):
    change(fields := as_dict(example(3)))
    Path("odd.replay").write_bytes(as_bytes(fields))
    before = files()

    status, printed = run("regenerate --replay odd.replay --map maps/lily-pond.map --output full.replay")

    assert (status, difference in printed, files()) == (1, True, before), printed


def test_a_timeout_is_replayed_as_a_suicide():
    fields = as_dict(example(1))
    action = next(
        each for event in fields["events"] if "suicide" in (each := event.get("action", {})).get("action", ())
    )
    action["timedOut"] = action.pop("action") is not None

    assert loong.regenerate(as_bytes(fields), TRUTH).compared == ("actions", "game state", "result")


def test_without_the_extra_regeneration_gives_the_command_that_installs_it(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "unswbc", None)

    assert "pip install '.[loong]'" in run(f"regenerate --replay g3.replay {FOLDERS} --output out.replay")[1]


def test_a_maps_name_stays_text_in_a_picture_and_in_a_terminal(run):
    name = '"><script>\x1b[2J&'
    Path("odd.replay").write_bytes(
        as_bytes((fields := as_dict(example(1))) | {"mapText": fields["mapText"].replace("Lily Pond", name)})
    )

    drawn = ElementTree.fromstring(loong.picture(loong.load_replay("odd.replay").map))

    assert drawn.get("aria-label") == '"><script> [2J&: pearl gaps'
    assert run("survey odd.replay --maps maps")[1].startswith('"><script> [2J&: 1 game')


def test_recorded_points_follow_their_header_and_a_broken_row_is_refused(tmp_path):
    (path := tmp_path / "points.tsv").write_text("# charges\nPoints;Round;Dragon\r\n5000;0;1\r\n")
    assert read_points(path) == {(0, 1): 5000}

    for row in ("0\t1\t5,000", "#N/A\t1\t5000"):
        path.write_text(row)
        with pytest.raises(BadInput, match="line 1: a turn is three numbers"):
            read_points(path)
