"""Services as a cluster runs them: each its own process, with probes, JSON logs and SIGTERM."""

import asyncio
import json
import os
import signal
import sys
from contextlib import asynccontextmanager, suppress

import httpx

from emlin.client import connect
from emlin.contracts.directory import DIRECTORY, PlayerAdded
from emlin.contracts.jobs import JobCancelled, JobDone
from emlin.contracts.patterns.arenas import arena_scope
from emlin.contracts.patterns.host import PlayOrdered, RulesOrdered
from emlin.contracts.patterns.venue import PostReceived
from emlin.platform import credentials
from emlin.platform.local.servers import free_port
from emlin_rater.cluster_rating import SCOPE as BATCHES
from emlin_scorer import hosting
from tests.games import POOL, puzzle
from tests.grids import rated_between
from tests.referees import AT_ONCE, eventually, logged, services, until_phase
from tests.servers import PASSWORD


@asynccontextmanager
async def command(settings, *arguments, program=None, **changes):
    environment = os.environ | settings.model_copy(update=changes).as_environment()
    start = ("-c", program) if program else ("-m", "emlin")
    pipes = {"stdout": asyncio.subprocess.PIPE, "stderr": asyncio.subprocess.PIPE}
    process = await asyncio.create_subprocess_exec(sys.executable, *start, *arguments, env=environment, **pipes)
    try:
        yield process
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await process.communicate()


async def probe(port, path, containing=""):
    """The status of the first answer that holds this text."""

    async def get():
        with suppress(httpx.TransportError):
            async with httpx.AsyncClient(trust_env=False) as client:
                response = await client.get(f"http://127.0.0.1:{port}{path}")
            return containing in response.text and response.status_code

    return await eventually(get)


async def test_a_service_whose_server_is_away_is_alive_not_ready_and_says_why_without_the_password(settings):
    away = f"postgresql://emlin:{PASSWORD}@127.0.0.1:{free_port()}/emlin"
    async with command(settings, "serve", "scorer", postgres_url=away, probe_port=(port := free_port())) as scorer:
        assert await probe(port, "/readyz", "cannot reach Postgres") == 503
        assert await probe(port, "/livez") == 200

        scorer.terminate()

        assert PASSWORD.encode() not in (await scorer.communicate())[1]
        assert scorer.returncode == 0


async def test_one_id_follows_a_post_through_the_logs_and_the_metrics_count_its_ruling(context, settings):
    await context.log.append(DIRECTORY, PlayerAdded(player="bo", name="bo"))
    ports = {"scorer": free_port(), "relay": free_port(), "gateway": None}
    started = {
        name: command(settings, "serve", name, probe_port=port, log_format="json") for name, port in ports.items()
    }
    async with (
        services(settings, "submission-validator", "rater", "dealer-queue"),
        started["relay"],
        started["scorer"] as scorer,
        started["gateway"] as gateway,
        connect(credentials.credential(settings, "bo", PASSWORD)) as bo,
    ):
        await hosting.create_arena(context.log, "main", AT_ONCE | {"stock": 1})
        await hosting.give_order(context.log, "main", PlayOrdered())
        await until_phase(bo, "open")
        receipt = await bo.submit(puzzle("3.0").grid, puzzle("3.0").rating)
        await bo.outcome(receipt)

        assert await probe(ports["scorer"], "/readyz", "ok") == 200
        await probe(ports["scorer"], "/metrics", "emlin_time_to_ruling_seconds_count 1.0")
        await probe(ports["scorer"], "/metrics", 'emlin_lag_events{arena="main"} 0.0')
        await probe(ports["relay"], "/metrics", 'emlin_queue_depth{lane="live"} 0.0')
        lines = []
        for process in (gateway, scorer):
            process.terminate()
            lines += map(json.loads, (await process.communicate())[1].splitlines())

    trail = [
        (line["service"], line["events"]) for line in lines if line.get("origin") == int(receipt.cursor.split("-")[0])
    ]
    assert trail == [("gateway", "PostReceived"), ("scorer", "MovePlayed EntryRuled Announced")]


async def test_a_gateway_that_is_told_to_stop_answers_all_that_it_has_recorded(context, settings):
    await context.log.append(DIRECTORY, PlayerAdded(player="bo", name="bo"))
    async with (
        services(settings, "relay", "scorer"),
        command(settings, "serve", "gateway") as gateway,
        connect(credentials.credential(settings, "bo", PASSWORD)) as bo,
    ):
        await hosting.create_arena(context.log, "main", {})
        await bo.status()
        replies = await bo._nats.subscribe("inbox.bo.replies")
        async with context.log.transaction() as held:
            await held.append(arena_scope("main"), RulesOrdered(changes={}))  # Every other writer now waits.
            for number in range(10):
                await bo._nats.publish("bot.bo.post", json.dumps({"key": str(number), "body": "hi"}).encode())
            await bo.status()
            gateway.terminate()
            await asyncio.sleep(0.2)

        assert await gateway.wait() == 0
        acknowledged = [json.loads((await replies.next_msg(5)).data)["post"] for _ in range(10)]
    assert acknowledged == [post.post for post in await logged(context.log, arena_scope("main"), PostReceived)]


# A replica that rates its first chunk, and then hangs on to whatever else it is given.
FAILING_RATER = """
import itertools, threading, emlin.cli
from emlin_rater import service
perform, calls = service.perform, itertools.count()
def hang(task, cancel):
    if next(calls):
        print("holding", flush=True)
        threading.Event().wait()
    return perform(task, cancel)
service.perform = hang
emlin.cli.main(["serve", "rater"])
"""


async def test_a_file_is_rated_on_the_cluster_through_a_replicas_death_and_an_interruption(context, settings, tmp_path):
    puzzles = [claim.grid for claim in POOL] + rated_between(9.5, 10.5)[:3] + [POOL[0].grid[:40] + "." * 41]
    (path := tmp_path / "puzzles.txt").write_text("\n".join(puzzles))
    arguments = ("rate", "--json", str(path))
    async with command(settings, *arguments) as local:
        expected = (await local.communicate())[0].splitlines()

    async with services(settings, "relay"):
        async with (
            command(settings, program=FAILING_RATER, rater_threads=1) as doomed,
            command(settings, *arguments, "--cluster") as interrupted,
        ):
            await doomed.stdout.readline()
            interrupted.send_signal(signal.SIGINT)
            assert await interrupted.wait() == 130
        assert await logged(context.log, BATCHES, JobCancelled)

        async with command(settings, *arguments, "--cluster") as resumed:
            async with command(settings, program=FAILING_RATER, rater_threads=1) as doomed:
                await doomed.stdout.readline()
            async with services(settings, "rater"):
                printed = (await resumed.communicate())[0].splitlines()

    assert (len(printed), list(map(timeless, printed))) == (len(puzzles), list(map(timeless, expected)))
    jobs = [done.job for done in await logged(context.log, BATCHES, JobDone)]
    assert len(jobs) == len(set(jobs)) > 2


def timeless(line):
    return {field: value for field, value in json.loads(line).items() if field != "seconds"}
