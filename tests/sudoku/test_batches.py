import os
from concurrent.futures import ThreadPoolExecutor
from itertools import count, cycle, islice
from pathlib import Path

import pytest

import emlin
from emlin.sudoku import Rating
from tests.grids import rated, rated_between

QUICK = rated_between(1.0, 7.5)
EASY = rated_between(1.0, 1.5)
INVALID = ["." * 81, "1" * 81]


@pytest.mark.parametrize("threads", [1, 2, 7])
def test_ratings_come_in_order_whatever_the_threads(threads):
    puzzles = rated_between(1.0, 9.7)[::-1]

    ratings = [str(result.rating) for result in emlin.rate_many(puzzles, threads=threads)]

    assert ratings == [rated()[puzzle] for puzzle in puzzles]


@pytest.mark.parametrize(
    "options", [{}, {"mode": "pearl"}, {"mode": "diamond"}, {"at_least": Rating(30, 0, 0), "at_most": Rating(66, 0, 0)}]
)
def test_a_batch_gives_what_single_ratings_give(options):
    puzzles = QUICK + INVALID

    assert list(emlin.rate_many(puzzles, **options)) == [emlin.rate(puzzle, **options) for puzzle in puzzles]


def test_the_other_batches_give_what_single_calls_give():
    puzzles = [*rated(), "0" * 81]

    assert list(emlin.check_many(puzzles)) == list(map(emlin.check, puzzles))
    assert list(emlin.canonical_many(puzzles)) == list(map(emlin.canonical, puzzles))
    assert list(emlin.canonical_many(puzzles, patterns=True)) == list(map(emlin.canonical_pattern, puzzles))


def test_paths_come_in_order_until_a_puzzle_has_none():
    paths = emlin.explain_many([*QUICK, *INVALID], threads=2)

    assert list(islice(paths, len(QUICK))) == list(map(emlin.explain, QUICK))
    with pytest.raises(ValueError, match="several solutions"):
        next(paths)


def test_a_hard_puzzle_keeps_its_rating_when_it_gets_the_spare_threads():
    puzzles = [*rated_between(10.6, 10.6), *EASY]

    assert [str(result.rating) for result in emlin.rate_many(puzzles, threads=4)] == list(map(rated().get, puzzles))


def test_an_endless_source_is_read_only_a_bounded_way_ahead():
    puzzles, read = list(rated()), count()
    source = (puzzle for puzzle, _ in zip(cycle(puzzles), read))

    forms = list(islice(emlin.canonical_many(source, threads=3), 200_000))

    assert forms == list(islice(cycle(map(emlin.canonical, puzzles)), 200_000))
    assert next(read) <= 270_000


def test_a_bad_item_raises_after_the_results_before_it():
    results = emlin.rate_many([*EASY, EASY[0][:80], EASY[0] + "."])

    assert len(list(islice(results, len(EASY)))) == len(EASY)
    with pytest.raises(ValueError, match=f"puzzle {len(EASY) + 1}: a puzzle has 81 cells, but this has 80"):
        next(results)


@pytest.mark.parametrize(
    ("puzzles", "options", "cause"),
    [
        (EASY[0], {}, "not one string"),
        ([None], {}, "not NoneType"),
        (EASY, {"threads": 0}, "from 1 to 1024"),
        (EASY, {"mode": "ruby"}, "'ruby'"),
    ],
)
def test_bad_arguments_name_the_cause(puzzles, options, cause):
    with pytest.raises(ValueError, match=cause):
        list(emlin.rate_many(puzzles, **options))


def test_no_puzzles_give_no_results():
    assert list(emlin.rate_many([])) == []


def test_dropping_the_iterator_ends_its_threads():
    def threads():
        return set(Path(f"/proc/{os.getpid()}/task").iterdir())

    before = threads()
    results = emlin.rate_many(EASY + rated_between(10.0, 12.0) * 1000, threads=3)
    next(results)
    workers = threads() - before

    del results

    assert workers
    while workers & threads():  # The system lists a thread for a moment after it is joined.
        os.sched_yield()


def test_batches_on_several_threads_do_not_mix():
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda start: list(emlin.rate_many(QUICK[start::4])), range(4)))

    assert answers == [list(map(emlin.rate, QUICK[start::4])) for start in range(4)]
