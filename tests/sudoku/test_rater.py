import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from emlin.platform.threads import Cancel, Cancelled
from emlin.sudoku import check
from emlin.sudoku.rater import Rated, explain, rate, vector_levels
from emlin.sudoku.rating import Rating
from tests.grids import PEERS, candidates, clue_cells, isomorph, junk, with_cell

FIXTURES = Path(__file__).parents[1] / "fixtures" / "rating"
BANDS = ["easy", "unique", "chains", "dynamic", "plus"]

ORDER_SENSITIVE = "2..5..4...6..9...8.....1.9.1..7.4....2.........31.5...5.....7....9....86.3.....2."
LEVEL_3 = "38.6.....46..1......9......8..4..1...1...9.2.....5...7...3..8......2...5.....7.92"


@cache
def labels(*bands):
    lines = [line.split() for band in bands for line in (FIXTURES / f"{band}.txt").read_text().splitlines()]
    return {puzzle: Rating.parse(label) for puzzle, label in lines}


def shuffled(*bands):
    """Isomorphs take other paths than their originals, so they are new tests."""
    return st.builds(isomorph, st.sampled_from(list(labels(*bands))), st.integers(0, 2**32).map(Random))


def every_step(steps):
    for step in steps:
        yield step
        for branch in step.chain.branches if step.chain else ():
            yield from every_step(implication.reason for implication in branch if implication.reason)


@pytest.mark.parametrize("vectors", vector_levels())
@pytest.mark.parametrize("band", BANDS)
def test_ratings_are_those_of_sudoku_explainer(band, vectors):
    assert {puzzle: rate(puzzle, vectors=vectors).rating for puzzle in labels(band)} == labels(band)


@pytest.mark.parametrize(
    ("puzzle", "rating", "twin", "twin_rating"),
    [
        pytest.param(
            "1.......4..8..23...9..8..7....5...8...9.1.5...1...9....7..2..5...23..9..4.......1",
            "4.6/1.2/1.2",
            ".1.....4.4..8....1.....98...4...7..99..5...3...1.2.....7...8..3..2.1....3..4..5..",
            "6.6/1.2/1.2",
            id="a hidden unique loop",
        ),
        pytest.param(
            "..87...5.9....48...4......7.9..7...1...6.3...2...1..3.3......9...69....2.7...54..",
            "8.4/1.2/1.2",
            ".2.....8...4.3...57....59....5.4..1.9.......8.3...67......67....5.2...7.1..4....9",
            "8.8/1.2/1.2",
            id="an overlooked multiple chain",
        ),
    ],
)
def test_isomorphs_differ_where_sudoku_explainer_has_a_blind_spot(puzzle, rating, twin, twin_rating):
    assert (str(rate(puzzle).rating), str(rate(twin).rating)) == (rating, twin_rating)


@given(shuffled(*BANDS[:-1]))
def test_shortcuts_change_no_rating_and_no_step(puzzle):
    assert rate(puzzle) == rate(puzzle, plain=True)
    assert explain(puzzle) == explain(puzzle, plain=True)


@settings(max_examples=8)
@given(shuffled("plus"), st.integers(0, 3))
def test_shortcuts_and_threads_change_no_step_under_any_victim_order(puzzle, order):
    steps = explain(puzzle, victim_order=order, plain=True)

    assert explain(puzzle, victim_order=order, threads=3) == steps
    assert rate(puzzle, victim_order=order, threads=3).rating.er == max(step.rating for step in steps)


def test_shortcuts_and_threads_change_no_step_at_level_3():
    steps = explain(LEVEL_3, plain=True)

    assert any(step.kind.startswith("level3") for step in steps if step.chain)
    assert explain(LEVEL_3) == explain(LEVEL_3, threads=2) == explain(LEVEL_3, threads=1000) == steps


def test_each_victim_order_has_a_lasting_meaning():
    ratings = [rate(ORDER_SENSITIVE, victim_order=order) for order in range(6)]

    assert [rated.rating.er for rated in ratings] == [98, 99, 99, 99, 98, 98]
    assert all(rated.order_dependent for rated in ratings)


@given(shuffled("dynamic", "plus"))
@settings(max_examples=40)
def test_only_a_path_that_reaches_level_1_depends_on_victim_order(puzzle):
    nested = any(step.chain.family.startswith("level") for step in explain(puzzle) if step.chain)

    assert rate(puzzle).order_dependent == nested
    assert nested or rate(puzzle, victim_order=7) == rate(puzzle)


@given(shuffled(*BANDS))
def test_the_path_solves_the_puzzle_and_gives_its_rating(puzzle):
    steps, solution = explain(puzzle), check(puzzle).solution
    first_placement = next(index for index, step in enumerate(steps) if step.placement)
    ratings = [step.rating for step in steps]
    placements = sorted(step.placement for step in steps if step.placement)

    assert placements == [(cell, int(solution[cell])) for cell in range(81) if puzzle[cell] == "."]
    assert all(solution[cell] != str(digit) for step in steps for cell, digit in step.eliminations)
    assert (max(ratings), max(ratings[: first_placement + 1]), ratings[0]) == rate(puzzle).rating


def are_rivals(one, other):
    if one.cell == other.cell:
        return one.digit != other.digit
    return one.digit == other.digit and one.cell in PEERS[other.cell]


@settings(max_examples=40)
@given(shuffled("chains", "dynamic", "plus"))
def test_each_implication_follows_from_earlier_ones(puzzle):
    for chain in (step.chain for step in every_step(explain(puzzle)) if step.chain):
        assert sum(map(len, chain.branches)) == chain.flat_complexity + chain.form.endswith("cycle")
        for assumption, *implications in chain.branches:
            known = {assumption.statement}
            assert assumption.parents == ()
            for each in implications:
                assert each.parents
                assert known.issuperset(each.parents)
                if each.reason:
                    assert each.statement[:2] in each.reason.eliminations
                else:
                    assert all(are_rivals(up, each.statement) and up.on != each.statement.on for up in each.parents)
                known.add(each.statement)


def test_a_pattern_names_its_cells_digits_and_unit():
    step = next(step for puzzle in labels("easy") for step in explain(puzzle) if step.name == "Naked Pair")

    assert (len(step.cells), len(step.digits)) == (2, 2)
    assert step.unit is not None
    assert all(digit in step.digits and cell in PEERS[step.cells[0]] for cell, digit in step.eliminations)


@pytest.mark.parametrize("plain", [False, True])
def test_pearl_and_diamond_modes_pass_only_their_own_kind(plain):
    for puzzle, (er, ep, ed) in labels("easy", "unique", "dynamic").items():
        pearl = Rating(er if er == ep else 200, ep, ed)
        diamond = Rating(er if er == ed else 200, ep if ep == ed else 0, ed)

        assert rate(puzzle, mode="pearl", plain=plain).rating == pearl
        assert rate(puzzle, mode="diamond", plain=plain).rating == diamond


@given(shuffled(*BANDS), st.lists(st.sampled_from([None, -20, -1, 0, 1, 20]), min_size=3, max_size=3))
def test_limits_reject_exactly_the_ratings_that_break_them(puzzle, offsets):
    whole = rate(puzzle)
    limits = Rating(*(0 if by is None else max(1, value + by) for value, by in zip(whole.rating, offsets, strict=True)))
    pairs = [(value, limit) for value, limit in zip(whole.rating, limits, strict=True) if limit]

    for rated, broken, status in [
        (rate(puzzle, at_most=limits), any(value > limit for value, limit in pairs), "above max"),
        (rate(puzzle, at_least=limits), any(value < limit for value, limit in pairs), "below min"),
    ]:
        assert rated.status == status if broken else rated == whole
        assert all(bound <= value for bound, value in zip(rated.rating, whole.rating, strict=True))


@given(shuffled(*BANDS), st.integers(0, 2**32).map(Random))
def test_an_invalid_puzzle_is_never_rated(puzzle, random):
    cell = random.choice([cell for cell in range(81) if puzzle[cell] == "."])
    damaged = random.choice(
        [
            with_cell(puzzle, random.choice(clue_cells(puzzle)), "."),
            with_cell(puzzle, cell, random.choice(sorted(candidates(puzzle)[cell]))),
            with_cell(puzzle, cell, random.choice("123456789")),
            junk(random, random.randrange(82)),
        ]
    )
    verdict = check(damaged).verdict

    for rated in rate(damaged), rate(damaged, plain=True), rate(damaged, mode="diamond", at_most=Rating(12, 0, 0)):
        if verdict == "unique":
            assert rated.status not in ("no solution", "several solutions")
        elif verdict == "many-solutions":
            assert rated == Rated(Rating(200, 0, 0), False, "several solutions")
        else:
            assert rated == Rated(Rating(0, 0, 0), False, "no solution")


def test_a_full_grid_needs_no_step():
    grid = check(LEVEL_3).solution

    assert (rate(grid), explain(grid)) == (Rated(Rating(0, 0, 0), False, "rated"), [])
    assert rate(with_cell(grid, 40, ".")).rating == (10, 10, 10)
    assert rate(with_cell(grid, 0, grid[1])).status == "no solution"


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: rate("123"), "81 cells"),
        (lambda: rate(LEVEL_3, threads=0), "threads is 0"),
        (lambda: rate(LEVEL_3, victim_order=-1), "victim_order is -1"),
        (lambda: rate(LEVEL_3, mode="ruby"), "mode is 'ruby'"),
        (lambda: rate(LEVEL_3, vectors="mmx"), "vectors is 'mmx'"),
        (lambda: explain("." * 81), "several solutions"),
    ],
)
def test_bad_arguments_are_refused_with_the_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


def test_threads_rate_side_by_side():
    expected = labels("chains", "dynamic", "plus")

    with ThreadPoolExecutor(4) as pool:
        assert [rated.rating for rated in pool.map(rate, expected)] == list(expected.values())


def rate_until_stopped(cancel, **options):
    while True:
        rate(LEVEL_3, cancel=cancel, **options)


@pytest.mark.parametrize("options", [{"plain": True}, {"threads": 4}], ids=str)
def test_another_thread_can_cancel_a_rating_and_the_next_is_unharmed(options):
    cancel = Cancel()
    timer = threading.Timer(0.02, cancel.set)
    timer.start()

    with pytest.raises(Cancelled):
        rate_until_stopped(cancel, **options)

    assert rate(ORDER_SENSITIVE).rating == (98, 12, 12)


def test_a_cancelled_flag_stops_even_an_easy_rating():
    cancel = Cancel()
    cancel.set()

    with pytest.raises(Cancelled):
        rate(next(iter(labels("easy"))), cancel=cancel)


def test_ctrl_c_reaches_the_main_thread_while_it_rates_and_ends_the_work():
    others = set(threading.enumerate())
    timer = threading.Timer(0.1, signal.pthread_kill, [threading.get_ident(), signal.SIGINT])
    timer.start()

    with pytest.raises(KeyboardInterrupt):
        rate_until_stopped(None, plain=True)

    for thread in set(threading.enumerate()) - others:
        thread.join()
    assert rate(ORDER_SENSITIVE).rating == (98, 12, 12)


def test_a_shortage_of_memory_is_an_error_from_which_the_rater_recovers():
    puzzle, rating = labels("dynamic").copy().popitem()
    script = f"""
import resource
from emlin.sudoku.rater import rate

limits = resource.getrlimit(resource.RLIMIT_AS)
resource.setrlimit(resource.RLIMIT_AS, (1, limits[1]))
try:
    rate({puzzle!r})
except MemoryError as error:
    resource.setrlimit(resource.RLIMIT_AS, limits)
    print(error, rate({puzzle!r}).rating)
"""

    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)

    assert (run.stdout, run.stderr) == (f"the rating ran out of memory {rating}\n", "")
