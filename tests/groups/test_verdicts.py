import random
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from emlin import groups
from emlin.contracts.groups import CheckGroups
from emlin.groups import serving
from tests.groups import boards
from tests.groups.boards import puzzle_of, random_puzzle
from tests.groups.oracles import assert_proves_itself, sat_verdict


def test_verdicts_agree_with_a_sat_solver_on_random_layouts():
    verdicts = Counter()
    for seed in range(300):
        report = groups.check(puzzle := random_puzzle(random.Random(seed), most_symbols=7))

        assert report.verdict == sat_verdict(puzzle), seed
        assert_proves_itself(report)
        verdicts[report.verdict] += 1
    assert min(verdicts[verdict] for verdict in ("unique", "ambiguous", "broken")) > 20


def test_verdicts_that_take_a_search_agree_with_a_sat_solver():
    rng, searched = random.Random(1), Counter()
    layouts = [boards.random_jigsaw(6, rng) for _ in range(10)]
    for puzzle in boards.minimal_nines(30) + layouts * 3:
        cell = rng.randrange(len(puzzle.cells))
        report = groups.check(puzzle.with_values({cell: rng.randint(1, puzzle.symbols)}), up_to="naked_singles")

        assert report.verdict == sat_verdict(report.puzzle)
        searched[report.verdict] += bool(report.open_after_logic) or "search" in report.text
    assert len(+searched) == 3


def test_a_blank_cell_in_no_group_makes_a_solvable_puzzle_ambiguous():
    report = groups.check(puzzle_of(3, [[0, 1, 2]], [1, 2, 0, 0]))

    assert (report.verdict, report.differing_cells) == ("ambiguous", (3,))
    assert groups.check(puzzle_of(3, [[0, 1, 2]], [1, 2, 0, 2])).solution == (1, 2, 3, 2)
    assert groups.check(puzzle_of(3, [], [0])).verdict == "ambiguous"


def test_clashing_givens_are_all_pointed_to():
    found = groups.check(groups.read("1..1 .... 2... 2...")).contradiction

    assert (found.kind, found.cells) == ("clash", (0, 3, 8, 12))
    assert found.text.startswith("givens clash: row 1 has 1 at r1c1 and r1c4; column 1 has 2 at r3c1 and r4c1")


@pytest.mark.parametrize(
    "puzzle",
    [
        puzzle_of(2, [[0, 1], [1, 2], [2, 0]]),
        boards.pigeonhole(16),
        boards.pigeonhole(16).with_values({20 + 14 * value: value for value in range(1, 17)}),
        boards.pandiagonal(12),
    ],
    ids=["ring", "pigeonhole", "pigeonhole with every symbol given", "pandiagonal"],
)
def test_a_layout_that_cannot_be_filled_is_ruled_out_by_search(puzzle):
    report = groups.check(puzzle)

    assert (report.verdict, report.contradiction.kind) == ("broken", "search")


@pytest.mark.parametrize("size", [16, 25, 36, 64])
def test_an_empty_board_is_ambiguous(size):
    report = groups.check(boards.empty_grid(size))

    assert report.verdict == "ambiguous"
    assert_proves_itself(report)


@pytest.mark.parametrize("layout", [boards.empty_grid(16), boards.empty_samurai()], ids=["16x16", "samurai"])
def test_a_large_minimal_puzzle_has_the_solution_that_it_was_cut_from(layout):
    full = boards.filled(layout, random.Random(2))
    puzzle = groups.minimize(full, seed=2).puzzle
    first_given = next(cell for cell, value in enumerate(puzzle.givens) if value)

    assert groups.check(puzzle).solution == full.givens
    assert_proves_itself(loosened := groups.check(puzzle.with_values({first_given: 0})))
    assert loosened.verdict == "ambiguous"


def test_a_time_limit_gives_unknown():
    report = groups.check(boards.pandiagonal(26), seconds=0.05)

    assert (report.verdict, report.solution, report.contradiction) == ("unknown", None, None)


def test_another_thread_can_cancel_a_search():
    cancel = groups.Cancel()
    threading.Timer(0.2, cancel.set).start()  # It could not run if the search held the GIL.
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(groups.check, boards.pandiagonal(26), seconds=1e6, cancel=cancel)

        assert running.result().verdict == "unknown"


def test_a_served_report_is_cut_to_fit(monkeypatch):
    monkeypatch.setattr(serving, "REPORT_BYTES_MAX", 6000)
    easy = boards.thinned(boards.filled(boards.empty_grid(9), random.Random(3)), 0.65, random.Random(3))
    mistakes = (groups.check(boards.minimal_nines(30)[0].with_values({cell: 1})) for cell in range(81))
    broken = max((each for each in mistakes if each.contradiction), key=lambda each: len(each.contradiction.rests_on))

    hinted, refuted = (
        serving.answer_check(CheckGroups(source=each.model_dump_json())).report for each in (easy, broken.puzzle)
    )

    assert max(len(hinted.model_dump_json()), len(refuted.model_dump_json())) <= 6000
    assert hinted.moves == groups.check(easy, moves=True).moves[: -hinted.steps_left_out] != ()
    assert refuted.contradiction.rests_on == broken.contradiction.rests_on[refuted.steps_left_out :]
    assert refuted.steps_left_out
