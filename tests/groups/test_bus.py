import json

import pytest
from pydantic import ValidationError

from emlin import groups
from emlin.client import Refused, connect
from emlin.client.groups import check_groups
from emlin.contracts.base import describe
from emlin.contracts.directory import DIRECTORY
from emlin.contracts.groups.requests import Groups
from emlin.contracts.jobs import JobRequested
from emlin.contracts.patterns.arenas import ArenaCreated, arena_scope
from emlin.platform import credentials
from tests.groups.boards import FOUR, empty_grid
from tests.referees import logged, services
from tests.servers import PASSWORD


@pytest.fixture
async def ada(context, settings):
    await context.log.append(DIRECTORY, ArenaCreated(arena="main"))
    async with (
        services(settings, "relay", "gateway"),
        connect(credentials.credential(settings, "ada", PASSWORD), patience=60) as client,
    ):
        yield client


async def test_the_validator_answers_a_check_once_and_in_private(ada, context, settings):
    puzzle = groups.read(FOUR)
    await ada.feed()  # Returns once the gateway is up.
    request = json.dumps({"puzzle": puzzle.model_dump(), "wait": 0}).encode()
    assert json.loads((await ada._nats.request("bot.ada.groups", request, timeout=30)).data)["pending"]

    async with services(settings, "submission-validator"):
        reports = [await check_groups(ada, FOUR, removable=True) for _ in range(2)]
        assert (await check_groups(ada, puzzle, variants=["x"])).verdict == "broken"
        with pytest.raises(Refused, match="cannot check 'killercage'"):
            await check_groups(ada, json.dumps({"size": 4, "grid": [], "killercage": [{"value": "\0"}]}))
        with pytest.raises(Refused, match="checks up to 1020 cells, not 2401"):
            await check_groups(ada, empty_grid(49))

    assert reports == [groups.check(puzzle, moves=True, removable=True)] * 2
    jobs = [job for job in await logged(context.log, arena_scope("main"), JobRequested) if job.owner == "ada"]
    assert [(job.service, job.lane) for job in jobs] == [("submission-validator", "private")] * 5
    assert not [item for item in (await ada.feed()).events if item.type.startswith("Job")]


@pytest.mark.parametrize(
    ("puzzle", "options", "message"),
    [("1\0", {}, "is a NUL"), (FOUR, {"seconds": 31}, "seconds: Input should be less than or equal to 30")],
)
def test_a_request_past_its_bounds_is_refused(puzzle, options, message):
    with pytest.raises(ValidationError) as raised:
        Groups(puzzle=puzzle, **options)

    assert message in describe(raised.value)
