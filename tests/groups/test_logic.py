import random
from collections import Counter

import pytest

from emlin import groups
from tests.groups import boards
from tests.groups.boards import FOUR, minimal_nines, puzzle_of, random_puzzle
from tests.groups.oracles import Reader, candidates_left, sat_verdict


def small_puzzles(count):
    return [random_puzzle(random.Random(seed), most_symbols=6) for seed in range(count)]


@pytest.mark.parametrize(("level", "largest"), [("naked_singles", 0), ("hidden_singles", 1), ("hidden_subsets", 8)])
def test_the_candidates_left_are_those_of_trying_every_subset(level, largest):
    for puzzle in small_puzzles(150) + minimal_nines(30)[:12]:
        if (report := groups.check(puzzle, up_to=level)).verdict != "broken":
            left = report.candidates or tuple((value,) for value in report.solution)

            assert left == candidates_left(puzzle, largest)


def test_needs_is_the_weakest_level_that_finishes():
    levels, seen = ["naked_singles", "hidden_singles", "hidden_subsets", "locked_candidates"], set()
    for puzzle in [groups.read(FOUR), *minimal_nines(100)]:
        finishing = [level for level in levels if not groups.check(puzzle, up_to=level).open_after_logic]
        seen.add(needs := groups.check(puzzle, up_to="locked_candidates").needs)

        assert needs == [*finishing, "beyond"][0]
    assert seen == {*levels, "beyond"}


def test_each_move_of_a_path_can_be_checked_from_its_explanation_alone():
    techniques = set()
    for puzzle in minimal_nines(100) + small_puzzles(100):
        report = groups.check(puzzle, up_to="locked_candidates", path=True)
        for move in report.path or ():
            Reader(puzzle).accept_move(move)
            puzzle = puzzle.with_values({move.cell: move.symbol})
            techniques |= {step.technique for step in (move, *move.rests_on)}

        assert report.path is None or puzzle.givens.count(0) == report.open_after_logic
    assert techniques == {"naked_single", "hidden_single", "hidden_subset", "locked_candidates"}


def test_following_the_next_moves_gets_as_far_as_solving_does():
    for puzzle in minimal_nines(30):
        expected = groups.check(puzzle).open_after_logic
        while moves := groups.check(puzzle, moves=True).moves:
            for move in moves:
                Reader(puzzle).accept_move(move)
            puzzle = puzzle.with_values({move.cell: move.symbol for move in moves})

        assert puzzle.givens.count(0) == expected


def test_a_contradiction_can_be_checked_from_its_explanation_alone():
    rng, kinds = random.Random(4), Counter()
    for puzzle in minimal_nines(30) * 20:
        report = groups.check(puzzle.with_values({rng.randrange(81): rng.randint(1, 9)}))
        if (found := report.contradiction) and found.kind not in ("clash", "search"):
            Reader(report.puzzle).accept_contradiction(found)
            kinds[found.kind] += 1
    assert kinds.keys() == {"empty_cell", "too_few_places"}


def confined(symbols, crowd, room):
    """The first `crowd` symbols fit only the first `room` cells of the first group."""
    givens, others = [0] * symbols, []
    for cell in range(room, symbols):
        others.append([cell, *range(len(givens), len(givens) + symbols - 1)])
        givens += [*range(1, crowd + 1)] + [0] * (symbols - 1 - crowd)
    return puzzle_of(symbols, [list(range(symbols)), *others], givens)


def test_a_hidden_subset_may_be_of_any_size():
    assert groups.check(confined(40, crowd=20, room=20)).candidates[:20] == (tuple(range(1, 21)),) * 20


def test_symbols_with_too_few_places_between_them_are_a_contradiction():
    report = groups.check(confined(7, crowd=3, room=2))

    assert report.text == "row 1 has room for 1, 2 and 3 only at r1c1 and r1c2, which is one cell too few"
    Reader(report.puzzle).accept_contradiction(report.contradiction)


def test_a_move_says_why_each_rival_fails():
    move = groups.check(groups.read("1... ..1. .... ...2"), moves=True).moves[0]

    assert [move.text, *(reason.text for reason in move.because)] == [
        "r4c2 is 1 (hidden single): 1 has no other place in row 4",
        "r4c1 is not 1: column 1 has 1 at r1c1",
        "r4c3 is not 1: column 3 has 1 at r2c3",
        "r4c4 holds 2",
    ]


def test_removable_givens_are_those_that_each_can_go_alone():
    checked = 0
    for puzzle in small_puzzles(120):
        if (report := groups.check(puzzle, removable=True)).verdict == "unique":
            without = {cell: puzzle.with_values({cell: 0}) for cell, value in enumerate(puzzle.givens) if value}
            by_logic = [cell for cell in without if {*map(len, candidates_left(without[cell], 5))} == {1}]
            checked += 1

            assert report.removable == tuple(cell for cell in without if sat_verdict(without[cell]) == "unique")
            assert (report.removable_by_logic, report.undecided) == (tuple(by_logic), ())
    assert checked > 20


def test_minimizing_leaves_nothing_removable():
    full = boards.filled(boards.empty_grid(9), random.Random(5))
    for seed in range(10):
        unique = groups.check(groups.minimize(full, seed=seed).puzzle, removable=True)
        gentle = groups.minimize(full, seed=seed, up_to="naked_singles").puzzle
        gentle = groups.check(gentle, up_to="naked_singles", removable=True)

        assert (unique.solution, unique.removable) == (full.givens, ())
        assert (gentle.needs, gentle.removable_by_logic) == ("naked_singles", ())
        assert gentle.removable


def test_a_given_in_doubt_when_the_time_is_up_is_kept():
    cancel, full = groups.Cancel(), boards.filled(boards.empty_grid(4), random.Random(6))
    cancel.set()

    assert groups.minimize(full, cancel=cancel) == (full, (), tuple(range(16)))
    assert groups.check(full, removable=True, cancel=cancel).undecided == tuple(range(16))
    assert groups.minimize(boards.empty_grid(4)) is None
