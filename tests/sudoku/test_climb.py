import pytest

from emlin.errors import BadInput
from emlin.sudoku import Climb, Find, Goal, Rating, canonical, check, rate
from emlin.sudoku.puzzle import pattern_of
from emlin.sudoku.walk import SHORTLIST_LENGTH, Shortlist
from emlin_rater.commands.search_state import load_climb, save_climb
from tests.games import DEAL

PATTERN = pattern_of(DEAL.grid)
EASY = Goal(frozenset({15, 20, 26, 42, 45}), only_aims=True)


def climbing(goal, start=PATTERN, **options):
    climb = Climb(start, goal, **{"seed": 1, "threads": 1, "slots": 1 << 16, **options})
    climb.start_from([start])
    return climb


def finds_of(climb, rounds):
    return [find for _ in range(rounds) for find in climb.advance()]


@pytest.mark.parametrize("mode", ["any", "pearl", "diamond"])
def test_a_climb_from_a_bare_pattern_reaches_its_aims_with_sound_and_exactly_rated_puzzles(mode):
    climb = climbing(Goal(frozenset({15, 20, 26}), only_aims=True, mode=mode))

    finds = finds_of(climb, 200)

    assert climb.is_done
    assert {find.rating.er for find in finds} == {15, 20, 26}
    for puzzle, rating in finds:
        assert (pattern_of(puzzle), check(puzzle).minimal, rate(puzzle).rating) == (PATTERN, True, rating)
        assert {"any": rating.er, "pearl": rating.ep, "diamond": rating.ed}[mode] == rating.er


def test_the_highest_goal_reports_only_records_and_gets_far_above_its_start():
    ratings = [find.rating for find in finds_of(climbing(Goal(keep="highest"), DEAL.grid), 8)]

    assert ratings == sorted(set(ratings))
    assert ratings[-1].er >= 80


def test_no_class_is_reported_twice_and_the_start_never():
    finds = finds_of(climbing(EASY._replace(keep="all"), DEAL.grid, slots=1 << 22), 4)

    assert len({canonical(puzzle) for puzzle, _ in [(DEAL.grid, None), *finds]}) == len(finds) + 1 > 20


def test_a_climb_depends_on_its_seed_but_not_on_its_threads():
    goal = EASY._replace(keep="all")
    first, threaded, other = (finds_of(climbing(goal, seed=seed, threads=n), 3) for seed, n in [(1, 1), (1, 3), (2, 1)])

    assert first == threaded != other


def test_a_saved_climb_goes_on_as_if_it_had_never_stopped(tmp_path):
    goal = EASY._replace(keep="all")
    unbroken, resumed = climbing(goal), climbing(goal, seed=2)
    finds_of(unbroken, 3)
    save_climb(tmp_path / "state", unbroken)

    assert load_climb(tmp_path / "state", resumed)
    assert finds_of(resumed, 2) == finds_of(unbroken, 2) != []
    assert (resumed.hand, resumed.puzzles) == (unbroken.hand, unbroken.puzzles)


@pytest.mark.parametrize(
    ("spoil", "mode", "cause"),
    [
        (lambda saved: saved[:-9], "any", "is damaged"),
        (lambda saved: saved[:40] + b"?" + saved[40:], "any", "is damaged"),
        (lambda saved: DEAL.grid.encode(), "any", "is not a search"),
        (lambda saved: saved, "pearl", "another kind of puzzle"),
    ],
)
def test_a_state_that_does_not_fit_is_refused_with_the_cause(tmp_path, spoil, mode, cause):
    save_climb(path := tmp_path / "state", climbing(EASY))
    path.write_bytes(spoil(path.read_bytes()))

    with pytest.raises(BadInput, match=cause):
        load_climb(path, climbing(EASY._replace(mode=mode)))


def test_a_taken_rating_must_be_beaten_and_a_diamond_is_not_pursued():
    goal = Goal(frozenset({26, 42, 45}), beat=(Rating(26, 26, 26), Rating(42, 20, 12)), polish=True)
    hand = {45: Find(PATTERN, Rating(45, 12, 12))}

    assert [goal.accepts(Rating(42, 20, ed)) for ed in (12, 15)] == [False, True]
    assert (goal.missing(hand), goal.pursued(hand)) == ({26, 42}, {42, 45})


def test_a_shortlist_keeps_only_the_most_promising():
    shortlist = Shortlist()
    for promise in range(2 * SHORTLIST_LENGTH, 0, -1):
        shortlist.offer(promise, PATTERN)

    assert [promise for promise, _ in shortlist] == list(range(SHORTLIST_LENGTH + 1, 2 * SHORTLIST_LENGTH + 1))
