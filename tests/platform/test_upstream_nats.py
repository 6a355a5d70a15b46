"""What nats-py and nats-server do that is not obvious. docs/dependencies.md says where each is stated."""

import asyncio
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from urllib.parse import quote

import pytest
from nats.js.api import AckPolicy
from nats.js.errors import APIError, NotFoundError

from emlin import client
from emlin.contracts.base import Scope
from emlin.contracts.patterns.host import HostAlerted
from emlin.errors import Unreachable
from emlin.eventlog.store import Caused
from emlin.platform.addresses import with_user
from emlin.platform.bus import job_queue, relay
from emlin.platform.bus.accounts import SERVICES_USER, accounts_block
from emlin.platform.bus.connection import NATS_ERRORS, connect
from emlin.platform.bus.pull import Interrupted, pull
from emlin.platform.bus.streams import store
from emlin.platform.bus.wire import EVENTS_STREAM, decode
from emlin.platform.local.servers import HOST, Nats, free_port
from emlin.platform.service import load_service
from emlin.platform.settings import Settings
from emlin_gateway.edge import EdgeClient
from tests.referees import eventually, running
from tests.servers import ACCOUNTS, PASSWORD

SCOPE = Scope("patterns", "main")


@contextmanager
def nats_with(folder, more="", accounts=ACCOUNTS, jetstream=""):
    """A local server with more in its configuration, and its address with no user."""
    with closing(Nats(Settings(), folder, folder / "log", free_port(), accounts)) as server:
        configuration = folder / "nats.conf"
        configuration.write_text(configuration.read_text().replace('"."', f'".", {jetstream}') + more)
        server.start()
        yield server, f"nats://{HOST}:{server.port}"


def as_service(address):
    return connect(with_user(address, SERVICES_USER, PASSWORD))


async def until_copied(log, jetstream):
    async def is_copied():
        return not await relay.relay_lag(log, jetstream)

    await eventually(is_copied)


@pytest.mark.parametrize("password", ['p@ss:/?#[]%41 $HOME,"\\', "m\u00f6we\U0001f426"])
async def test_any_password_can_be_written_in_an_address_and_in_the_accounts(tmp_path, password):
    with nats_with(tmp_path, accounts=accounts_block(password, PASSWORD, {})) as (server, address):
        typed = f"nats://{SERVICES_USER}:{quote(password, safe='')}@{HOST}:{server.port}"
        for url in (typed, with_user(address, SERVICES_USER, password)):
            async with connect(url) as connection:
                assert connection.is_connected


@pytest.mark.parametrize("between", [",nats://{login}", ", nats://", ","])
async def test_an_address_may_name_several_servers(tmp_path, between):
    login = f"bo:{PASSWORD}@"
    with nats_with(tmp_path) as (server, _):
        url = f"nats://{login}{HOST}:{free_port()}{between.format(login=login)}{HOST}:{server.port}"
        async with client.connect(url) as bo, as_service(url) as service:
            assert (bo.player, service.connected_url.port) == ("bo", server.port)


async def test_a_request_that_was_given_up_is_not_sent_when_nats_is_back(tmp_path):
    with nats_with(tmp_path) as (server, address):
        async with client.connect(with_user(address, "bo", PASSWORD), patience=0.1) as bo:
            server.child.stop()
            await eventually(lambda: bo._nats.is_reconnecting)
            with pytest.raises(Unreachable, match="NATS cannot be reached"):
                await bo.resign()

            assert (bo._nats.stats["out_msgs"], bo._nats.pending_data_size) == (0, 0)


async def test_a_request_that_nats_cannot_carry_is_refused_at_once(tmp_path):
    with nats_with(tmp_path, "max_payload: 1000\n") as (_, address):
        async with client.connect(with_user(address, "bo", PASSWORD), patience=1) as bo:
            with pytest.raises(client.Refused, match="NATS carries 1000"):
                await bo.post("x" * 1000)


async def test_a_carriage_return_in_a_subject_does_not_cost_the_gateway_its_connection(settings):
    async with connect(settings.gateway_url, client=EdgeClient()) as edge:
        subscription = await edge.subscribe("bot.>")
        await edge.flush()
        async with connect(with_user(settings.gateway_url, "bo", PASSWORD)) as bo:
            bo._transport.write(b"PUB bot.bo.sta\rtus 0\r\n\r\nPUB bot.bo.status 0\r\n\r\n")
            subjects = [(await subscription.next_msg(10)).subject for _ in range(2)]

        assert (subjects, edge.stats["reconnects"]) == (["bot.bo.sta?tus", "bot.bo.status"], 0)


async def test_more_workers_than_a_consumer_allows_by_default_can_wait_for_a_job(context):
    async def has_stream():
        try:
            return await context.jetstream.stream_info(job_queue.JOBS_STREAM)
        except NotFoundError:
            return None

    async def waiting():
        return await context.jetstream.consumer_info(job_queue.JOBS_STREAM, "rater-live")

    async def all_wait():
        return (await waiting()).num_waiting == 1100

    async with running(job_queue.dispatch(context.log, context.jetstream)):
        await eventually(has_stream)
        async with job_queue.subscribe(context.jetstream, "rater", "live") as queue:
            for _ in range(1100):
                await context.nats.publish("$JS.API.CONSUMER.MSG.NEXT.JOBS.rater-live", b"1", reply=queue.inbox)

            await eventually(all_wait, 20)
            assert (await waiting()).config.max_ack_pending >= 1100


async def test_readers_of_the_largest_events_are_not_cut_off_as_slow(context):
    await context.log.append_all(SCOPE, [Caused(HostAlerted(text="x" * 500_000))] * 60)

    async def read():
        positions = []
        consumer = await context.jetstream.add_consumer(EVENTS_STREAM, ack_policy=AckPolicy.NONE)
        async with pull(context.jetstream, EVENTS_STREAM, consumer.name, 100) as puller:
            while len(positions) < 60:
                positions += [decode(message.data)[0].position for message in await puller.take()]
        return positions

    async with running(relay.relay(context.log, context.jetstream)):
        await until_copied(context.log, context.jetstream)
        assert await asyncio.gather(*(read() for _ in range(6))) == [list(range(1, 61))] * 6
    assert context.nats.stats["reconnects"] == 0


async def test_a_store_too_small_for_one_event_is_named_as_the_cause_and_a_larger_one_is_the_cure(context, tmp_path):
    await context.log.append_all(SCOPE, [Caused(HostAlerted(text="x" * 200_000))] * 3)
    with nats_with(tmp_path, jetstream="max_file_store: 100000") as (_, address):
        async with as_service(address) as connection:
            with pytest.raises(Unreachable, match="raise max_file_store"):
                await relay.relay(context.log, connection.jetstream())
    with nats_with(tmp_path) as (_, address):
        async with as_service(address) as connection, running(relay.relay(context.log, connection.jetstream())):
            await until_copied(context.log, connection.jetstream())


async def test_in_a_cluster_both_streams_take_a_new_number_of_replicas(context, tmp_path):
    await context.log.append_all(SCOPE, [Caused(HostAlerted(text="x"))] * 3)
    ports = [free_port() for _ in range(3)]
    routes = ", ".join(f'"nats://{HOST}:{port}"' for port in ports)

    async def feed(jetstream, replicas):
        async def has_them():
            with suppress(*NATS_ERRORS):
                found = [await jetstream.stream_info(name) for name in (EVENTS_STREAM, job_queue.JOBS_STREAM)]
                is_copied = not await relay.relay_lag(context.log, jetstream)
                return is_copied and all(each.config.num_replicas == replicas for each in found)

        settings = context.settings.model_copy(update={"stream_replicas": replicas})
        async with running(load_service("relay")(replace(context, settings=settings, jetstream=jetstream))):
            await eventually(has_them)

    with ExitStack() as stack:
        for port in ports:
            cluster = f'server_name: n{port}\ncluster {{ name: test, listen: "{HOST}:{port}", routes: [{routes}] }}\n'
            _, address = stack.enter_context(nats_with(tmp_path / str(port), cluster))
        async with as_service(address) as connection:
            for replicas in (1, 3):
                await feed(connection.jetstream(timeout=1), replicas)


async def test_a_copy_that_a_cluster_is_still_storing_is_no_error(context):
    async def as_a_cluster(message):
        await message.respond(b'{"error": {"code": 409, "err_code": %s}}' % message.data)

    await context.nats.subscribe("cluster", cb=as_a_cluster)

    await store(context.jetstream, "cluster", b"10158", {})
    with pytest.raises(APIError):
        await store(context.jetstream, "cluster", b"10071", {})


async def test_a_consumer_of_which_this_node_has_yet_to_hear_is_asked_again_but_not_for_ever(context):
    asked = []

    async def as_a_node(message):
        asked.append(message)
        if len(asked) == 3:
            await context.nats.publish(message.reply, b"event", reply="ack")
        else:
            await context.nats.publish(message.reply, headers={"Status": "503"})

    await context.nats.subscribe("$JS.API.CONSUMER.MSG.NEXT.NEW.late", cb=as_a_node)

    async with pull(context.jetstream, "NEW", "late", 1) as puller:
        assert [message.data for message in await puller.take()] == [b"event"]
        with pytest.raises(Interrupted, match="503"):
            await puller.take()
