"""The relay and the runner: whatever happens to NATS, each event is answered once, in order."""

import asyncio

import pytest
from nats.js.errors import NotFoundError

from emlin.bus.wire import EVENTS_STREAM, decode
from emlin.contracts.base import Scope
from emlin.contracts.host import HostAlerted
from emlin.contracts.venue import PostReceived
from emlin.decider import Decider
from emlin.runtime.runner import react
from tests.referees import eventually, logged, running, services

SCOPE, OTHER = Scope("patterns", "main"), Scope("patterns", "other")

# Its answers have no key and depend on its state, so a repeated or a missed event would show.
COUNTER = Decider(
    initial=0,
    streams=lambda _: ["host"],
    evolve=lambda count, _: count + 1,
    hears=(PostReceived,),
    decide=lambda count, post, _: [HostAlerted(text=f"{count} {int(post.body)}")],
)


async def post(log, numbers, scope=SCOPE):
    for number in numbers:
        await log.append(scope, PostReceived(post=str(number), player="bo", name="bo", body=str(number)))


async def assert_answered_once_each(log, count, scope=SCOPE):
    async def answers():
        found = await logged(log, scope, HostAlerted)
        return found if len(found) >= count else None

    assert [answer.text for answer in await eventually(answers)] == [f"{number} {number}" for number in range(count)]


async def bus_equals_log(context):
    head = await context.log.database.fetchval("SELECT max(position) FROM events")
    try:
        state = (await context.jetstream.stream_info(EVENTS_STREAM)).state
        if (state.messages, state.last_seq) != (head, head):
            return False
        on_bus = [decode((await context.jetstream.get_msg(EVENTS_STREAM, at + 1)).data)[0] for at in range(head)]
    except NotFoundError:
        return False
    return on_bus == [await context.log.at(at + 1) for at in range(head)]


async def test_doubled_relays_and_readers_answer_each_event_once(context, settings):
    readers = [react(context, "counter", SCOPE, COUNTER) for _ in range(2)]
    async with services(settings, "relay", "relay"), running(*readers):
        await asyncio.gather(post(context.log, range(300)), post(context.log, range(50), OTHER))

        await assert_answered_once_each(context.log, 300)
        await eventually(lambda: bus_equals_log(context))


@pytest.mark.parametrize("harm", ["delete_stream", "purge_stream", "foreign message"])
async def test_a_spoilt_stream_is_refilled_and_readers_go_on(context, settings, harm):
    async with services(settings, "relay"), running(react(context, "counter", SCOPE, COUNTER)):
        await post(context.log, range(20))
        await assert_answered_once_each(context.log, 20)

        if harm == "foreign message":
            await context.jetstream.publish("events.patterns.main", b"junk")
        else:
            await getattr(context.jetstream, harm)(EVENTS_STREAM)
        await post(context.log, range(20, 40))

        await assert_answered_once_each(context.log, 40)
        await eventually(lambda: bus_equals_log(context))


async def test_events_that_a_restore_has_taken_from_the_log_are_never_answered(context, settings):
    await post(context.log, [0, 1, 98, 99])
    async with services(settings, "relay"):
        await eventually(lambda: bus_equals_log(context))
    await context.log.database.execute("DELETE FROM events WHERE position > 2")

    async with running(react(context, "counter", SCOPE, COUNTER)):
        await asyncio.sleep(0.5)  # It reads the old stream meanwhile.
        async with services(settings, "relay"):
            await post(context.log, [2, 3, 4])

            await assert_answered_once_each(context.log, 5)


async def test_an_event_that_breaks_a_reader_holds_up_only_its_own_arena(context, settings):
    readers = [react(context, "counter", scope, COUNTER) for scope in (SCOPE, OTHER)]
    async with services(settings, "relay"), running(*readers):
        await post(context.log, ["not a number", 0], OTHER)
        await post(context.log, range(3))

        await assert_answered_once_each(context.log, 3)
        assert await logged(context.log, OTHER, HostAlerted) == []
