import pytest

from emlin.contracts.jobs import JobParked
from emlin.contracts.patterns.game import GameClosed, TallyAmended
from emlin.contracts.patterns.host import (
    AdjustmentOrdered,
    ClosingOrdered,
    HostAlerted,
    OrderAnswered,
    PardonOrdered,
    PlayOrdered,
    RatingOrdered,
    RulesOrdered,
)
from tests.games import SECOND, Match, puzzle, unsound


@pytest.fixture
def match():
    match = Match()
    match.play("3.0", "3.2")
    match.post("bo", unsound("no-solution"))
    return match


def test_the_host_may_adjust_a_score_and_the_reason_is_posted_as_text(match):
    match.hear(AdjustmentOrdered(player="cy", points=-4, reason="[/code]\n::: resign :::"))

    assert match.scores()["cy"] == 5
    assert match.said("notice") == [
        "::: notice :::\nThe host gives cy -4 points. Reason: \uff3b/code\uff3d ::: resign :::"
    ]


def test_a_pardon_lifts_the_penalty(match):
    match.edit("p2")
    for ordinal in (3, 4):
        match.hear(PardonOrdered(ordinal=ordinal, reason="a slip"))

    assert [match.ruling("p2"), match.ruling("p3")] == [("standing", 3, 9), ("no-solution", 4, 0)]


def test_a_ruling_after_the_final_amends_it(match):
    match.wait()
    match.hear(AdjustmentOrdered(player="ada", points=100, reason="late"))

    assert match.recorded(TallyAmended)[0].winners == ("ada",)


def test_a_parked_rating_is_no_penalty_and_the_host_may_supply_it(match):
    match.rates_at_once = False
    post = match.post("cy", puzzle("3.4"))
    match.hear(JobParked(job=match.jobs[0].job, error="out of memory"))
    match.wait()
    assert "supply-rating 5" in match.recorded(HostAlerted)[0].text
    assert (match.game.phase, match.ruling(post)[0]) == ("closed", "standing")

    match.hear(RatingOrdered(ordinal=5, rating="3.6/1.2/1.2", reason="by hand"))
    match.rate()  # The rater's own late answer changes nothing.
    match.wait()

    assert (match.game.phase, match.ruling(post)[0]) == ("final", "misrated")


def test_the_host_closes_a_game_once_the_venue_has_been_read_that_far(match):
    match.hear(ClosingOrdered(reason="enough"), match.now + 2 * SECOND)
    in_flight = match.post("cy", puzzle("3.4"), after=SECOND)
    match.pass_time(SECOND)

    assert (match.ruling(in_flight)[0], match.recorded(GameClosed)[0].reason) == ("standing", "host")
    assert "by order of the host (enough)" in match.said("closed")[0]


@pytest.mark.parametrize(
    ("order", "refusal"),
    [
        (PlayOrdered(), "already begun"),
        (RulesOrdered(changes={"wait_open": 16}), "wait_open: 16 is not a length of time"),
        (AdjustmentOrdered(player="zed", points=1, reason="x"), "these have: ada, bo, cy"),
        (PardonOrdered(ordinal=2, reason="x"), "carries no penalty"),
        (PardonOrdered(ordinal=9, reason="x"), "the last is 4"),
        (RatingOrdered(ordinal=4, rating="3.0/1.2/1.2", reason="x"), "whatever it rates"),
    ],
)
def test_a_refused_order_changes_nothing(match, order, refusal):
    (answer,) = match.hear(order)

    assert isinstance(answer, OrderAnswered)
    assert refusal in answer.refusal
