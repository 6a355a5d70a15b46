"""`emlin catalogue`."""

import json

from tests.games import puzzle, renamed
from tests.scorer.recorded_games import finished_game, record
from tests.web.conftest import emlin, log

__all__ = ["emlin", "log"]


async def test_the_catalogue_command_searches_with_no_web_service_running(emlin, log):
    await record(log, *finished_game().events)
    trumped = puzzle("3.0")

    assert await emlin("catalogue", "--isomorph", renamed(trumped).grid) == (
        *(0, f"{trumped.grid} ED=3.0/1.2/1.2 # main 0901 2 trumped verified Bo\n", ""),
    )
    _, lines, _ = await emlin("catalogue", "--player", "cy", "--limit", "2", "--json")
    assert [json.loads(line)["rating"] for line in lines.splitlines()] == ["7.0/1.2/1.2", "3.0/2.0/2.0"]
    assert (await emlin("catalogue", "--only", "diamonds", "--game", "901", "--csv"))[1].count("\n") == 2
    assert await emlin("catalogue", "--er-min", "11") == (1, "", "No puzzle matches.\n")
    status, _, complaint = await emlin("catalogue", "--only", "rubies")
    assert (status, "'pearls' or 'diamonds'" in complaint) == (2, True)
