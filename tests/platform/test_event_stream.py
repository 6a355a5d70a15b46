"""The stream of events stays small, is rebuilt whatever state NATS is in, and never takes the last copy with it."""

import json
from contextlib import ExitStack, asynccontextmanager, suppress
from dataclasses import replace

import pytest

from emlin.contracts.jobs import JobRequested
from emlin.contracts.patterns.host import HostAlerted
from emlin.contracts.sudoku.jobs import RatePuzzle
from emlin.eventlog.alerts import open_alerts
from emlin.eventlog.store import BusDiverged, Caused
from emlin.platform import health
from emlin.platform.bus import event_stream
from emlin.platform.bus.connection import NATS_ERRORS
from emlin.platform.bus.job_queue import JOBS_STREAM
from emlin.platform.bus.relay import relay, relay_lag
from emlin.platform.bus.wire import EVENTS_STREAM, decode
from emlin.platform.local.servers import HOST, free_port
from emlin.platform.service import load_service
from tests.eventlog.test_log_tools import emlin  # noqa: F401
from tests.games import DEAL
from tests.platform.test_upstream_nats import SCOPE, as_service, nats_with
from tests.referees import eventually, running

JOB = JobRequested(job="rate", lane="live", owner="ada", task=RatePuzzle(grid=DEAL.grid))


async def append(log, *texts):
    await log.append_all(SCOPE, [Caused(HostAlerted(text=text)) for text in texts])


def relaying(context):
    return running(load_service("relay")(context))


@asynccontextmanager
async def on_nats(context, address, replicas=1):
    async with as_service(address) as nats:
        settings = context.settings.model_copy(update={"stream_replicas": replicas})
        yield replace(context, settings=settings, nats=nats, jetstream=nats.jetstream(timeout=1))


async def until_stream(context, name, condition):
    async def look():
        with suppress(BusDiverged, *NATS_ERRORS):
            return await condition(await context.jetstream.stream_info(name))

    await eventually(look, 40)


async def until_copied(context):
    """Wait until the stream ends with the very event that the log ends with."""

    async def ends_alike(stream):
        last = stream.state.messages and await context.jetstream.get_msg(EVENTS_STREAM, stream.state.last_seq)
        return last and decode(last.data)[0] == await context.log.at(await context.log.last_position())

    await until_stream(context, EVENTS_STREAM, ends_alike)


async def has_a_job(stream):
    return stream.state.messages


def start_cluster(stack, folder, jetstream=""):
    ports = [free_port() for _ in range(3)]
    routes = ", ".join(f'"nats://{HOST}:{port}"' for port in ports)
    clusters = {
        port: f'server_name: n{port}\ncluster {{ name: test, listen: "{HOST}:{port}", routes: [{routes}] }}\n'
        for port in ports
    }
    return [stack.enter_context(nats_with(folder / str(port), clusters[port], jetstream=jetstream)) for port in ports]


@pytest.mark.parametrize("since", [[], ["new"] * 100], ids=["shorter", "longer"])
async def test_events_that_a_failover_has_lost_are_saved_and_the_host_is_alerted(context, emlin, since):  # noqa: F811
    texts = [f"acknowledged {number}" for number in range(70)]
    await append(context.log, "kept", "kept", *texts)
    async with relaying(context):
        await until_copied(context)
    await context.log.database.execute("DELETE FROM events WHERE position > 2")
    await append(context.log, *since)

    async with relaying(context), relaying(context):
        await until_copied(context)

    saved = [json.loads(line) for line in (await emlin("log", "lost", "--json", "--secrets")).splitlines()]
    assert [(each["position"], each["data"]["text"]) for each in saved] == list(enumerate(texts, 3))
    assert "acknowledged" not in await emlin("log", "lost")
    assert (await emlin("status", status=1)).count("the acknowledged events 3 to 72;") == 1


async def test_the_stream_is_kept_for_as_long_as_its_lost_events_cannot_be_saved(context):
    await append(context.log, "kept", "acknowledged")
    async with relaying(context):
        await until_copied(context)
    await context.log.database.execute("DELETE FROM events WHERE position = 2; ALTER TABLE alerts ADD CHECK (false)")

    async with relaying(context):
        await eventually(lambda: "events" in health.problems())

    assert (await context.jetstream.stream_info(EVENTS_STREAM)).state.messages == 2


async def test_a_stream_that_is_only_damaged_raises_no_alert(context, emlin):  # noqa: F811
    await append(context.log, "one", "two")
    async with relaying(context):
        await until_copied(context)
        await context.jetstream.publish("events.patterns.main", b"junk")
        await until_copied(context)

    assert await open_alerts(context.log) == []
    assert await emlin("log", "lost") == "No lost event has been saved.\n"


async def test_a_new_stream_begins_near_the_end_of_the_log(context):
    await append(context.log, *["old"] * (event_stream.REFILL_EVENTS + 100))
    async with relaying(context):
        await until_copied(context)
        await append(context.log, "new")
        await until_copied(context)

    assert (await context.jetstream.stream_info(EVENTS_STREAM)).state.messages == event_stream.REFILL_EVENTS + 1
    assert await relay_lag(context.log, context.jetstream) == 0


async def test_a_stream_of_the_first_release_is_kept_and_trimmed(context, monkeypatch):
    async def is_small(stream):
        return stream.state.bytes <= 30_000

    monkeypatch.setattr(event_stream, "STREAM_SIZES", [30_000])
    released = await context.jetstream.add_stream(name=EVENTS_STREAM, subjects=["events.>"])
    await append(context.log, *["x" * 1000] * 40)

    async with relaying(context):
        await until_copied(context)
        await until_stream(context, EVENTS_STREAM, is_small)

    assert (await context.jetstream.stream_info(EVENTS_STREAM)).created == released.created


@pytest.mark.parametrize(("nodes", "store_bytes"), [(1, 200_000), (1, 3_000_000), (3, 3_000_000)])
async def test_a_log_that_is_larger_than_the_store_stops_nothing(context, tmp_path, nodes, store_bytes):
    limit = f"max_file_store: {store_bytes}"
    with ExitStack() as stack:
        if nodes == 1:
            _, address = stack.enter_context(nats_with(tmp_path, jetstream=limit))
        else:
            _, address = start_cluster(stack, tmp_path, limit)[0]
        async with on_nats(context, address, nodes) as small, relaying(small):
            await append(context.log, *["x" * (store_bytes // 20)] * 30)
            await until_copied(small)
            await context.log.append(SCOPE, JOB)

            await until_stream(small, JOBS_STREAM, has_a_job)
            await until_copied(small)


async def test_a_job_is_queued_although_the_last_event_has_filled_the_store(context, tmp_path):
    with nats_with(tmp_path, jetstream="max_file_store: 200000") as (_, address):
        async with on_nats(context, address) as small:
            await context.log.append(SCOPE, JOB)
            await append(context.log, "x" * 150_000, "x" * 150_000)
            async with running(relay(context.log, small.jetstream)):
                await until_copied(small)

            async with relaying(small):
                await until_stream(small, JOBS_STREAM, has_a_job)


async def test_both_streams_are_rebuilt_with_a_node_down_and_spread_to_it_when_it_is_back(context, tmp_path):
    async def is_on_all_three(stream):
        return [replica.current for replica in stream.cluster.replicas or []] == [True, True]

    async def is_deleted(name):
        with suppress(*NATS_ERRORS):
            return await cluster.jetstream.delete_stream(name)

    async def exists(_):
        return True

    await append(context.log, "before")
    with ExitStack() as stack:
        (_, address), _, (node, _) = start_cluster(stack, tmp_path)
        async with on_nats(context, address, replicas=3) as cluster:
            async with relaying(cluster):
                for name in (EVENTS_STREAM, JOBS_STREAM):
                    await until_stream(cluster, name, is_on_all_three)
            for name in (EVENTS_STREAM, JOBS_STREAM):
                await eventually(lambda name=name: is_deleted(name))
            node.child.stop()

            async with relaying(cluster):
                await until_copied(cluster)
                await until_stream(cluster, JOBS_STREAM, exists)
                node.start()
                for name in (EVENTS_STREAM, JOBS_STREAM):
                    await until_stream(cluster, name, is_on_all_three)
                await append(context.log, "after")
                await until_copied(cluster)
