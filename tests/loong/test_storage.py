"""The rules of a team's storage."""

from copy import deepcopy
from functools import reduce

import pytest

from emlin.contracts.loong import events
from emlin.contracts.loong.requests import StartFit
from emlin.contracts.loong.values import GAMES_MAX, PARTS_MAX, Bounds, FitReport, GameOutcome
from emlin.contracts.requests import Refused
from emlin.contracts.values import blob_name
from emlin.loong.storage import TeamStorage, decide, evolve

PARTS = (blob_name(b"a part"),) * PARTS_MAX
POND = {"team": "ada", "collection": "pond"}
UNRESOLVED = GameOutcome(replay="r" * 200, seed="1", status="unresolved", table=None, why="")
REPORT = FitReport(games=(UNRESOLVED,) * GAMES_MAX, tables=(), max_gap=1, cut_short=True, more_games_would_help=True)
STORED = events.LoongPartStored(team="ada", part=PARTS[0], size=6)
OPENED = events.LoongCollectionOpened(**POND, parts=PARTS, map_name="pond")
ADDED = events.LoongGameAdded(**POND, replay="g1", seed="1", parts=PARTS)
REQUESTED = events.LoongFitRequested(**POND, fit=1, bounds=Bounds(), refines=None)
FINISHED = events.LoongFitFinished(**POND, fit=1, report=REPORT)
REMOVED = events.LoongGameRemoved(**POND, replay="g1")
QUOTA_SET = events.LoongQuotaSet(team="ada", bytes=1)


def given(*history):
    return reduce(evolve, history, TeamStorage("ada"))


def test_each_change_is_recorded_once_and_leaves_the_earlier_state_as_it_was():
    storage = given()
    for change in (STORED, OPENED, ADDED, REQUESTED, REMOVED, QUOTA_SET):
        before = deepcopy(storage)

        assert decide(storage, change) == [change]
        after = evolve(storage, change)

        assert (decide(after, change), storage) == ([], before)
        storage = after


def test_a_fit_keeps_the_games_of_its_request_and_the_next_refines_it():
    storage = given(STORED, OPENED, ADDED, REQUESTED, FINISHED, ADDED.model_copy(update={"replay": "g2"}), REMOVED)

    assert list(storage.collection("pond").fit(1).games) == ["g1"]
    assert decide(storage, StartFit(collection="pond")) == [REQUESTED.model_copy(update={"fit": 2, "refines": 1})]


def test_a_team_over_its_quota_can_remove_a_game_but_not_ask_for_a_fit():
    storage = given(STORED, OPENED, ADDED, QUOTA_SET)

    assert decide(storage, REMOVED) == [REMOVED]
    with pytest.raises(Refused, match="of a quota of 1;"):
        decide(storage, StartFit(collection="pond"))


def test_every_part_is_found_and_a_new_one_copies_few_of_the_others():
    names, storage, copied = [blob_name(b"%d" % number) for number in range(1000)], given(), 0
    for name in names:
        earlier, storage = storage, evolve(storage, STORED.model_copy(update={"part": name}))
        copied += sum(len(each) for each in storage.parts if not any(each is old for old in earlier.parts))

    assert (all(map(storage.has_part, names)), storage.has_part(PARTS[0])) == (True, False)
    assert copied < 10 * len(names)


def test_a_change_is_not_numbered_but_one_that_was_stored_with_a_number_is_read():
    numbered = events.LoongQuotaSet.model_validate_json('{"team": "ada", "change": 7, "bytes": 1}')

    assert (QUOTA_SET.key, QUOTA_SET.model_dump()) == (None, {"team": "ada", "bytes": 1})
    assert given(numbered) == given(QUOTA_SET)


@pytest.mark.parametrize(
    "event",
    [
        events.LoongGameAdded(**POND, replay="r", seed="1", parts=PARTS),
        events.LoongFitStepped(**POND, fit=1, step=1, text="reading 200 games"),
        events.LoongFitFinished(**POND, fit=1, report=REPORT),
    ],
    ids=lambda event: type(event).__name__,
)
def test_an_event_counts_against_the_quota_for_at_least_its_size(event):
    storage = given(OPENED, REQUESTED)

    assert evolve(storage, event).used - storage.used >= len(event.model_dump_json())
