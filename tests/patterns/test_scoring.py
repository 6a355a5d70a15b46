import pytest

from emlin.contracts.patterns.game import GameFinalised, TallyAmended
from emlin.contracts.patterns.rules import Rules
from emlin.patterns.bonus import ep_ed_bonus
from emlin.sudoku.rating import Rating
from tests.games import HOUR, MINUTE, Match, batch, claiming, off_pattern, puzzle, renamed


def closed_match(**changes):
    match = Match(**changes)
    match.play("3.0", "3.2")
    match.pass_time(24 * HOUR)
    return match


@pytest.mark.parametrize(
    ("rating", "bonus"),
    [("9.2/9.2/9.2", 103), ("4.5/4.5/3.6", 24), ("2.6/2.5/2.5", 3), ("11.2/1.2/1.2", 0), ("2.8/2.6/2.6", 4)],
)
def test_the_ep_ed_bonus_is_rounded_down_and_never_negative(rating, bonus):
    assert ep_ed_bonus(Rating.parse(rating), Rules.standard()) == bonus


def test_the_dealer_is_charged_even_if_the_deal_is_trumped():
    match = Match()
    match.play("1.5/1.5/1.5")

    assert match.scores()["ada"] == -20


def test_a_rare_bonus_goes_to_whoever_holds_the_er():
    match = Match(list_p="1.5 3.2")
    match.play("3.0", "3.2", "3.4", "3.0/1.5/1.5")

    assert match.scores() == {"cy": 3 + 5 + 5 + 200, "bo": 4 + 4 + 200, "ada": -19}


def test_the_lists_move_on_only_at_the_final():
    match = Match(list_p="1.5", list_k="3.0:2 3.2:1 11.9:0")
    match.play("3.0", "3.2", "3.4")
    match.pass_time(30 * HOUR)
    assert match.series.next_rules == match.game.rules

    match.wait()

    assert (match.series.next_rules.list_p, match.series.next_rules.list_k) == ({15, 30}, {32: 2, 34: 1, 119: 0})
    assert match.game.rules.list_p == {15}


def test_equal_top_scores_share_the_win():
    match = Match(score_deal=8)
    match.play("3.0", "3.2")
    match.wait()

    assert match.recorded(GameFinalised)[0].winners == ("ada", "cy")
    assert "Winners: ada and cy, 9." in match.said("final")[0]


def test_a_tie_scores_its_setting():
    match = Match(score_tie=7)
    match.play("3.0")
    match.post("cy", puzzle("3.0", 1), after=MINUTE)

    assert match.scores()["cy"] == 7


def test_extra_puzzles_are_checked_numbered_on_and_trump_nothing():
    match = closed_match()
    before = match.scores()
    good, other = puzzle("3.0/2.0/2.0"), puzzle("3.2", 1)
    faulty = [renamed(good), renamed(puzzle("3.0")), off_pattern(other), claiming(puzzle("4.0"), "4.2/1.2/1.2")]

    match.post("dee", batch(good, *faulty, other) + f"\n{good.grid} 3.0")

    assert [(extra.ordinal, extra.puzzle.grid) for extra in match.game.extras.good] == [(4, good.grid), (5, other.grid)]
    assert match.scores() == before | {"dee": 0}
    (notice,) = match.said("notice")
    assert "2 of 7 extra puzzles accepted, as numbers 4 to 5." in notice
    reasons = [line.split(": ")[1] for line in notice.splitlines() if line.startswith("line ")]
    assert reasons == ["isomorphic", "isomorphic", "wrong-pattern", "misrated", "bad-rating"]


@pytest.mark.parametrize(("setting", "score"), [(0, 0), (1, 1 + 33)])
def test_an_extra_puzzle_has_the_bonus_only_if_it_scores(setting, score):
    match = closed_match(score_more=setting)
    match.post("dee", batch(puzzle("8.4/8.3/2.6")))

    assert match.scores()["dee"] == score


def test_extra_puzzles_after_the_final_amend_it_until_the_next_start():
    match = closed_match(score_more=1)
    match.post("dee", batch(puzzle("4.0")), after=16 * HOUR - MINUTE)
    match.post("dee", batch(puzzle("4.2")), after=MINUTE)

    (amended,) = match.recorded(TallyAmended)
    assert {score.player: score.score for score in amended.scores}["dee"] == 1
    assert f"{puzzle('4.0').grid} #   4    4.0/1.2/1.2 + dee" in match.said("amendment")[0]
    assert "only from the close" in match.said("notice")[-1]


def test_a_batch_during_play_is_refused():
    match = Match()
    match.post("bo", batch(puzzle("4.0")))

    assert (match.game.batches, len(match.said("notice"))) == ((), 1)
