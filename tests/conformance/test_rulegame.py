"""The researchers' own files, and episodes recorded from their Captive Game Server 8.060."""

import csv
import io
import json

import pytest

from emlin.cli import main


@pytest.fixture
def root(reference_data):
    return reference_data / "rule-game"


def test_every_recorded_reply_is_reproduced(root, tmp_path, monkeypatch, capsys):
    episodes = [json.loads(line) for line in (root / "transcripts.jsonl").read_text().splitlines()]
    assert len(episodes) > 300
    for episode in episodes:
        (board := tmp_path / "board.json").write_text(json.dumps(episode["board"]))
        sent = "".join(step["send"] + "\n" for step in episode["steps"])
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(sent.encode())))

        assert main(["rulegame", "captive", f"{root}/rules/{episode['rule']}.txt", str(board)]) == 0

        lines = iter(line for line in capsys.readouterr().out.splitlines() if not line.startswith("#"))
        allowed = {}
        for step in (episode["start"], *episode["steps"]):
            assert list(map(int, next(lines).split())) == step["reply"], (episode["rule"], step)
            allowed = step.get("allowed", allowed)
            shown = {str(piece["id"]): piece["buckets"] for piece in json.loads(next(lines))["value"]}
            assert {id: buckets for id, buckets in shown.items() if buckets} == allowed, (episode["rule"], step)
        assert next(lines, None) is None


def errors_in(path, capsys):
    main(["rulegame", "check", str(path), "--json", "--games", "50"])
    return [each for each in json.loads(capsys.readouterr().out)["findings"] if each["kind"] == "error"]


def test_every_trial_list_loads(root, capsys):
    paths = sorted((root / "trial-lists").rglob("*.csv"))

    assert len(paths) > 10
    assert [error for path in paths for error in errors_in(path, capsys)] == []


def test_a_rule_is_refused_only_if_it_needs_level_5_and_then_by_naming_that(root, capsys):
    _, *levels = csv.reader((root / "levels.csv").read_text().splitlines())
    for rule, level in levels:
        errors = errors_in(root / f"rules/{rule}.txt", capsys)
        assert {"level 5" in error["message"] for error in errors} == ({True} if level == "5" else set()), rule


def test_every_invalid_rule_is_refused_with_its_line(root, capsys):
    paths = sorted((root / "invalid-rules").iterdir())
    assert len(paths) > 10
    for path in paths:
        assert main(["rulegame", "captive", str(path), "3"]) == 2
        line = 2 if path.stem in ("no-rule-lines", "order-after-rule") else 1
        assert f"{path.name}, line {line}: " in capsys.readouterr().err
