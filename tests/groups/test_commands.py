import io
import json
import subprocess
import sys

import pytest

from emlin.cli import main
from tests.groups import boards
from tests.groups.boards import FOUR, as_line

FULL = "1234341221434321"


@pytest.fixture
def run(capsys, monkeypatch):
    def run(*arguments, given=""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(given.encode())))
        status = main(["groups", *arguments])
        return status, *capsys.readouterr()

    return run


def test_check_prints_the_verdict_and_the_solution(run):
    status, printed, _ = run("check", FULL[:-1] + ".", "--removable")

    assert status == 0
    assert printed.startswith("unique: one solution, reached without guessing; it needs naked singles\n\n1 2   3 4\n")
    assert "removable, each alone: r1c1=1" in printed


def test_check_gives_a_line_of_json_for_each_puzzle_and_fails_unless_all_are_unique(run):
    status, printed, _ = run("check", "-", "--json", given=f"{FOUR}\n{'.' * 16}\n11{'.' * 14}\n")
    reports = [json.loads(line) for line in printed.splitlines()]

    assert status == 1
    assert [report["verdict"] for report in reports] == ["unique", "ambiguous", "broken"]
    assert ["solution" in report for report in reports] == [True, False, False]


def test_an_ambiguous_puzzle_shows_where_two_solutions_differ(run):
    status, printed, _ = run("check", "..343412..434321")

    assert (status, printed.count("*")) == (1, 8)
    assert printed.endswith("they differ at r1c1 r1c2 r3c1 r3c2\n")


def test_hint_and_solve_give_reasons(run):
    last_move = "r1c1 is 1 (naked single): nothing else fits\n    r1c1 is not 2: row 1 has 2 at r1c2\n"

    for command in ("hint", "solve"):
        status, printed, _ = run(command, "." + FULL[1:])

        assert status == 0
        assert last_move in printed


def test_a_stall_shows_the_candidates_left(run):
    line = as_line(boards.minimal_nines(30)[0])

    status, printed, _ = run("solve", line, "--up-to", "naked-singles", "--brief")

    assert status == 1
    assert "unique: one solution, but the techniques stall" in printed
    assert "the candidates left" in printed
    assert run("hint", "." * 16)[0] == 1


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_what_minimize_prints_is_a_puzzle_with_nothing_to_remove(run, options):
    status, printed, _ = run("minimize", FULL, "--seed", "1", *options)
    report = json.loads(run("check", "-", "--json", "--removable", given=printed)[1])

    assert (status, report["removable"], report["solution"]) == (0, [], list(map(int, FULL)))
    assert run("minimize", "." * 16)[0] == 1


def test_minimize_says_when_its_picture_leaves_groups_out(run):
    assert "givens alone" in run("minimize", FULL, "--variant", "disjoint")[1]
    assert "givens alone" not in run("minimize", FULL)[1]


def test_convert_keeps_a_variant(run):
    assert len(json.loads(run("convert", FOUR, "--variant", "X")[1])["groups"]) == 14


def test_a_time_limit_gives_unknown(run):
    status, printed, _ = run("check", "-", "--seconds", "0.01", given=boards.pandiagonal(26).model_dump_json())

    assert (status, printed.split(":")[0]) == (1, "unknown")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing-puzzle-file.txt"], "cannot read missing-puzzle-file.txt"),
        ([FOUR, "--variant", "windoku"], "windoku is a 9x9 variant"),
        ([FOUR, "--seconds", "nan"], "--seconds must be a number above 0"),
    ],
)
def test_bad_input_exits_with_2(run, arguments, message):
    status, printed, complaint = run("check", *arguments)

    assert (status, printed) == (2, "")
    assert message in complaint


def test_the_command_imports_no_server_client():
    program = f"import sys, emlin.cli; emlin.cli.main(['groups', 'check', '{FOUR}']); print(*sys.modules)"

    printed = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout

    assert printed.startswith("unique")
    assert not {"asyncpg", "nats"} & set(printed.split())
