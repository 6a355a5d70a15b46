"""A team's quota counts all that the team can make the log hold."""

import pytest

from emlin.contracts.loong import events
from emlin.contracts.loong.values import GAMES_MAX, PARTS_MAX, Bounds, FitReport, GameOutcome
from emlin.contracts.values import blob_name
from emlin.loong.shelf import Shelf

PARTS = (blob_name(b"a part"),) * PARTS_MAX
POND = {"team": "ada", "collection": "pond"}
UNRESOLVED = GameOutcome(replay="r" * 200, seed="1", status="unresolved", table=None, why="")
REPORT = FitReport(games=(UNRESOLVED,) * GAMES_MAX, tables=(), max_gap=1, cut_short=True, more_games_would_help=True)


@pytest.mark.parametrize(
    "event",
    [
        events.LoongGameAdded(**POND, change=3, replay="r", seed="1", parts=PARTS),
        events.LoongFitStepped(**POND, fit=1, step=1, text="reading 200 games"),
        events.LoongFitFinished(**POND, fit=1, report=REPORT),
    ],
    ids=lambda event: type(event).__name__,
)
def test_an_event_counts_for_at_least_its_size(event):
    shelf = Shelf("ada")
    shelf.evolve(events.LoongCollectionOpened(**POND, change=1, parts=PARTS, map_name="pond"))
    shelf.evolve(shelf.next_fit("pond", Bounds()))
    before = shelf.used

    shelf.evolve(event)

    assert shelf.used - before >= len(event.model_dump_json())
