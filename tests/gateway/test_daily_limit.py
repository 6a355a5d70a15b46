"""At the allowed rate, one player could add gigabytes a day to the log. A slower limit prevents that."""

import asyncio
import json

import pytest

from emlin.client import connect
from emlin.contracts.directory import DIRECTORY, PlayerAdded
from emlin.contracts.patterns.arenas import ArenaCreated, arena_scope
from emlin.contracts.patterns.requests import Checked
from emlin.contracts.patterns.venue import PostReceived
from emlin.contracts.requests import Refused
from emlin.platform import credentials
from tests.games import DEAL
from tests.referees import logged, services
from tests.servers import PASSWORD


async def test_past_a_days_requests_a_player_must_slow_down_in_that_sort_of_request_only(
    context, settings, monkeypatch
):
    monkeypatch.setattr("emlin_gateway.router.RECORDING_SECONDS_A_DAY", 0.2, raising=False)  # 10 requests.
    await context.log.append(DIRECTORY, ArenaCreated(arena="main"))
    for player in ("ada", "bo"):
        await context.log.append(DIRECTORY, PlayerAdded(player=player, name=player))
    async with (
        services(settings.model_copy(update={"request_burst": 10}), "relay", "gateway"),
        connect(credentials.credential(settings, "ada", PASSWORD), patience=60) as ada,
        connect(credentials.credential(settings, "bo", PASSWORD), patience=60) as bo,
    ):
        await bo.feed()  # Returns once the gateway is up.

        async def assert_ada_is_refused(name, **fields):
            while True:
                reply = await ada._nats.request(f"bot.ada.{name}", json.dumps(fields).encode(), timeout=30)
                refusal = json.loads(reply.data)
                if "a second" not in refusal.get("message", ""):
                    break
                await asyncio.sleep(refusal["retry_after"])
            assert refusal.get("message") == "at most 10 recorded requests of this sort a day; slow down"
            assert refusal["retry_after"] == pytest.approx(86_400 / 10, abs=120)

        for _ in range(10):
            await ada.ask("check", Checked, grid=DEAL.grid, wait=0)
        await assert_ada_is_refused("check", grid=DEAL.grid, wait=0)
        await assert_ada_is_refused("groups", puzzle="1", wait=0)

        await ada.post("x" * 8 * 256)  # It counts for nine.
        await ada.post("the last")
        await assert_ada_is_refused("offer", key="late", grid=DEAL.grid, rating=str(DEAL.rating))

        with pytest.raises(Refused, match="a day"):  # The client does not sleep for longer than its patience.
            await ada.post("one more")

        await ada.feed()
        await bo.post("still here")

    posts = await logged(context.log, arena_scope("main"), PostReceived)
    assert [post.player for post in posts] == ["ada", "ada", "bo"]
