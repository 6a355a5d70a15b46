"""What a service costs does not grow with the arenas in which nothing happens, and no arena holds up another."""

import asyncio
import time
from dataclasses import replace

from emlin.contracts.directory import DIRECTORY
from emlin.contracts.patterns.arenas import ARENAS, ArenaCreated, arena_scope
from emlin.contracts.patterns.host import HostAlerted
from emlin.contracts.patterns.venue import PostReceived, VenueInterrupted
from emlin.eventlog.store import Caused
from emlin.platform import health
from emlin.platform.bus.connection import connect
from emlin.platform.bus.following import follow
from emlin.platform.bus.wire import EVENTS_STREAM
from emlin.platform.decider import Decider
from emlin.platform.runner import react, react_in_each
from emlin_scorer.requests.heartbeat import Heartbeat
from tests.referees import eventually, logged, running, services

NAMES = [f"arena-{number}" for number in range(40)]
BUSY, QUIET = map(arena_scope, NAMES[:2])
ECHO = Decider(None, lambda _: [], lambda *_: None, (PostReceived,), lambda _, post, __: [HostAlerted(text=post.body)])


def post(body):
    return PostReceived(post=body, player="bo", name="bo", body=body)


async def create_arenas(log):
    await log.append_all(DIRECTORY, [Caused(ArenaCreated(arena=name)) for name in NAMES])


async def echoes(log, scope):
    return [each.text for each in await logged(log, scope, HostAlerted)]


async def test_a_service_has_one_consumer_for_all_its_arenas(context, settings):
    await create_arenas(context.log)
    async with services(settings, "relay"), running(react_in_each(context, ARENAS, "echo", ECHO)):
        for name in NAMES:
            await context.log.append(scope := arena_scope(name), post(name))
            await eventually(lambda: echoes(context.log, scope))

        assert (await context.jetstream.stream_info(EVENTS_STREAM)).state.consumer_count < 10


async def test_a_reader_gets_the_last_event_of_its_scope_though_the_bus_never_brings_it(context):
    await context.jetstream.add_stream(name=EVENTS_STREAM, subjects=["events.>"])
    await context.log.append(QUIET, post("before"))
    async with follow(context, QUIET, 0) as batches:
        seen = await anext(batches)
        await context.log.append(QUIET, post("after"))
        seen += await anext(batches)

    assert [record.event().body for record in seen] == ["before", "after"]


async def test_outages_that_follow_one_another_are_one_event_in_an_arena_and_none_until_it_is_told(context, settings):
    log = context.log
    await create_arenas(log)
    async with connect(settings.gateway_url) as edge:
        heartbeat = Heartbeat(log, edge)
        for _ in range(5):
            await log.database.execute("UPDATE gateway_pulse SET at = at - interval '2 seconds'")
            await heartbeat.account_for_outage(tolerance=0)
        assert await log.last_position() == len(NAMES)

        await heartbeat.account_for_outage(BUSY)
        await log.append(BUSY, post("first"))
        async with running(heartbeat.keep_beating(), heartbeat.keep_recording_outages()):
            await eventually(lambda: logged(log, QUIET, VenueInterrupted))

    assert [record.type for record in await log.read_after(BUSY, 0)][:2] == ["VenueInterrupted", "PostReceived"]


async def test_an_arena_with_much_to_decide_lets_another_have_its_turn(context, settings):
    decided = []

    def slowly(state, event, at):
        time.sleep(0.01)
        decided.append(event.body)
        return []

    await context.log.append_all(BUSY, [Caused(post(str(number))) for number in range(100)])
    async with services(settings, "relay"), running(react(context, "slow", BUSY, replace(ECHO, decide=slowly))):
        longest_turn = 0
        while (before := len(decided)) < 100:
            await asyncio.sleep(0)
            longest_turn = max(longest_turn, len(decided) - before)

    assert longest_turn == 1


async def test_an_answer_that_the_log_refuses_counts_as_stuck_and_holds_up_nothing_before_it(context, settings):
    def swelling(state, event, at):
        return [HostAlerted(text="x" * 600_000 if event.body == "large" else event.body)]

    placed = await context.log.append_all(BUSY, [Caused(post(body)) for body in ("small", "large", "later")])
    async with services(settings, "relay"), running(react(context, "echo", BUSY, replace(ECHO, decide=swelling))):
        assert await eventually(health.stuck, 20) == {f"echo {BUSY}": placed[1].position}

    assert await echoes(context.log, BUSY) == ["small"]
