import json
import re
import signal
import subprocess
import sys
from subprocess import PIPE

import pytest

from emlin.sudoku import canonical, canonical_pattern, check, explain
from emlin_rater.commands.rate_formats import show_elapsed
from tests.grids import FIXTURES, rated, rated_between, with_cell

EMLIN = [sys.executable, "-m", "emlin"]
EASY, HARDER = rated_between(1.5, 1.5)[0], rated_between(4.2, 4.2)[0]
EMPTY, CLASHING = "." * 81, "11" + "." * 79


def test_rate_prints_a_rating_for_each_operand(emlin):
    assert emlin("rate", EASY, "--threads=1", HARDER) == (0, f"{rated()[EASY]}\n{rated()[HARDER]}\n", "")


@pytest.mark.parametrize("spelling", ["--input={}", "--in={}", "-i {}", "-i{}", "{}", "-- {}"])
def test_rate_takes_a_file_as_serate_does(emlin, file, spelling):
    assert emlin("rate", *spelling.format(file(EASY)).split()) == (0, f"{rated()[EASY]}\n", "")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("%n: %g -> %r %p %d", f"1: {EASY} note -> {rated()[EASY].replace('/', ' ')}"),
        ("%%%x%", "%%%"),
        (r"{0}\t{%r}", r"{0}\t{1.5}"),
        ("", ""),
    ],
)
def test_rate_converts_formats_as_serate_does(emlin, file, text, expected):
    assert emlin("rate", f"--format={text}", file(f"{EASY} note")) == (0, f"{expected}\n", "")


def test_elapsed_time_is_shown_as_serate_shows_it(emlin):
    times = [0, 7.059, 59.999, 187.9, 7500, 97200]

    assert list(map(show_elapsed, times)) == ["0.00s", "7.05s", "59.99s", "3m07s", "2h05m", "1d03h"]
    assert re.fullmatch(r"\d+\.\d\ds\n", emlin("rate", "-f%e", EASY)[1])


def test_pearl_and_diamond_cut_a_rating_short_and_the_last_counts(emlin):
    assert rated()[HARDER] == "4.2/1.2/1.2"
    assert emlin("rate", "-p", HARDER)[1] == emlin("rate", "--diamond", HARDER)[1] == "20.0/1.2/1.2\n"
    puzzle = next(puzzle for puzzle, rating in rated().items() if float(rating[-3:]) < float(rating.split("/")[1]))
    assert emlin("rate", "-p", "-d", puzzle)[1] == f"20.0/0.0/{rated()[puzzle][-3:]}\n"
    assert emlin("rate", "-d", "-p", puzzle) == emlin("rate", "-p", puzzle) != emlin("rate", "-d", puzzle)


def test_version_and_manual_exit_as_serate_does(emlin):
    assert emlin("rate", "-V") == (0, "1.2.1.3\n", "")
    assert emlin("rate", "--man") == (2, "", emlin("rate", "--help")[1])


def test_limits_keep_only_the_puzzles_within_them(emlin):
    expected = "".join(f"{puzzle} {rated()[puzzle]}\n" for puzzle in rated_between(3.0, 6.6))

    assert emlin("rate", "-f%g", "--min-er=3", "--max-er=6.6", FIXTURES / "rated.txt") == (0, expected, "")
    assert emlin("rate", "--min-er=3", EASY, HARDER)[1] == f"{HARDER} {rated()[HARDER]}\n"


def test_invalid_puzzles_are_not_rated(emlin):
    status, out, err = emlin("rate", EMPTY, CLASHING)

    assert (status, out) == (0, "20.0/0.0/0.0\n0.0/0.0/0.0\n")
    assert "1 puzzle has no solution" in err
    assert "1 puzzle has several solutions" in err


def test_two_dashes_end_the_options(emlin):
    dashed = with_cell(check(EASY).solution, 0, "-")

    assert emlin("rate", "--", dashed) == (0, "1.0/1.0/1.0\n", "")


def test_an_empty_file_is_remarked_on(emlin, file):
    assert emlin("rate", file("")) == (0, "", "emlin rate: the input holds no puzzle\n")


def test_a_bad_line_is_reported_and_the_batch_goes_on(emlin, file):
    path = file(f"{EASY}\n{EASY[:80]}\n{HARDER}\n")

    assert emlin("rate", "-f%n %r", path) == (
        2,
        "1 1.5\n2 4.2\n",
        f"emlin rate: {path}, line 2: a puzzle has 81 cells, but this line starts with 80\n",
    )


@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_a_byte_order_mark_and_other_line_ends_change_nothing(emlin, file, newline):
    assert emlin("rate", "-f%g", file(f"\ufeff{EASY}{newline}{HARDER}{newline}")) == (0, f"{EASY}\n{HARDER}\n", "")


def test_the_input_line_reaches_the_output_file_byte_for_byte(emlin, file, tmp_path):
    line = f"{EASY} caf\N{LATIN SMALL LETTER E WITH ACUTE}\n".encode("latin-1")

    assert emlin("rate", "-f%g", "-o", tmp_path / "out.txt", file(line)) == (0, "", "")
    assert (tmp_path / "out.txt").read_bytes() == line


def test_rate_will_not_overwrite_its_input(emlin, file):
    path = file(EASY)

    assert emlin("rate", "-i", path, "-o", path)[0] == 2
    assert path.read_text() == EASY


def test_rate_as_json(emlin):
    hard = rated_between(10.0, 10.0)[0]

    easy, dependent = map(json.loads, emlin("rate", "--json", EASY.replace(".", "0"), hard)[1].splitlines())
    dropped = json.loads(emlin("rate", "--json", "--max-er=2.0", hard)[1])

    assert easy.pop("rater").startswith("1.2.1.3")
    assert easy == {
        "line": 1,
        "puzzle": EASY,
        "status": "rated",
        "rating": "1.5/1.2/1.2",
        "er": 1.5,
        "ep": 1.2,
        "ed": 1.2,
        "order_dependent": False,
    }
    assert dependent["order_dependent"]
    assert (dropped["status"], dropped["rating"]) == ("above max", None)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing.txt"], "cannot read missing.txt: No such file"),
        ([FIXTURES], "Is a directory"),
        ([EASY[:80]], "operand 1, line 1: a puzzle has 81 cells"),
        (["--threads=0", EASY], "from 1 to 1024"),
        (["--max-er=9.25", EASY], "'9.25' is not a rating"),
        (["--min-ed=9", "--max-ed=8", EASY], "--min-ed is above --max-ed"),
        (["--json", "-f%r", EASY], "not both"),
        (["-o", "no/such/folder", EASY], "cannot write"),
        (["-o", "/dev/full", EASY], "No space left"),
        (["--sparkle"], "unrecognized"),
    ],
)
def test_bad_input_exits_with_2_and_names_the_cause(emlin, arguments, cause):
    status, out, err = emlin("rate", *arguments)

    assert (status, out) == (2, "")
    assert cause in err


def test_check_names_the_clue_that_can_go(emlin):
    solution = check(EASY).solution

    assert emlin("check", solution) == (
        1,
        f"{solution} unique, not minimal (the {solution[0]} at r1c1 can go), singles only, 81 clues, "
        "symmetry 8 (maximal)\n",
        "",
    )


def test_check_exits_with_1_unless_every_puzzle_is_valid_and_minimal(emlin):
    assert [emlin("check", EASY, other)[0] for other in (HARDER, EMPTY, with_cell(EASY, 0, "?")[1:])] == [0, 1, 2]


def test_check_and_canon_as_json(emlin):
    where = {"line": 1, "puzzle": EASY}

    assert json.loads(emlin("check", "--json", EASY)[1]) == {**where, **check(EASY)._asdict()}
    assert json.loads(emlin("canon", "--json", EASY)[1]) == {**where, "canonical": canonical(EASY)}


def test_canon_prints_the_form_of_the_puzzle_or_of_its_pattern(emlin):
    assert emlin("canon", EASY) == (0, f"{canonical(EASY)}\n", "")
    assert emlin("canon", "--pattern", EASY) == (0, f"{canonical_pattern(EASY)}\n", "")


def test_explain_gives_every_step_a_line_and_a_reason(emlin):
    for puzzle in [*rated_between(1.0, 9.0), rated_between(9.9, 9.9)[0]]:
        steps = explain(puzzle)

        status, out, _ = emlin("explain", puzzle)

        assert status == 0
        assert re.findall(r"(?m)^ *\d+ +[\d.]+ (.+): r\dc\d.*\n {10}\S", out) == [step.name for step in steps]
        assert f"ED={rated()[puzzle]} in {len(steps)} steps" in out
        assert "None" not in out


def test_explain_shows_every_implication_of_a_chain(emlin):
    puzzle = rated_between(9.0, 9.0)[0]
    _, *texts = re.split(r"(?m)^ *\d+ +\d+\.\d ", emlin("explain", puzzle)[1])
    steps = json.loads(emlin("explain", "--json", puzzle)[1])["steps"]

    chains = [(text, step["branches"]) for text, step in zip(texts, steps, strict=True) if step["branches"]]

    assert chains
    for text, branches in chains:
        assert all(f"if {branch[0]['statement']}" in text for branch in branches)
        assert all(implication["statement"] in text for branch in branches for implication in branch)


def test_explain_has_no_path_for_an_invalid_puzzle(emlin):
    assert emlin("explain", EMPTY) == (1, f"{EMPTY} has several solutions, so it has no solving path\n\n", "")


@pytest.mark.parametrize("command", ["rate", "explain", "check", "canon"])
def test_help_has_an_example_and_no_server_code_is_loaded(emlin, command):
    run = subprocess.run(
        [sys.executable, "-X", "importtime", *EMLIN[1:], command, EASY], capture_output=True, text=True
    )

    assert f"\n  emlin {command} " in emlin(command, "--help")[1]
    assert run.returncode == 0
    assert not re.search(r"\b(asyncpg|nats|pydantic|asyncio)\b", run.stderr)


def test_each_line_of_a_pipe_is_answered_before_the_next_comes():
    with subprocess.Popen([*EMLIN, "rate"], stdin=PIPE, stdout=PIPE, text=True) as process:
        for puzzle in (EASY, HARDER, EASY):
            print(puzzle, file=process.stdin, flush=True)
            assert process.stdout.readline() == f"{rated()[puzzle]}\n"
    assert process.returncode == 0


def test_ctrl_c_ends_hours_of_work(file):
    path = file("\n".join([EASY, *rated_between(10.4, 12.0) * 30_000]))
    with subprocess.Popen([*EMLIN, "rate", path], stdout=PIPE, stderr=PIPE) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)

        assert process.communicate()[1] == b""
    assert process.returncode == 130
