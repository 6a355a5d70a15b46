"""Remote bots, through the gateway."""

import asyncio
import json
import shutil
import sys
from contextlib import asynccontextmanager, closing
from dataclasses import replace
from itertools import count

import psutil
import pytest

from emlin.contracts.directory import DIRECTORY, PlayerAdded
from emlin.contracts.quadrature.remote import QuadratureCall
from emlin.eventlog.store import open_log
from emlin.platform import credentials, health
from emlin.platform.bus.connection import connect
from emlin.platform.local.installation import open_installation
from emlin.platform.local.servers import free_port
from emlin_tournament_runner.embedded_services import with_runner
from emlin_tournament_runner.hosted.client import BotHost
from emlin_tournament_runner.hosted.sandbox import Sandbox
from emlin_tournament_runner.remote_bots import RemoteBotSession
from tests.docs.manual import programs_in
from tests.referees import eventually, running, services
from tests.servers import PASSWORD
from tests.tournament_runner.helpers import EXAMPLES, enter, finished, write_ini

SERVICES = ("relay", "tournament-runner", "gateway")
CALL = {"call": "doTurn"}


async def test_the_manual_s_bot_plays_a_match_far_above_the_rate_limit(context, settings, tmp_path):
    *_, code = programs_in("docs/quadrature-bots.md")
    assert code == (EXAMPLES / "remote.py").read_text()
    await context.log.append(DIRECTORY, PlayerAdded(player="ada", name="Ada"))
    await enter(context.log, tmp_path, ["remote:ada", "SearchPlayer"], games_per_match=1)
    strict = settings.model_copy(update={"requests_per_second": 0.01, "request_burst": 1})
    bot = await asyncio.create_subprocess_exec(
        sys.executable, "-c", code, credentials.credential(settings, "ada", PASSWORD)
    )
    try:
        async with services(strict, *SERVICES, "gateway"):
            report = await finished(context.log)
    finally:
        bot.kill()
        await bot.wait()

    assert [game.outcome.faults for game in report.games] == [(), ()]
    assert (report.standings[1].name, report.standings[1].checks) == ("ada", "memory and threads not checked")


async def test_run_starts_a_gateway_process_for_a_remote_bot_and_stops_it(context, settings, tmp_path):
    await context.log.append(DIRECTORY, PlayerAdded(player="ada", name="Ada"))
    ini = write_ini(tmp_path, ["remote:ada", "SearchPlayer"], GamesPerMatch=1)
    environment = settings.as_environment() | {"TMPDIR": str(tmp_path)}
    gateways = set()

    async with bot(settings) as (hear, say):

        async def play():
            while call := await hear():
                if call["call"] == "startGame":
                    gateways.update(each for each in psutil.Process(run.pid).children() if "gateway" in each.cmdline())
                await say(id=call["id"], move=call.get("legal", [None])[0])

        command = [sys.executable, "-m", "emlin", "quadrature", "run", ini, "--json"]
        run = await asyncio.create_subprocess_exec(*command, env=environment, stdout=asyncio.subprocess.PIPE)
        async with running(play()):
            report = json.loads((await run.communicate())[0])

    assert [game["outcome"]["faults"] for game in report["games"]] == [[], []]
    assert ([each.is_running() for each in gateways], list(tmp_path.glob("emlin-gateway-*"))) == ([False], [])


@pytest.mark.parametrize("has_address", [True, False])
async def test_a_command_learns_why_its_gateway_cannot_start(context, settings, tmp_path, has_address):
    await context.log.append(DIRECTORY, PlayerAdded(player="ada", name="Ada"))
    await enter(context.log, tmp_path, ["remote:ada", "SearchPlayer"])
    address = credentials.credential(settings, "ada", "wrong") if has_address else None
    broken = replace(context, settings=settings.model_copy(update={"gateway_url": address}))

    with closing(BotHost(Sandbox())) as host:
        cause = await with_runner(broken, host, "cup", eventually(lambda: health.problems().get("gateway")))
    health.clear("gateway")

    assert ("NATS" if has_address else "gateway_url") in cause


async def test_a_command_learns_why_its_gateway_process_has_stopped(context, tmp_path, monkeypatch):
    await context.log.append(DIRECTORY, PlayerAdded(player="ada", name="Ada"))
    await enter(context.log, tmp_path, ["remote:ada", "SearchPlayer"])
    monkeypatch.setenv("EMLIN_CONFIG", str(tmp_path / "deleted.toml"))

    with closing(BotHost(Sandbox())) as host:
        cause = await with_runner(context, host, "cup", eventually(lambda: health.problems().get("gateway")))
    health.clear("gateway")

    assert cause.startswith("the gateway process has stopped")
    assert "deleted.toml" in cause


async def test_nobody_forfeits_when_nats_is_killed_and_wiped(settings, tmp_path):
    local = settings.model_copy(update={"data": tmp_path / "data", "nats_url": None, "nats_port": free_port()})
    with open_installation(local) as installation:
        installation.set_players({"ada": PASSWORD})
        async with open_log(settings.postgres_url) as log, services(installation.settings, *SERVICES):
            await log.append(DIRECTORY, PlayerAdded(player="ada", name="Ada"))
            await enter(log, tmp_path, ["remote:ada", "SearchPlayer"], games_per_match=1, timeout=1)
            async with bot(installation.settings) as (hear, say):

                async def play():
                    for number in count():
                        QuadratureCall.model_validate(call := await hear())
                        if number == 5:
                            installation.nats.child.stop(timeout=0)
                            shutil.rmtree(installation.nats.store)
                            await asyncio.sleep(1.5)
                            installation.nats.start()
                        else:
                            await say(id=call["id"], move=call.get("legal", [None])[0])

                async with running(play()):
                    report = await finished(log)

    assert [game.outcome.faults for game in report.games] == [(), ()]


@asynccontextmanager
async def bot(settings, player="ada"):
    async with connect(
        credentials.credential(settings, player, PASSWORD), inbox_prefix=f"inbox.{player}"
    ) as connection:
        calls = await connection.subscribe(f"inbox.{player}.quadrature")
        await connection.flush()

        async def hear():
            return json.loads((await calls.next_msg(60)).data)

        async def say(verb="answer", **fields):
            await connection.publish(f"bot.{player}.quadrature.{verb}", json.dumps(fields).encode())
            await connection.flush()

        yield hear, say


def ask(context, seconds):
    return asyncio.create_task(RemoteBotSession(context.nats, "ada", seconds, "game").ask(CALL))


async def test_a_call_outlasts_its_gateway(context, settings, monkeypatch):
    monkeypatch.setattr("emlin.contracts.quadrature.remote.HEARTBEAT_SECONDS", 0.1)
    monkeypatch.setattr("emlin_tournament_runner.remote_bots.SILENCE_SECONDS", 0.6)
    async with bot(settings) as (hear, say):
        asking = ask(context, 2)
        async with services(settings, "gateway"):
            call = await hear()
        await say(id=call["id"], move="lost")
        async with services(settings, "gateway"):
            assert await hear() == call
            await say(id=call["id"], move="kept")

            assert (await asking)[1:3] == ("kept", None)


async def test_only_the_bot_s_own_answer_to_this_very_call_counts(context, settings):
    async with bot(settings) as (hear, say), bot(settings, "bo") as (_, intrude), services(settings, "gateway"):
        asking = ask(context, 0.1)
        old = await hear()
        assert (await asking).cause == "timeout"

        asking = ask(context, 30)
        call = await hear()
        await say(id=old["id"], move="late")
        await intrude(id=call["id"], move="forged")
        await say("ready")
        assert await hear() == call
        for _ in range(300):  # It is now past its rate limit.
            await say("ready", padding="x" * 5000)
        await say(id=call["id"], error="it broke")

        assert (await asking)[1:] == (None, "exception", "it broke")


@pytest.mark.parametrize("comes", [True, False])
async def test_an_absent_bot_is_waited_for_off_its_clock(context, settings, monkeypatch, comes):
    monkeypatch.setattr("emlin_tournament_runner.remote_bots.ABSENCE_SECONDS", 30 if comes else 0.2)
    async with services(settings, "gateway"):
        asking = ask(context, 1)
        if comes:
            await asyncio.sleep(1.5)  # More than its time for the call, with the margin.
            async with bot(settings) as (hear, say):
                await say(id=(await hear())["id"], move="here")

        assert (await asking)[1:] == (("here", None, "") if comes else (None, "timeout", "ada is not connected"))
