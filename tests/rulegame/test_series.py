import math
from fractions import Fraction
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from emlin.rulegame import codes
from emlin.rulegame.audit import decide_again
from emlin.rulegame.parameters import Reward
from emlin.rulegame.participant import Participant, evolve
from tests.rulegame.plans import BONUS, RULE_NAME, Player, board

FREE = {"feedback_switches": "free"}
REWARDS = [10, 9, 6, 3, 2, 2, 2, 2, 2]  # By the number of errors.


def sized(pieces):
    return {"min_objects": pieces, "max_objects": pieces}


def test_the_reward_falls_with_waste_and_halves_round_upwards():
    points = Reward(Fraction(2), Fraction(10), Fraction("1.5")).points

    assert [points(Fraction(waste)) for waste in (0, 1, 2, 3, 4, 10**9)] == [10, 9, 6, 3, 2, 2]
    assert Reward(Fraction(2), Fraction(3), Fraction(1)).points(Fraction(2)) == 3


@given(st.lists(st.integers(0, 8), min_size=1, max_size=5))
def test_the_main_subseries_has_exactly_max_boards_episodes_and_each_must_be_cleared(errors):
    player = Player({"max_boards": len(errors)})
    for number, count in enumerate(errors, 1):
        assert player.play_board(count).ahead == ("board" if number < len(errors) else "finish")

    assert player.ask("next").completion_code == "CODE"
    assert (player.view.episode, player.view.total) == (len(errors), sum(REWARDS[count] for count in errors))


@given(st.integers(1, 4), st.integers(-1, 6))
def test_the_bonus_is_offered_from_its_episode_on_and_still_after_the_last(max_boards, offered_from):
    player = Player(BONUS | {"max_boards": max_boards, "activate_bonus_at": offered_from})
    for number in range(1, max_boards + 1):
        assert ("bonus" in player.ask("next").choices) == (0 <= offered_from <= number)
        assert ("bonus" in player.moves(0, 0, 0).choices) == (0 <= offered_from <= number + 1)


@given(st.integers(2, 12), st.sampled_from(["1", "1.1", "1.2", "1.3", "2"]), st.integers(0, 14), st.data())
def test_attempts_before_a_late_activation_count_against_the_budget(pieces, threshold, errors, data):
    parameters = BONUS | sized(pieces) | {"activate_bonus_at": 1, "clear_how_many": 1, "clearing_threshold": threshold}
    player, script = Player(parameters), [1] * errors + [0] * pieces
    activated_at, budget = data.draw(st.integers(0, len(script) - 1)), math.floor(pieces * Fraction(threshold))
    player.ask("next")
    for number, bucket in enumerate(script):
        if number == activated_at:
            player.ask("bonus")
        player.moves(bucket)

    view = player.view
    if len(script) <= budget:
        assert (view.finish, view.total) == (codes.CLEARED, REWARDS[min(errors, 8)] + 3)
    else:
        assert (view.finish, view.total, view.attempts) == (codes.LOST, 0, max(budget, activated_at))
    assert view.ahead == "finish"


@given(st.integers(1, 4), st.integers(0, 4))
def test_a_lost_bonus_ends_the_series_and_keeps_earlier_rewards(needed, won):
    player = Player(BONUS | {"max_boards": 1, "clear_how_many": needed}, {})
    player.play_board()
    player.ask("bonus")
    for _ in range(min(won, needed)):
        player.play_board()
    if won < needed:
        assert player.play_board(errors=1).finish == codes.LOST

    assert player.view.total == 10 + 10 * min(won, needed) + 3 * (won >= needed)
    assert (player.view.ahead, player.view.choices) == ("series", ("next", "guess"))


@given(st.integers(-1, 5), st.integers(1, 4), st.booleans(), st.booleans())
def test_giving_up_ends_the_series_if_it_has_had_few_enough_episodes(give_up_at, episodes, is_midway, in_bonus):
    player = Player(
        BONUS | {"max_boards": 9, "clear_how_many": 9, "give_up_at": give_up_at, "activate_bonus_at": 1}, {}
    )
    for number in range(1, episodes + 1):
        player.ask("next")
        if in_bonus and number == 1:
            player.ask("bonus")
        player.moves(*[0] * (1 if is_midway and number == episodes else 3))
    before = player.view

    after = player.ask("give-up")

    assert ("give-up" in before.choices) == (episodes <= give_up_at and not is_midway)
    if episodes <= give_up_at:
        assert (after.ahead, after.finish) == ("series", codes.GIVEN_UP if is_midway else codes.CLEARED)
        assert after.total == 10 * (episodes - is_midway)
    else:
        assert after == before.model_copy(update={"code": codes.BAD_COMMAND})


def test_the_budget_is_exact_where_floating_point_is_not():
    player = Player(BONUS | sized(25) | {"activate_bonus_at": 1, "clearing_threshold": 1.16})
    player.ask("next")
    player.ask("bonus")

    assert 25 * 1.16 < 29
    assert player.moves(*[1] * 4, *[0] * 25).finish == codes.CLEARED


def test_ten_picks_at_a_tenth_cost_exactly_one_move():
    player = Player(BONUS | FREE | sized(1) | {"activate_bonus_at": 1, "clearing_threshold": 2, "free_wrong_cost": 0.1})
    player.ask("next")
    player.ask("bonus")

    assert [player.ask("pick").finish for _ in range(11)] == [0] * 10 + [codes.LOST]


def test_a_pick_tells_only_whether_a_piece_is_movable_and_only_in_free_mode():
    parameters = {"initial_boards": "set", "initial_boards_order": "alpha"}
    files = {"rule": "(pos:T)", "boards": [board("red star 1", "red star 36")]}
    free, fixed = Player(parameters | FREE, **files), Player(parameters, **files)

    assert [piece.movable for piece in free.ask("next").pieces] == [None, None]
    assert [piece.movable for piece in fixed.ask("next").pieces] == [False, True]
    assert [free.ask("pick", piece=piece).code for piece in (0, 1, 2)] == [7, 0, -10]
    assert (free.view.attempts, free.view.cost, fixed.ask("pick").code) == (2, 2, codes.BAD_COMMAND)


def test_a_stalemate_counts_as_a_clear_for_the_reward_and_the_bonus():
    player = Player(BONUS | {"clear_how_many": 1}, rule="(bucket:p)")
    player.ask("next")
    player.ask("bonus")

    assert (player.ask("next").finish, player.view.total) == (codes.STALEMATE, 23)


def test_a_streak_spans_episodes_and_doubles_the_whole_series_once_its_episode_is_complete():
    player = Player(FREE | {"max_boards": 4, "x2_after": 4, "x4_after": 9}, {})
    player.play_board(errors=1)
    player.ask("next")
    player.ask("pick")

    assert (player.moves(0).streak.promised_factor, player.view.total) == (2, 9)
    assert player.moves(0, 0).total == 2 * (9 + 9)
    assert (player.play_board(errors=1).streak.length, player.view.total) == (3, 2 * 27)


def test_a_longer_streak_is_an_early_win_that_quadruples_and_ends_the_series():
    player = Player({"max_boards": 4, "x2_after": 2, "x4_after": 4}, {})
    player.play_board()

    view = player.play_board()

    assert (view.finish, len(view.pieces), view.total, view.ahead) == (codes.EARLY_WIN, 2, 80, "series")
    assert player.play_board().total == 90


def test_a_doubling_is_lost_with_an_episode_that_is_given_up():
    player = Player({"x2_after": 4})
    player.play_board()
    player.ask("next")
    player.moves(0)

    assert player.ask("give-up").total == 10


@pytest.mark.parametrize(
    ("mode", "threshold", "moves"), [("fixed", 8, 3), ("fixed", 8.1, 4), ("free", 80, 2), ("free", 81, 3)]
)
def test_likelihood_multiplies_the_odds_against_each_move(mode, threshold, moves):
    """One piece is movable, to two buckets: the odds are 2 in fixed mode, and 10, 8, 6, ... in free mode."""
    player = Player(sized(5) | {"feedback_switches": mode, "x4_likelihood": threshold}, rule="(pos:L1, bucket:[0,1])")
    player.ask("next")
    while not player.view.finish:
        player.ask("move", piece=max(player.view.pieces, key=lambda piece: (piece.y, -piece.x)).id, bucket=0)

    assert (player.view.finish, player.view.attempts) == (codes.EARLY_WIN, moves)


def test_rows_that_continue_are_shown_as_one_series():
    player = Player({"continue": "TRUE"}, {"max_boards": 1}, {"max_boards": 1})

    shown = [(view.series, view.board, view.boards, view.ahead) for view in (player.play_board() for _ in range(4))]

    assert shown == [(1, 1, 3, "board"), (1, 2, 3, "board"), (1, 3, 3, "series"), (2, 1, 1, "finish")]


REQUESTS = [
    *[("move", {"bucket": 0})] * 6,
    *[("move", {"bucket": 1}), ("pick", {}), ("next", {}), ("next", {}), ("bonus", {}), ("give-up", {})],
    ("guess", {"guess": "left", "confidence": 1}),
]


@given(st.lists(st.sampled_from(REQUESTS), min_size=30, max_size=80))
def test_whatever_is_asked_a_repeat_does_nothing_no_secret_is_told_and_replay_agrees(requests):
    player = Player(BONUS | FREE | {"comment": RULE_NAME}, {"x2_after": 2, "x4_after": 5}, {"give_up_at": 0})
    for verb, fields in requests:
        before = player.view
        sent = (
            fields | {"episode": before.episode} | ({"attempts": before.attempts} if verb in ("move", "pick") else {})
        )
        first, recorded = player.ask(verb, **sent), len(player.events)
        again = player.ask(verb, **sent)
        assert again.code < 0
        assert (again, len(player.events)) == (first.model_copy(update={"code": again.code}), recorded)
        assert first.total >= before.total
        assert not any(word in first.model_dump_json() for word in (RULE_NAME, "seed", "buckets", "likelihood"))

    twin = Participant("ada", player.participant.rows, "seed")
    for event in player.events:
        assert decide_again(twin, event) == event
        twin = evolve(twin, event)
    assert all(sum(not scored.is_bonus for scored in series.episodes) <= 2 for series in twin.series)


@settings(max_examples=20)
@given(st.lists(st.sampled_from(REQUESTS), min_size=30, max_size=80))
def test_later_play_leaves_every_earlier_state_as_it_was(requests):
    player = Player(BONUS | FREE, {"x2_after": 2, "x4_after": 5}, rule="2 (count:1, bucket:0) (bucket:[0,1])")
    states = []
    for verb, fields in requests:
        states.append((player.participant, repr(player.participant)))
        player.ask(verb, **fields)

    assert [repr(state) for state, _ in states] == [shown for _, shown in states]


def test_a_long_series_deals_its_seeds_boards_in_order():
    player = Player({"max_boards": 20})
    boards = player.participant.rows[0].boards.deal(Random("seed/ada/0"))
    for _ in range(20):
        player.play_board()
        assert player.participant.series[0].latest.episode.board == next(boards)
