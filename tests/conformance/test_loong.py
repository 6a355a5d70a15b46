"""The six reference cases, and regeneration with builds, whose sandbox is slow to compile."""

import csv
import json
import shutil
from pathlib import Path

import pytest
from wasmtime import wat2wasm

from benchmarks.loong.example import play_builds
from benchmarks.loong.reference import as_bytes, as_dict, stripped
from benchmarks.loong.scoring import score
from emlin import loong
from emlin.cli import main
from emlin.loong import script
from emlin.loong.checking import explains
from emlin_replay_fitter.commands.points import read_points
from tests.docs.manual import commands_in
from tests.loong.toys import EXAMPLES, PUBLISHED_PATH, run_as_typed

DENSE = ["arena-unchanged", "devil-retimed", "dilemma-ten-dragons", "schooltime-mixed"]
CASES = [*DENSE, "trophy-sparse", "slithery-hidden"]
BOT, LOCAL = EXAMPLES / "bot", EXAMPLES / "local.replay"

HEADS_EAST = r"""
(module
  (import "wasi_snapshot_preview1" "fd_read" (func $read (param i32 i32 i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "fd_write" (func $write (param i32 i32 i32 i32) (result i32)))
  (import "env" "memory" (memory 1 65536 shared))
  (data (i32.const 0) "\00\01\00\00\00\80\00\00" "\20\00\00\00\1a\00\00\00")
  (data (i32.const 32) "PROTOCOL 3\nMOVE E\nENDTURN\n")
  (func (export "_start")
    (loop $turn
      (drop (call $read (i32.const 0) (i32.const 0) (i32.const 1) (i32.const 16)))
      (if (i32.load (i32.const 16))
        (then (drop (call $write (i32.const 1) (i32.const 8) (i32.const 1) (i32.const 20))) (br $turn))))))
"""


class Case:
    def __init__(self, folder):
        self.folder, self.published = folder, loong.load_map(folder / "published.map")
        self.games, self.truth = loong.load_games(folder / "games.tsv"), loong.load_map(folder / "truth.map")
        self.expected = list(csv.DictReader((folder / "expected.tsv").read_text().splitlines(), delimiter="\t"))
        self.truth_of = {row["replay"]: loong.load_map(folder / row["played_on"]) for row in self.expected}
        self.on_truth = [game for game in self.games if self.truth_of[game.name].table == self.truth.table]


@pytest.fixture(params=CASES)
def case(request, reference_data):
    return Case(reference_data / "loong" / request.param)


def test_every_game_is_read_and_checked_as_expected(case):
    for game, row in zip(case.games, case.expected, strict=True):
        contradiction = loong.check(case.published, game).contradiction
        countdowns = loong.Countdowns(case.truth_of[game.name], game)
        attempts = sum(len(countdowns.spans(cell)[:-1]) for cell in range(len(game.map.table)))
        assert [game.rounds, game.spawns, attempts] == [int(row[name]) for name in ("rounds", "spawns", "attempts")]
        first = row["published_first_contradiction"]
        assert (contradiction and contradiction.round) == (int(first) if first.isdigit() else None)


def test_every_game_is_explained_every_seen_tile_is_right_and_no_determined_tile_is_wrong(case):
    found = loong.fit(case.published, case.games)

    assert (score(found, case.truth_of), len(found.tables), found.cut_short) == ({}, 1, False)
    assert found.more_games_would_help == (case.folder.name not in DENSE)
    assert found.tables[0].map.dragons == case.truth.dragons


def test_three_games_give_every_seen_tile_and_on_a_dense_map_explain_the_rest(case):
    found = loong.fit(case.published, case.on_truth[:3])

    assert score(found, case.truth_of) == {}
    assert case.folder.name not in DENSE or all(explains(found.tables[0].map, game) for game in case.on_truth)


def test_a_game_with_a_wrong_seed_stays_unresolved(case):
    fields = as_dict((case.folder / case.on_truth[0].name).read_bytes())
    wrong = loong.parse_replay(as_bytes(fields | {"seed": {"absent": None}}), case.on_truth[0].seed ^ 1, "wrong")

    found = loong.fit(case.published, [wrong, *case.games], seconds=20)

    assert [game.replay for game in found.unresolved] == ["wrong"]
    assert score(found, case.truth_of) == {"unresolved": 1}


def test_regeneration_reproduces_the_original_and_refuses_a_wrong_table(case, tmp_path):
    (original,) = (case.folder / "original").iterdir()
    for name, table in {
        "right": case.truth_of[original.name],
        "wrong": case.truth.with_table([(2, 3)] * len(case.truth.table)),
    }.items():
        (tmp_path / name).mkdir()
        (tmp_path / name / "table.map").write_text(table.text)
        flags = [
            "--replay",
            case.folder / original.name,
            "--maps",
            tmp_path / name,
            "--output",
            tmp_path / name / "out",
        ]
        assert main(["loong", "regenerate", *map(str, flags)]) == (0 if name == "right" else 2)

    was, now = (loong.parse_replay(path.read_bytes(), with_script=True) for path in (original, tmp_path / "right/out"))
    assert (now.script, now.result, now.map.table) == (was.script, was.result, was.map.table)
    assert script.COUNTDOWN in now.script[:1]
    assert [path.name for path in (tmp_path / "wrong").iterdir()] == ["table.map"]


def test_the_manuals_commands_with_builds_work_as_typed(tmp_path, monkeypatch):
    shutil.copytree(EXAMPLES, tmp_path / "examples/loong")
    monkeypatch.chdir(tmp_path)

    typed = [command for command, _ in commands_in("docs/loong.md") if "--build" in command]

    assert [run_as_typed(command) for command in typed] == [0, 0]
    ladder, local = (json.loads(Path(f"{command.split()[-1]}.json").read_text()) for command in typed)
    assert (ladder["mode"], "opponent's CPU points cannot be recovered" in ladder["notes"][0]) == ("ladder", True)
    assert (local["mode"], local["compared"][-1]) == ("local", f"points of {local['turns']} turns")
    assert read_points(f"{typed[1].split()[-1]}.points.tsv") == read_points(EXAMPLES / "local.points.tsv")


def test_another_build_or_other_points_fail_the_comparison(tmp_path):
    table, points = loong.load_map(PUBLISHED_PATH), read_points(EXAMPLES / "local.points.tsv")
    (tmp_path / "main.py").write_text((BOT / "main.py").read_text().replace("now < 25", "now < 2"))
    both = {"A": BOT, "B": BOT}

    with pytest.raises(loong.Diverged, match=r"in round 2 .* but the rerun has dragon 1 answering with no action"):
        loong.regenerate(LOCAL.read_bytes(), table, builds={"B": tmp_path})
    with pytest.raises(loong.Diverged, match="in round 1 dragon 0 was charged 5 points"):
        loong.regenerate(LOCAL.read_bytes(), table, builds=both, points=points | {(1, 0): 5})
    assert "points were not compared" in loong.regenerate(LOCAL.read_bytes(), table, builds=both).notes[0]


def test_a_compiled_build_is_played_too(tmp_path):
    (tmp_path / "east.wasm").write_bytes(wat2wasm(HEADS_EAST))
    table, builds = loong.load_map(PUBLISHED_PATH), dict.fromkeys("AB", tmp_path / "east.wasm")
    original, points = play_builds(table.text, 5, builds)

    made = loong.regenerate(stripped(original), table, builds=builds, points=points)

    assert (made.points, points[0, 0] > 0) == (points, True)
    assert script.recorded_replies(loong.parse_replay(made.replay, with_script=True))[0, 0] == ["MOVE E"]
