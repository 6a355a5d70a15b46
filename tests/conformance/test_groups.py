import json
import random
from collections import Counter

import pytest

from emlin import groups
from emlin.cli import main
from tests.groups.boards import random_puzzle
from tests.groups.oracles import assert_proves_itself, sat_verdict

LABELS = ("verdict", "solution", "needs", "open_after_logic", "removable", "removable_by_logic")


@pytest.fixture(scope="module")
def cases(reference_data):
    return json.loads((reference_data / "group-puzzles/cases.json").read_text())["cases"]


def assert_gives_labels(source, case, tmp_path, capsys):
    (path := tmp_path / "puzzle").write_text(source if isinstance(source, str) else json.dumps(source))

    status = main(["groups", "check", str(path), "--json", "--removable"])

    printed = json.loads(capsys.readouterr().out)
    labels = {name: case[name] for name in LABELS if name in case}
    assert {name: printed[name] for name in labels} == labels, case["name"]
    assert status == (case["verdict"] != "unique")
    assert set(map(frozenset, printed["puzzle"]["groups"])) == set(map(frozenset, case["groups"]))
    assert (printed["puzzle"]["cells"], printed["puzzle"]["givens"]) == (case["cells"], case["givens"])
    assert_proves_itself(groups.Report.model_validate(printed))


def test_every_case_gives_its_labels(cases, tmp_path, capsys):
    assert len(cases) >= 20
    for case in cases:
        assert_gives_labels(case, case, tmp_path, capsys)


def test_every_encoding_gives_its_labels(cases, tmp_path, capsys):
    encodings = [(source, case) for case in cases for source in case.get("encodings", {}).values()]
    assert len(encodings) >= 20
    for source, case in encodings:
        assert_gives_labels(source, case, tmp_path, capsys)


def test_verdicts_agree_with_a_sat_solver_on_2000_random_layouts():
    verdicts = Counter()
    for seed in range(2000):
        puzzle = random_puzzle(random.Random(seed), most_symbols=12)
        report = groups.check(puzzle)

        assert report.verdict == sat_verdict(puzzle), seed
        assert_proves_itself(report)
        verdicts[report.verdict] += 1
    print(verdicts)
    assert min(verdicts[verdict] for verdict in ("unique", "ambiguous", "broken")) >= 200
