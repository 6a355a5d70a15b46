import asyncio
import json
import threading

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
from emlin.contracts.patterns.requests import Checked
from emlin.patterns.verification import verify_rating
from emlin.platform import credentials
from emlin_rater import service
from tests.games import POOL
from tests.groups.boards import FOUR, empty_grid
from tests.referees import eventually, logged, services
from tests.servers import PASSWORD


@pytest.fixture
async def ada(context, settings):
    await context.log.append(DIRECTORY, ArenaCreated(arena="main"))
    async with (
        services(settings, "relay", "gateway"),
        connect(credentials.credential(settings, "ada", PASSWORD), patience=60) as client,
    ):
        yield client


async def test_the_rater_answers_a_check_once_and_in_private(ada, context, settings):
    puzzle = groups.read(FOUR)
    await ada.feed()  # Returns once the gateway is up.
    request = json.dumps({"puzzle": puzzle.model_dump(), "wait": 0}).encode()
    assert json.loads((await ada._nats.request("bot.ada.groups", request, timeout=30)).data)["pending"]

    async with services(settings, "rater"):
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


async def test_a_check_does_not_wait_behind_long_ratings(ada, settings, monkeypatch):
    rating, stop = threading.Event(), threading.Event()

    def rate_slowly(task, cancel):
        rating.set()
        stop.wait(60)
        return verify_rating(task, cancel)

    monkeypatch.setattr(service, "verify_rating", rate_slowly)
    async with services(settings.model_copy(update={"rater_threads": 1}), "rater"):
        try:
            for claim in POOL[:5]:  # More than one player may have queued at a time.
                await ada.ask("check", Checked, grid=claim.grid, wait=0)
            await eventually(rating.is_set)

            assert await asyncio.wait_for(check_groups(ada, FOUR), 30)
        finally:
            stop.set()


async def test_a_check_in_an_unknown_arena_is_refused(ada):
    with pytest.raises(Refused, match="there is no arena 'nowhere'; these exist: main"):
        await check_groups(ada, FOUR, arena="nowhere")


@pytest.mark.parametrize(
    ("puzzle", "options", "message"),
    [("1\0", {}, "is a NUL"), (FOUR, {"seconds": 31}, "seconds: Input should be less than or equal to 30")],
)
def test_a_request_past_its_bounds_is_refused(puzzle, options, message):
    with pytest.raises(ValidationError) as raised:
        Groups(puzzle=puzzle, **options)

    assert message in describe(raised.value)
