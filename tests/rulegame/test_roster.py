import sys
from collections import Counter
from datetime import UTC, datetime, timedelta
from functools import reduce

from hypothesis import given
from hypothesis import strategies as st

from emlin.contracts import rulegame as contract
from emlin.rulegame.roster import QUIT_TIMEOUT, Roster, decide_completion, decide_registration, evolve

NOON = datetime(2027, 1, 1, 12, tzinfo=UTC)
OPEN = evolve(Roster.empty(["b", "a"]), contract.RuleGameLimitsSet(places=10_000, attempts=9))


def at(minutes):
    return NOON + timedelta(minutes=minutes)


def joined(roster, player, minutes=0):
    return reduce(evolve, decide_registration(roster, player, "proof", at(minutes)), roster)


def test_a_list_is_chosen_by_finishers_and_recent_players_less_defects():
    roster = joined(joined(joined(OPEN, "p1"), "p2"), "p3", 1)
    assert [each.trial_list for each in roster.registrations] == ["a", "b", "a"]

    roster = evolve(roster, contract.RuleGameCompleted(player="p2"))
    assert roster.loads(at(59)) == {"a": 2, "b": 1}
    assert roster.loads(at(61)) == {"a": 0, "b": 1}

    roster = evolve(roster, contract.RuleGameDefectsRead(defects={"a": -1, "b": 1}))
    assert joined(roster, "p4", 61).registrations[-1].trial_list == "b"


@given(st.lists(st.tuples(st.sampled_from([0, 1, 30, 59, 60, 61]), st.integers(0, 12)), min_size=5, max_size=30))
def test_the_running_loads_equal_a_count_from_scratch(steps):
    roster, minutes, finished = OPEN, 0, set()
    for number, (wait, finisher) in enumerate(steps):
        roster = joined(roster, f"P{number}", minutes)
        completions = decide_completion(roster, f"P{finisher}")
        roster, minutes = reduce(evolve, completions, roster), minutes + wait
        finished |= {event.player for event in completions}

        counted = [
            each for each in roster.registrations if each.player in finished or at(minutes) - each.at < QUIT_TIMEOUT
        ]
        assert Counter(roster.loads(at(minutes))) == Counter(each.trial_list for each in counted)


def test_the_5000th_registration_takes_no_more_calls_than_the_50th():
    def calls_to_join(roster):
        calls, previous = [], sys.getprofile()
        sys.setprofile(lambda *_: calls.append(None))
        try:
            joined(roster, "newcomer")
        finally:
            sys.setprofile(previous)
        return len(calls)

    few, many = (reduce(joined, map(str, range(count)), OPEN) for count in (49, 4999))

    assert calls_to_join(many) <= 1.1 * calls_to_join(few)
