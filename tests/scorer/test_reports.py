"""What the pages say of a game, with no server."""

from datetime import timedelta

import pytest

from emlin.contracts.patterns.game import GameEvent, GameRejudged, GameStarted
from emlin.contracts.patterns.rules import Rules
from emlin.eventlog.record import Record
from emlin.patterns.game import Game
from emlin.patterns.grammar import parse_post
from emlin.patterns.rulebook import as_bbcode, rulebook
from emlin_scorer.projections.game_history import MOMENTS_MAX, GameHistory
from emlin_scorer.projections.report import report_on
from tests.games import NOON, ONE_OF_EACH_ER, Match, claiming, puzzle
from tests.scorer.recorded_games import finished_game

# These tell how the referee works, and not how to play.
UNSPOKEN = {"title", "version", "dispute_orders", "stock", "wait_poll", "wait_next", "wait_mail", "wait_post"}


def history_of(match, *later):
    def logged(event):
        return Record(
            1, "", "", 1, type(event).__name__, 1, "public", NOON, None, None, 1, b"", event.model_dump_json()
        )

    (started,) = match.recorded(GameStarted)
    begun = Game(started.game, started.rules, NOON, "start", NOON)
    return GameHistory("main", logged(started), begun).after(
        [logged(each) for each in (*match.recorded(GameEvent), *later)]
    )


def scores(report):
    return {standing.player: standing.score for standing in report.standings}


def test_every_score_is_the_sum_of_its_arithmetic():
    report = report_on(history_of(finished_game()))

    bo = next(standing for standing in report.standings if standing.player == "bo")
    assert [(each.ordinal, [(term.name, term.points) for term in each.terms]) for each in bo.sums] == [
        (2, [("trumped", 0)]),
        (4, [("misrated", -100)]),
        (6, [("ordinal", 6), ("EP/ED", 33), ("last", 6), ("highest", 6)]),
    ]
    assert scores(report) == {each.player: sum(line.points for line in each.sums) for each in report.standings}


def test_a_game_at_any_entry_has_the_scores_that_it_had_then():
    match, then = Match(), {}
    for ordinal, claim in enumerate([puzzle("3.0"), claiming(puzzle("4.0"), "4.1/1.2/1.2"), puzzle("3.0/2.0/2.0")], 2):
        post = match.post(("bo", "cy", "ada")[ordinal % 3], claim)
        then[ordinal] = match.scores()
    match.play("7.0")
    match.edit(post)

    history = history_of(match)

    assert {ordinal: scores(report_on(history, ordinal)) for ordinal in then} == then
    assert [moment.scores for moment in history.moments[1:]] == [*then.values(), match.scores()]


def test_the_board_tells_held_open_and_rare_ratings_apart():
    match = Match(list_p="1.2-3.0", list_k="")
    match.play("3.0", "7.0")

    board = {square.er: (square.state, square.entry) for square in report_on(history_of(match)).board}

    assert (board[28], board[30], board[70]) == (("open", None), ("held", 2), ("rare", 3))
    assert 71 not in board


def test_a_rejudge_changes_the_past_of_a_game_too():
    match = finished_game()
    rejudged = GameRejudged(game=901, rules=match.game.rules.changed({"score_deal": -7}), reason="a slip")

    assert scores(report_on(history_of(match, rejudged), 1)) == {"ada": 1 + 1 + 1 - 7}


def test_the_chart_of_a_long_game_has_a_bounded_number_of_points():
    match = Match()
    for turn in range(2 * MOMENTS_MAX + 5):
        match.post(("bo", "cy")[turn % 2], ONE_OF_EACH_ER[0])

    moments = history_of(match).moments

    assert MOMENTS_MAX / 2 <= len(moments) <= MOMENTS_MAX + 1
    assert (moments[0].entry, moments[-1].entry) == (1, match.game.table.entries)


@pytest.mark.parametrize("name", sorted(Rules.model_fields.keys() - UNSPOKEN))
def test_the_rules_in_words_follow_every_setting(name):
    rules = Rules.standard()
    value = getattr(rules, name)
    if isinstance(value, timedelta | int | str) and not isinstance(value, bool):
        other = value + {timedelta: timedelta(minutes=1), int: 1, str: "x"}[type(value)]
    else:
        other = type(value)() if value else True

    assert rulebook(rules.model_copy(update={name: other}), "forum") != rulebook(rules, "forum")


def test_the_rules_as_bbcode_hold_no_command_and_no_tag_from_a_setting():
    rules = Rules.standard().changed({"title": "[url=x]Game[/url]"})

    post = as_bbcode(rules, "forum")

    assert (parse_post(post, rules).kind, "[url" in post) == ("chat", False)
    assert "[*][b]::: resign :::[/b] gives up this game" in post
