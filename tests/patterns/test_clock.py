from datetime import timedelta

import pytest

from emlin.contracts.patterns.dealing import DealPicked
from emlin.contracts.patterns.game import AlarmSet, DealRequested, GameClosed, GameStarted, PhaseChanged, PostIgnored
from emlin.contracts.patterns.host import RulesOrdered
from emlin.contracts.patterns.venue import ClockRead, OutageRead, PostingRead
from emlin.patterns.clock import next_deadline, opening_time
from emlin.patterns.reading import deal_of
from emlin.patterns.referee import decide
from tests.games import HOUR, MINUTE, NOON, SECOND, Match, block, composed, puzzle, unsound

LAST_ENTRY = NOON + 30 * MINUTE


@pytest.fixture
def match():
    match = Match()
    match.play("3.0", "3.2")
    return match


def changes(match):
    return [(type(event).__name__, event.at) for event in match.recorded(PhaseChanged)[1:]]


def hear_without_posting(match, event):
    match.record(*decide(match.series, event, match.now))


def next_game(match):
    match.wait()
    match.hear(DealPicked(game=902, post=None, deal=deal_of(composed(1), "bo", "bo")))


@pytest.mark.parametrize(
    ("start", "rounding", "opens"), [(0, 60, 960), (1, 60, 1020), (1, 0, 961)], ids=["exact", "upward", "off"]
)
def test_the_opening_time_is_rounded_up(start, rounding, opens):
    assert opening_time(NOON + start * MINUTE, 16 * HOUR, rounding * MINUTE) == NOON + opens * MINUTE


def test_a_quiet_game_goes_idle_closes_becomes_final_and_starts_the_next(match):
    next_game(match)
    match.wait()

    assert changes(match) == [
        ("GameIdled", LAST_ENTRY + 22 * HOUR),
        ("GameClosed", LAST_ENTRY + 24 * HOUR),
        ("GameFinalised", LAST_ENTRY + 40 * HOUR - 5 * MINUTE),
        ("GameOpened", LAST_ENTRY + 56 * HOUR + 30 * MINUTE),
    ]
    assert match.recorded(GameStarted)[-1].at == LAST_ENTRY + 40 * HOUR
    assert match.said("start")[0].startswith(
        "::: game 0902 start LIGHTNING :::\nGame 0902 opens at 2031-03-06 21:00 UTC."
    )


def test_the_start_post_and_status_show_neither_the_pattern_nor_the_dealer(match):
    next_game(match)
    match.wait(LAST_ENTRY + 41 * HOUR)
    match.now = LAST_ENTRY + 41 * HOUR
    match.post("cy", "::: status :::\n::: patterns :::")

    assert match.game.phase == "start"
    assert not any(composed(1).grid in event.model_dump_json() for event in match.events if event.audience == "public")
    assert match.said("status") == ["::: game 0902 status :::\nGame 0902 opens at 2031-03-06 21:00 UTC."]


def test_new_rules_apply_from_the_next_game(match):
    match.hear(RulesOrdered(changes={"WAIT_IDLE": "1h"}))
    assert next_deadline(match.series).at == LAST_ENTRY + 22 * HOUR

    next_game(match)
    match.wait()

    assert match.game.rules.wait_idle == HOUR


def test_with_fewer_than_three_accepted_entries_a_game_never_times_out():
    match = Match()
    match.play("3.0")
    match.post("cy", unsound("no-solution"))
    match.pass_time(timedelta(days=99))

    assert match.game.phase == "open"


def test_only_an_accepted_entry_wakes_an_idle_game(match):
    match.post("bo", unsound("no-solution"), after=23 * HOUR)
    assert match.game.phase == "idle"

    match.post("cy", puzzle("3.4"))

    assert match.game.phase == "open"
    assert match.said("open")[-1] == "::: game 0901 open :::\nEntry 5, by cy, has reopened play."
    assert match.recorded(AlarmSet)[-1].at == match.now + 22 * HOUR


def test_a_deadline_comes_before_a_post_of_the_same_instant(match):
    match.post("bo", puzzle("3.4"), after=24 * HOUR)

    assert (match.game.table.entries, match.recorded(PostIgnored)[0].reason) == (3, "out-of-season")
    assert "::: more :::" in match.said("notice")[0]


def test_a_game_closes_when_all_active_players_but_one_have_resigned(match):
    for player in ("dee", "bo"):  # dee is not active, and so changes no count.
        match.post(player, "::: resign :::")
    assert match.game.phase == "open"

    match.post("cy", "::: resign :::")
    match.post("cy", "::: re-sign :::")

    assert [(event.reason, event.at) for event in match.recorded(GameClosed)] == [("resignations", NOON + 75 * MINUTE)]
    assert match.game.phase == "closed"


def test_a_lone_player_cannot_close_a_game_by_resigning():
    match = Match(dealer=None)
    match.post("bo", f"{block(puzzle('3.0'))}\n::: resign :::")

    assert match.game.phase == "open"


def test_no_game_closes_before_its_warning_has_been_shown(match):
    hear_without_posting(match, ClockRead(until=LAST_ENTRY + 99 * HOUR))

    assert (match.game.phase, next_deadline(match.series)) == ("idle", None)


@pytest.mark.parametrize(("delay", "counts"), [(5 * MINUTE, False), (5 * MINUTE + SECOND, True)])
def test_a_late_warning_begins_the_idle_state(match, delay, counts):
    idle_at = LAST_ENTRY + 22 * HOUR
    hear_without_posting(match, ClockRead(until=idle_at))
    match.hear(PostingRead(game=901, change=2, at=idle_at + delay))

    assert next_deadline(match.series).at == idle_at + 2 * HOUR + delay * counts


def test_a_late_open_post_begins_the_game(match):
    next_game(match)
    for _ in ("start", "open"):
        hear_without_posting(match, ClockRead(until=next_deadline(match.series).at))
    match.now = match.game.opens_at
    blind = match.post("cy", puzzle("3.0"))

    match.hear(PostingRead(game=902, change=1, at=match.game.opens_at + HOUR))

    assert match.game.table.opened_at == match.game.opens_at + HOUR
    assert match.ruling(blind) == ("out-of-season", None, 0)


def test_time_during_which_nobody_could_post_does_not_count(match):
    match.hear(OutageRead(since=NOON, until=LAST_ENTRY + HOUR))
    match.hear(OutageRead(since=LAST_ENTRY + 20 * HOUR, until=LAST_ENTRY + 50 * HOUR))

    assert match.recorded(AlarmSet)[-1].at == LAST_ENTRY + (22 + 1 + 30) * HOUR


def test_the_final_and_the_next_game_wait_for_ratings(match):
    match.rates_at_once = False
    match.play("3.4")
    match.pass_time(99 * HOUR)
    assert (match.game.phase, match.recorded(DealRequested)) == ("closed", [])

    match.rate()
    match.hear(ClockRead(until=match.now))

    assert changes(match)[-1] == ("GameFinalised", match.now)
    assert next_deadline(match.series).at == match.now + 5 * MINUTE


def test_the_status_follows_every_tenth_entry_once_it_is_rated(match):
    match.play("3.4", "3.6", "3.8", "4.0", "4.2", "4.4", "4.5", "4.6")

    (status,) = match.said("status")
    assert "Open. 10 entries, the last by bo." in status
    assert "?" not in status


def test_the_status_does_not_wait_long_for_a_slow_rating():
    match = Match(entry_status=2)
    match.rates_at_once = False
    match.play("3.0")
    match.pass_time(2 * MINUTE)

    assert "3.0/1.2/1.2?" in match.said("status")[0]


def test_requests_that_wait_together_get_one_answer(match):
    match.post("bo", "::: status :::\n::: status :::")
    for player in ("cy", "dee"):
        match.post(player, "::: status :::", after=SECOND)
    assert len(match.said("status")) == 1

    match.pass_time(2 * MINUTE)

    assert len(match.said("status")) == 2
