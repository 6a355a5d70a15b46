import json
import signal
import subprocess
import sys
from functools import partial

import pytest

from emlin.sudoku import canonical_pattern, check, rate, relabel
from emlin.sudoku.puzzle import pattern_of
from tests.games import DEAL, POOL, unsound
from tests.grids import rated_between

GRID = DEAL.grid
PATTERN = pattern_of(GRID)


def in_rows(cells):
    return "\r\n".join(" ".join(cells[start : start + 9]) for start in range(0, 81, 9))


def test_relabel_prints_each_class_and_reports_a_bad_line(emlin, file):
    status, output, errors = emlin("search", "--relabel", 2, file(f"\ufeff{GRID} ED=2.0/1.2/1.2\r\n{GRID[1:]}\r\n"))

    assert (status, output.split()) == (2, list(relabel([GRID], 2)))
    assert "line 2: a puzzle has 81 cells" in errors


def test_relabel_stops_on_a_count_and_says_when_it_finds_nothing(emlin):
    assert emlin("search", "--relabel=2", "--count=1", "--json", GRID) == (0, json.dumps({"puzzle": GRID}) + "\n", "")
    assert emlin("search", "--relabel=1", "." * 81) == (1, "", "")


def test_a_pattern_may_be_drawn_in_any_usual_way(emlin, file):
    drawings = [PATTERN, PATTERN.replace(".", "0"), PATTERN.replace("1", "x"), in_rows(PATTERN.replace("1", "X"))]

    runs = {emlin("search", "--pattern", file(drawing), "--er=1.5", "--seed=1") for drawing in drawings}

    ((status, output, _),) = runs
    puzzle, label = output.split()
    assert (status, pattern_of(puzzle), label) == (0, PATTERN, f"ED={rate(puzzle).rating}")


def test_a_resumed_search_prints_what_it_holds_and_goes_on(emlin, tmp_path):
    command = ("search", "--pattern", GRID, "--state", tmp_path / "state", "--count=3", "--seed=1", "--json")

    first, second = (emlin(*command)[1].splitlines() for _ in range(2))

    assert len(first) == 3
    assert set(first) < set(second)
    assert [line for line in map(json.loads, second) if str(rate(line["puzzle"]).rating) != line["rating"]] == []


def test_a_search_that_runs_out_of_time_names_what_it_lacks(emlin):
    status, output, errors = emlin("search", "--pattern", GRID, "--er=11.6-11.9", "--time=0.1s")

    assert (status, output) == (1, "")
    assert "not found: 11.6-11.9" in errors


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 0)])
def test_a_stopped_search_has_saved_its_finds(emlin, tmp_path, stop, status):
    command = ["search", "--pattern", GRID, "--state", str(tmp_path / "state")]
    heed_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # A background job inherits that it is ignored.
    with subprocess.Popen(
        [sys.executable, "-m", "emlin", *command], stdout=subprocess.PIPE, text=True, preexec_fn=heed_ctrl_c
    ) as search:
        er = search.stdout.readline().split("=")[1].split("/")[0]
        search.send_signal(stop)
        search.communicate()

    assert search.returncode == status
    assert f"ED={er}/" in emlin(*command, "--time=0")[1]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([GRID], "give --relabel N, --pattern P or --open"),
        (["--relabel=7", GRID], "invalid choice"),
        (["--relabel=2", "--seed=0", GRID], "--seed does not go with --relabel"),
        (["--pattern", "1" * 16 + "." * 65], "17 to 40 clues, but this has 16"),
        (["--pattern", GRID, GRID[1:] + GRID[0]], "not in the cells of the pattern"),
        (["--pattern", GRID, "--er=3.1"], "no puzzle is known to rate '3.1'"),
        (["--pattern", GRID, "--er=9"], "one decimal"),
        (["--pattern", GRID, "--time=5"], "give a unit"),
        (["--pattern", GRID, "--count=0"], "above 0"),
        (["--pattern", GRID, "--jobs=2"], "--jobs needs --cluster"),
        (["--pattern", GRID, "--state=no/such/folder"], "cannot write"),
        (["--open"], "needs a credential"),
    ],
)
def test_a_bad_search_is_refused_with_the_cause(emlin, monkeypatch, arguments, cause):
    monkeypatch.delenv("EMLIN_URL", raising=False)

    status, output, errors = emlin("search", *arguments)

    assert (status, output) == (2, "")
    assert cause in errors


def test_new_deals_pass_the_check_and_avoid_used_patterns(emlin, file):
    status, first, _ = emlin("deal", "new", "--seed=1", "--clues=23-24")
    _, others, _ = emlin("deal", "new", "--seed=1", "--clues=23-24", "--count=2", "--used", file(first))

    assert (status, check(first[:81]).clues in (23, 24)) == (0, True)
    assert len({canonical_pattern(line[:81]) for line in (first + others).splitlines()}) == 3
    assert emlin("deal", "check", "--quick", file(first + others))[0] == 0


def test_rules_that_hold_no_deal_are_a_negative_finding(emlin):
    assert emlin("deal", "new", "--clues=22", "--symmetry=8")[:2] == (1, "")
    assert emlin("deal", "new", "--clues=25-22")[:2] == (2, "")


def test_a_deal_is_told_the_first_test_that_it_fails(emlin, file, tmp_path):
    hard = next(claim.grid for claim in POOL if claim.rating.er > 30)
    (used := tmp_path / "used.txt").write_text(f"{rated_between(1.5, 1.5)[0]}\n{hard}\n")

    def reasons(lines, *options):
        status, output, _ = emlin("deal", "check", "--quick", "--json", *options, file("\n".join(lines)))
        return status, [json.loads(line)["reason"] for line in output.splitlines()]

    deals = [f"{GRID} ED={DEAL.rating}", f"{GRID} ED=9.9/1.2/1.2", hard, unsound("not-minimal").grid, "." * 81]
    assert reasons(deals) == (1, [None, "misrated", "not-singles", "not-minimal", "many-solutions"])
    assert reasons([hard], "--set", "constraints=none") == (0, [None])
    assert reasons([GRID], "--used", used) == (1, ["pattern-used"])


def test_checking_a_deal_surveys_its_pattern(emlin):
    status, output, _ = emlin("deal", "check", "--json", GRID)

    richness = json.loads(output)["richness"]
    assert (status, richness["rich"]) == (0, True)
    assert richness["puzzles"] > richness["ers"] > 15
