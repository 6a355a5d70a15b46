import pytest

from emlin.contracts.patterns.game import EntryRuled, PostIgnored
from emlin.contracts.patterns.host import HostAlerted
from emlin.contracts.patterns.venue import EditRead
from tests.games import (
    DEAL,
    HOUR,
    MINUTE,
    SECOND,
    Match,
    block,
    claiming,
    off_pattern,
    puzzle,
    renamed,
    unsound,
)


def test_an_accepted_entry_scores_its_ordinal_and_twice_more_if_last_and_highest():
    match = Match()

    assert match.ruling(match.post("bo", puzzle("3.0"))) == ("standing", 2, 6)
    assert match.scores() == {"bo": 6, "ada": 1 - 20}


@pytest.mark.parametrize(
    ("claim", "reason", "points", "advice"),
    [
        (lambda: off_pattern(puzzle("3.0")), "wrong-pattern", -50, "no clue at r1c5"),
        (lambda: unsound("no-solution"), "no-solution", -50, "cannot be completed"),
        (lambda: unsound("many-solutions"), "many-solutions", -50, "more than one way"),
        (lambda: unsound("not-minimal"), "not-minimal", -50, "it still has one solution"),
        (lambda: claiming(renamed(DEAL), "9.0/1.2/1.2"), "isomorphic", -50, "the same puzzle as entry 1"),
        (lambda: puzzle("1.5"), "duplicate", -50, "entry 1 holds 1.5 with 1.5/1.2/1.2"),
        (lambda: claiming(puzzle("3.0/1.5/1.5"), "3.0/1.2/1.2"), "misrated", -100, "rates 3.0/1.5/1.5"),
    ],
)
def test_an_invalid_entry_takes_an_ordinal_and_is_told_what_to_fix(claim, reason, points, advice):
    match = Match()

    assert match.ruling(match.post("bo", claim())) == (reason, 2, points)
    (adjustment,) = match.said("adjustment")
    assert f"{reason}: " in adjustment
    assert advice in adjustment


def test_the_dealer_cannot_post_entry_two_however_long_they_wait():
    match = Match()

    assert match.ruling(match.post("ada", puzzle("3.0"), after=9 * HOUR)) == ("consecutive", 2, -50)


def test_only_the_first_failed_test_counts_and_an_invalid_entry_is_not_rated():
    match = Match()
    match.rates_at_once = False
    match.post("ada", "::: resign :::")

    assert match.ruling(match.post("ada", off_pattern(puzzle("3.0")))) == ("resigned", 2, -50)
    assert match.jobs == []


@pytest.mark.parametrize(
    ("number", "gap", "outcome"),
    [(901, 10 * MINUTE, "standing"), (901, 10 * MINUTE - SECOND, "too-early"), (902, SECOND, "standing")],
)
def test_ten_minutes_between_own_entries_except_in_a_lightning_game(number, gap, outcome):
    match = Match(number)
    match.post("bo", puzzle("3.0"), after=0 * SECOND)

    assert match.ruling(match.post("ada", puzzle("3.2"), after=gap))[0] == outcome


def test_an_invalid_entry_uses_a_turn_gives_one_and_restarts_the_wait():
    match = Match()
    match.post("bo", unsound("no-solution"))

    assert match.ruling(match.post("ada", puzzle("3.0"), after=MINUTE))[0] == "standing"
    assert match.ruling(match.post("bo", puzzle("3.2"), after=MINUTE))[0] == "too-early"


def test_an_invalid_puzzle_may_be_posted_again():
    match = Match()
    match.post("ada", puzzle("3.0"))

    assert match.ruling(match.post("bo", puzzle("3.0")))[0] == "standing"


@pytest.mark.parametrize("second", [puzzle("3.0", 1), renamed(puzzle("3.0"))])
@pytest.mark.parametrize(("gap", "is_tie"), [(2 * MINUTE, True), (2 * MINUTE + SECOND, False)])
def test_a_clash_within_two_minutes_is_a_tie(second, gap, is_tie):
    match = Match()
    match.post("bo", puzzle("3.0"))

    outcome, ordinal, points = match.ruling(match.post("cy", second, after=gap))

    assert (outcome == "tie", ordinal, points) == ((True, None, 0) if is_tie else (False, 3, -50))
    assert ("cy" in match.scores()) != is_tie


def test_a_tie_is_not_a_turn():
    match = Match()
    match.post("bo", puzzle("3.0"))
    match.post("cy", puzzle("3.0", 1), after=MINUTE)

    assert match.ruling(match.post("bo", puzzle("3.2")))[0] == "consecutive"
    assert "a tie with entry 2. No ordinal, no penalty" in match.said("notice")[0]


def test_nobody_ties_with_their_own_entry():
    match = Match(902)
    match.post("bo", puzzle("3.0"))
    match.post("cy", puzzle("3.2"), after=SECOND)

    assert match.ruling(match.post("bo", puzzle("3.0", 1), after=SECOND))[0] == "duplicate"


def test_a_trump_leaves_nothing_even_inside_the_tie_window_and_the_er_can_be_won_back():
    match = Match()
    first = match.post("bo", puzzle("3.0"))
    second = match.post("cy", puzzle("3.0/1.5/1.5"), after=SECOND)
    third = match.post("bo", puzzle("3.0/2.0/2.0"))

    assert [match.ruling(post) for post in (first, second, third)] == [
        ("trumped", 2, 0),
        ("trumped", 3, 0),
        ("standing", 4, 12),
    ]


def test_an_isomorph_of_a_trumped_entry_is_invalid():
    match = Match()
    match.play("3.0", "3.0/1.5/1.5")

    assert match.ruling(match.post("bo", claiming(renamed(puzzle("3.0")), "3.0/2.0/2.0")))[0] == "isomorphic"


@pytest.mark.parametrize(("allowed", "expected"), [(False, ("self-trump", None, 0)), (True, ("standing", 4, 8))])
def test_trumping_oneself_is_ignored_unless_it_is_allowed(allowed, expected):
    match = Match(self_trump=allowed)
    match.play("3.0", "3.2")

    assert match.ruling(match.post("bo", puzzle("3.0/1.5/1.5"))) == expected


def test_an_edited_entry_is_charged_once_and_keeps_its_place():
    match = Match()
    beaten = match.post("bo", puzzle("3.0"))
    edited = match.post("cy", puzzle("3.0/1.5/1.5"))
    match.edit(edited)
    match.edit(edited)

    assert [match.ruling(beaten), match.ruling(edited)] == [("trumped", 2, 0), ("standing", 3, -50)]
    assert match.scores() == {"bo": 0, "ada": -19, "cy": -50}  # Nobody has the last or the highest bonus.
    assert len(match.said("adjustment")) == 1


def test_an_edited_misrated_entry_takes_the_worse_penalty_only():
    match = Match()
    post = match.post("bo", claiming(puzzle("3.0"), "3.2/1.2/1.2"))
    match.edit(post)

    assert match.ruling(post) == ("misrated", 2, -100)


def test_an_edit_counts_after_the_close_but_not_after_the_final():
    match = Match()
    match.play("3.0", "3.2")
    match.pass_time(25 * HOUR)
    match.edit("p1")
    match.pass_time(15 * HOUR - 2 * MINUTE)
    match.edit("p2")

    assert (match.game.phase, match.ruling("p1")[2], match.ruling("p2")[2]) == ("final", -50, 9)


def test_an_unmarked_edit_costs_nothing_and_the_host_hears_only_of_a_changed_puzzle():
    match = Match()
    post = match.post("bo", puzzle("3.0"))

    assert match.hear(EditRead(post=post, marked=False, puzzle=match.game.table.rulings[post].puzzle)) == []
    assert [type(event) for event in match.hear(EditRead(post=post, marked=False, puzzle=None))] == [HostAlerted]
    assert match.ruling(post)[2] == 6


def test_a_malformed_post_gets_its_cause_and_is_no_turn():
    match = Match()
    match.post("bo", block(puzzle("3.0")).replace("ED=", ""))

    assert match.ruling(match.post("bo", puzzle("3.0"), after=SECOND))[:2] == ("standing", 2)
    assert "(no-rating)" in match.said("notice")[0]


def test_re_sign_comes_before_the_submission_and_resign_after_it():
    match = Match()
    match.play("3.0", "3.2")
    match.post("dee", "::: resign :::")

    back = match.post("dee", f"{block(puzzle('3.4'))}\n::: resign :::\n::: re-sign :::")
    leaving = match.post("bo", f"::: resign :::\n{block(puzzle('3.6'))}")

    assert [match.ruling(back)[0], match.ruling(leaving)[0]] == ["standing", "standing"]
    assert match.game.table.resigned == {"bo"}


def test_the_referee_has_no_score_and_anyone_may_follow_its_deal():
    match = Match(dealer=None)
    match.post("ada", puzzle("1.5/1.5/1.5"))

    assert match.scores() == {"ada": 6}
    assert match.recorded(EntryRuled)[0].player is None


def test_moves_past_the_limit_are_ignored():
    match = Match(moves_max=2)
    for _ in range(3):
        match.post("bo", unsound("no-solution"))

    assert (match.game.table.entries, [each.reason for each in match.recorded(PostIgnored)]) == (3, ["too-many"])
