"""The result never depends on the rater's speed."""

import random

import pytest

from emlin.contracts.patterns.game import EntryRuled
from emlin.contracts.sudoku.jobs import RatePuzzle
from emlin.patterns.series import NEW_SERIES, evolve
from emlin.patterns.table import judge
from emlin.patterns.tally import tally_of
from emlin.patterns.verification import verify_rating
from emlin.sudoku.rating import Rating
from tests.games import MINUTE, POOL, SECOND, Match, claiming, puzzle, renamed, unsound

# Sudoku Explainer gives this 9.8/9.8/9.4 on some runs, and 9.9/9.9/9.4 on others.
TWO_ANSWERS = ".....3..7.7.....1...9.6.8....3..1..5..8.2.9..4..6.......6.4.2...5.....3.2..8....."


def random_posts(rng):
    pool = POOL[:30]
    for _ in range(40):
        claim = rng.choice(pool)
        bodies = [claim, renamed(claim), claiming(claim, rng.choice(pool).rating), unsound("many-solutions")]
        (body,) = rng.choices([*bodies, "::: resign :::", "::: re-sign :::"], [10, 1, 6, 1, 0.5, 1])
        yield rng.choice(["ada", "bo", "cy", "dee", "eve"]), body, rng.choice([SECOND, MINUTE, 11 * MINUTE])


@pytest.mark.parametrize("seed", range(40))
def test_a_slow_rater_gives_the_same_tally_and_the_same_last_word_on_every_post(seed):
    rng = random.Random(seed)
    prompt, slow = Match(901 + seed % 2), Match(901 + seed % 2)
    slow.rates_at_once = False
    for player, body, gap in random_posts(rng):
        prompt.post(player, body, gap)
        slow.post(player, body, gap)
        if slow.jobs and rng.random() < 0.3:
            slow.rate(rng.randrange(len(slow.jobs)))
    slow.rate()

    assert tally_of(slow.game) == tally_of(prompt.game)
    last_words = [{each.post: each for each in match.recorded(EntryRuled)} for match in (slow, prompt)]
    assert last_words[0] == last_words[1]


@pytest.mark.parametrize("seed", range(10))
def test_the_stored_events_give_the_same_game_and_judging_afresh_the_same_rulings(seed):
    match = Match()
    for post in random_posts(random.Random(seed)):
        match.post(*post)
    series = NEW_SERIES
    for event in match.events:
        series = evolve(series, type(event).model_validate_json(event.model_dump_json()))
    game = series.current
    refuted = {key: rating for key, rating in game.ratings.items() if rating != key[1]}

    assert tally_of(game) == tally_of(match.game)
    assert judge(game.rules, 901, game.table.deal, game.opens_at, game.moves, refuted).rulings == game.table.rulings


def test_a_tie_with_an_unverified_entry_is_kept_quiet_and_stands_if_that_entry_falls():
    match = Match()
    match.rates_at_once = False
    wrong = match.post("bo", claiming(puzzle("3.2"), "3.0/1.2/1.2"))
    rival = match.post("cy", puzzle("3.0"), after=MINUTE)
    later = match.post("dee", puzzle("3.4"))
    assert (match.said("notice"), match.ruling(later)[1]) == ([], 3)

    match.rate()

    assert [match.ruling(post)[:2] for post in (wrong, rival, later)] == [
        ("misrated", 2),
        ("standing", 3),
        ("standing", 4),
    ]
    assert match.said("notice") == []
    assert "standing (was entry 3)" in match.said("adjustment")[0]


def test_a_false_trump_gives_the_er_back():
    match = Match()
    honest = match.post("bo", puzzle("3.0"))
    match.post("cy", claiming(puzzle("3.0", 1), "3.0/2.0/2.0"))

    assert match.ruling(honest) == ("standing", 2, 6)
    assert "standing (was trumped)" in match.said("adjustment")[0]


def test_a_misrated_entry_buys_an_idle_game_no_new_day():
    match = Match()
    match.play("3.0", "3.2")
    match.post("bo", claiming(puzzle("3.4"), "3.6/1.2/1.2"), after=23 * 60 * MINUTE)
    match.pass_time(121 * MINUTE)

    assert match.game.phase == "closed"


@pytest.mark.parametrize(
    ("claim", "orders", "upheld"),
    [("9.9/9.9/9.4", 16, True), ("9.9/9.9/9.4", 0, False), ("9.9/9.8/9.4", 2, False), ("10.2/9.8/9.4", 16, False)],
)
def test_a_near_claim_is_right_if_another_victim_order_gives_it(claim, orders, upheld):
    rated = verify_rating(RatePuzzle(grid=TWO_ANSWERS, claim=claim, dispute_orders=orders))

    assert (rated.rating, rated.victim_order > 0) == (Rating.parse(claim if upheld else "9.8/9.8/9.4"), upheld)
