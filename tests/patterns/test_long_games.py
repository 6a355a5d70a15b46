"""Neither the work for an event nor the size of one grows with the game. Work is counted in calls, not timed."""

import sys
from functools import reduce

import pytest

from emlin.contracts.jobs import JobParked
from emlin.contracts.patterns.game import Announced, GameFinalised, RulesAdopted, TallyAmended
from emlin.contracts.patterns.host import AdjustmentOrdered, OrderAnswered, RejudgeOrdered, RulesOrdered
from emlin.eventlog.store import EVENT_BYTES_MAX
from emlin.eventlog.verify import verify_log
from emlin.patterns.audit import GameAudit
from emlin.patterns.series import evolve
from emlin.patterns.status import status_of
from emlin.patterns.verification import rating_record
from emlin.platform.auditing import AuditFailure
from tests.archives import reader_of, records_of, stored_log
from tests.games import HOUR, MINUTE, SECOND, Match, claiming, puzzle, verified
from tests.long_games import FALSE_CLAIM, LongMatch

TROPHY = "\N{TROPHY}"  # Four bytes.


def calls(work):
    made = 0

    def note(frame, event, argument):
        nonlocal made
        made += event in ("call", "c_call")

    sys.setprofile(note)
    try:
        work()
    finally:
        sys.setprofile(None)
    return made


def size(event):
    return len(event.model_dump_json().encode())


@pytest.mark.parametrize("kind", ["valid", "invalid", "misrated"])
def test_an_entry_takes_no_more_work_late_in_a_game_whether_it_is_ruled_or_folded_again(kind):
    match, costs = LongMatch(), []
    for earlier in (130, 200):
        match.enter(kind, earlier)
        before, recorded = match.series, len(match.events)
        ruling = calls(lambda: match.enter(kind, 20))
        costs.append((ruling, calls(lambda: reduce(evolve, match.events[recorded:], before))))  # noqa: B023

    early, late = costs
    assert (late[0] < 1.1 * early[0], late[1] < 1.1 * early[1]) == (True, True)


@pytest.mark.parametrize(("batch_size", "rating"), [(50, None), (50, FALSE_CLAIM), (1, None)])
@pytest.mark.parametrize("is_final", [False, True])
def test_an_extra_puzzle_takes_no_more_work_among_many(batch_size, rating, is_final):
    def cost_of_each(puzzles):
        match = LongMatch(wait_start="2h", wait_final="1h")
        match.close()
        match.pass_time(is_final * HOUR)
        return calls(lambda: match.send_more(puzzles, batch_size, rating)) / puzzles

    assert cost_of_each(200) < 1.1 * cost_of_each(50)


def test_statuses_and_amendments_do_not_grow_with_invalid_entries():
    def sizes(entries):
        match = LongMatch(wait_start="1h", wait_final="1h")
        match.enter("invalid", entries)
        reply = status_of(match.series, "bo", match.now, "0")
        match.close()
        match.hear(AdjustmentOrdered(player="bo", points=1, reason="pity"))
        posts = [match.said(kind)[-1] for kind in ("status", "closed", "amendment")]
        return [*map(len, posts), size(reply), size(match.recorded(TallyAmended)[-1])]

    assert max(long - short for short, long in zip(sizes(30), sizes(300), strict=True)) < 20  # A few more digits.


def test_notes_name_up_to_five_entries_of_a_kind_and_then_count_them():
    match = LongMatch()
    match.record_invalid("bo", 5)
    match.record_invalid("cy", 6)

    notes = {score.player: score.notes for score in status_of(match.series, None, match.now, "0").scores}

    assert notes["bo"] == ("invalid #2", "invalid #3", "invalid #4", "invalid #5", "invalid #6")
    assert (notes["cy"], match.scores()["cy"]) == (("invalid x6",), -300)


def test_a_game_of_seven_players_with_4500_invalid_entries_each_gets_its_final():
    match = LongMatch()
    for number in range(7):
        match.record_invalid(f"bot{number}", 4500)
    played = len(match.events)
    match.close()
    match.pass_time(16 * HOUR)

    (final,) = match.recorded(GameFinalised)
    assert max(map(size, match.events[played:])) < EVENT_BYTES_MAX // 8
    assert [score.score for score in final.scores] == [-17, *[-50 * 4500] * 7]
    assert sum(text.count(" x bot") for text in match.said("final")) == 7 * 4500


def test_the_final_of_thousands_of_players_with_long_names_fits_its_events_and_lists_them_all():
    match = LongMatch(score_error=50)
    for number in range(2000):
        match.record_invalid(f"{number:032}", 1, name=TROPHY * 64)
    match.close()
    match.pass_time(16 * HOUR - MINUTE)
    match.hear(AdjustmentOrdered(player="ada", points=1, reason=TROPHY * 500))
    match.hear(AdjustmentOrdered(player="nobody", points=1, reason="a slip"))

    (final,), (amended,) = match.recorded(GameFinalised), match.recorded(TallyAmended)
    assert max(map(size, match.events)) <= EVENT_BYTES_MAX
    assert max(map(size, match.recorded(Announced))) < 60_000
    assert len(final.scores) + final.left_out == len(amended.scores) + amended.left_out == 2001
    assert final.winners == tuple(score.player for score in final.scores) != ()
    assert sum(text.count("  invalid #") for text in match.said("final")) == 2000
    assert "1990 others, 50." in match.said("final")[0]
    assert size(match.recorded(OrderAnswered)[-1]) < 5000

    audit = GameAudit()
    audit.series = match.series
    audit.check(amended, 0)
    with pytest.raises(AuditFailure, match="has scores"):
        audit.check(amended.model_copy(update={"scores": amended.scores[:-1], "left_out": amended.left_out + 1}), 0)


def test_an_order_whose_answer_would_not_fit_an_event_is_refused():
    match = Match()
    match.rates_at_once = False
    match.play("3.0")
    rating = rating_record(901, verified(match.jobs[0].task))
    counts = " ".join(f"{er / 10}:{'9' * 4000}" for er in range(200, 327))
    orders = [
        RulesOrdered(changes={"list_k": counts}),
        RejudgeOrdered(game=901, reason="again", ratings=[rating] * (511_500 // (size(rating) + 1))),
    ]

    for order in orders:
        (answer,) = match.hear(order)
        assert (size(order) <= EVENT_BYTES_MAX, "the limit is" in answer.refusal) == (True, True)
    assert len(match.recorded(RulesAdopted)) == 1


def test_a_parked_extra_puzzle_is_named_by_the_number_that_it_has_now():
    match = Match()
    match.play("3.0")
    match.post("bo", "::: resign :::")
    match.rates_at_once = False
    wrong = claiming(puzzle("4.0"), "4.1/1.2/1.2")
    match.post("cy", f"::: more :::\n{wrong.grid} {wrong.rating}\n{puzzle('3.2').grid} 3.2/1.2/1.2", after=SECOND)
    match.rate(0)

    (alert,) = match.hear(JobParked(job=match.jobs[0].job, error="broken"))

    assert alert.text.startswith("number 3 of game 901 could not be rated (broken)")


def test_a_stored_final_that_names_every_invalid_entry_still_verifies():
    stored = stored_log("patterns-1-long-notes")
    (final,) = (record.event() for record in records_of(stored) if record.is_a(GameFinalised))

    assert sum(note.startswith("invalid #") for score in final.scores for note in score.notes) == 8
    assert verify_log(reader_of(stored)).finished_games == 1
