"""The relay and the runner: whatever happens to NATS, each event is answered once, in order."""

import asyncio

import pytest
import structlog
from nats.aio.client import Client
from nats.js.errors import APIError, NotFoundError

from emlin.client import connect
from emlin.contracts.base import Scope
from emlin.contracts.directory import DIRECTORY, PlayerAdded
from emlin.contracts.patterns.arenas import ArenaCreated
from emlin.contracts.patterns.game import AlarmSet
from emlin.contracts.patterns.host import HostAlerted
from emlin.contracts.patterns.venue import PostReceived, VenueRead
from emlin.contracts.requests import Refused
from emlin.errors import Unreachable
from emlin.eventlog.store import EventLog
from emlin.patterns.clock import AT_ONCE
from emlin.platform import credentials, health
from emlin.platform.bus import connection, relay
from emlin.platform.bus.event_stream import prepare_stream
from emlin.platform.bus.following import follow
from emlin.platform.bus.pull import REQUEST_SECONDS
from emlin.platform.bus.wire import EVENTS_STREAM, decode
from emlin.platform.decider import Decider
from emlin.platform.runner import react
from emlin.platform.service import run_with_restart
from emlin_scorer.requests.arena import Arena
from emlin_scorer.requests.heartbeat import Heartbeat
from tests.referees import eventually, logged, running, services
from tests.servers import PASSWORD

SCOPE, OTHER = Scope("patterns", "main"), Scope("patterns", "other")

# Its answers have no key and depend on its state, so a repeated or a missed event would show.
COUNTER = Decider(
    initial=0,
    streams=lambda _: ["host"],
    evolve=lambda count, _: count + 1,
    reacts_to=(PostReceived,),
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


async def bus_equals_log(context, may_lack=0):
    """Whether the stream holds the whole log, but for at most so many of its first events."""
    head = await context.log.database.fetchval("SELECT max(position) FROM events")
    try:
        state = (await context.jetstream.stream_info(EVENTS_STREAM)).state
        positions = range(max(1, state.first_seq), head + 1)
        if (state.messages, state.last_seq) != (len(positions), head) or head - len(positions) > may_lack:
            return False
        on_bus = [decode((await context.jetstream.get_msg(EVENTS_STREAM, at)).data)[0] for at in positions]
    except NotFoundError:
        return False
    return on_bus == [await context.log.at(at) for at in positions]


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
        await eventually(lambda: bus_equals_log(context, may_lack=40 if harm == "purge_stream" else 0))


async def test_events_that_a_restore_has_taken_from_the_log_are_never_answered(context, settings):
    await post(context.log, [0, 1, 98, 99])
    async with services(settings, "relay"):
        await eventually(lambda: bus_equals_log(context))
    await context.log.database.execute("DELETE FROM events WHERE position > 2")

    async with running(react(context, "counter", SCOPE, COUNTER)):
        await assert_answered_once_each(context.log, 2)  # The bus still holds the old stream.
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


async def test_no_event_is_copied_behind_a_foreign_message_that_has_taken_the_place_of_the_one_before(context):
    await post(context.log, range(3))
    await prepare_stream(context.log, context.jetstream, 1)
    await context.jetstream.publish("events.patterns.main", b"junk")

    with pytest.raises(APIError):
        await relay._publish(context.jetstream, await relay._events_after(context.log, None), 0)

    assert (await context.jetstream.stream_info(EVENTS_STREAM)).state.last_seq == 1


async def test_a_reader_outlasts_its_requests_and_then_gets_each_event_once(context, settings):
    async with services(settings, "relay"):
        await post(context.log, [0])
        await eventually(lambda: bus_equals_log(context))
        async with follow(context, SCOPE, 0) as batches:
            seen = await anext(batches)
            waiting = asyncio.ensure_future(anext(batches))
            await asyncio.sleep(2.5 * REQUEST_SECONDS)
            await post(context.log, range(1, 250))
            seen += await waiting
            while len(seen) < 250:
                seen += await anext(batches)

    assert [record.position for record in seen] == list(range(1, 251))


async def test_after_a_restore_the_gateway_forgets_the_arenas_and_names_that_it_took(context, settings, monkeypatch):
    checks, cursor_beyond = [], EventLog.cursor_beyond

    async def note_check(log, cursor):
        checks.append(await cursor_beyond(log, cursor))
        return checks[-1]

    monkeypatch.setattr(EventLog, "cursor_beyond", note_check)

    async def is_refused(bot):
        try:
            await bot.status()
        except Refused as refused:
            return refused.refusal.error == "unknown-arena"

    log, url = context.log, credentials.credential(settings, "bo", PASSWORD)
    async with services(settings, "relay", "gateway"), connect(url) as bo:
        await log.append(DIRECTORY, PlayerAdded(player="bo", name="Before"))
        await log.append(DIRECTORY, ArenaCreated(arena="main"))
        await bo.post("hello")
        last = await log.at(await log.last_position())
        await eventually(lambda: checks.count(last.cursor) > 4)  # Both services have seen how far the log had come.

        await log.database.execute("DELETE FROM events")
        await eventually(lambda: is_refused(bo))
        await log.append(DIRECTORY, PlayerAdded(player="bo", name="After"))
        await log.append(DIRECTORY, ArenaCreated(arena="main"))
        await bo.post("hello")

    assert [each.name for each in await logged(log, SCOPE, PostReceived)] == ["After"]


@pytest.mark.parametrize("query", ["SELECT $1::integer", "SELECT $1::text::integer", None])
async def test_an_unforeseen_error_is_reported_without_the_values_that_it_quotes(context, query):
    secret = "hunter" + "2"

    async def fail():
        await context.log.database.fetch(query, secret) if query else int(secret)

    with structlog.testing.capture_logs() as lines:
        async with running(run_with_restart("failing", fail)):
            cause = await eventually(lambda: health.problems().get("failing"))
    health.clear("failing")

    assert "Error" in cause
    assert lines
    assert secret not in f"{cause} {lines}"


async def test_no_deadline_passes_in_the_first_moments_of_an_outage(context, settings):
    await context.log.append(SCOPE, AlarmSet(at=AT_ONCE))
    async with connection.connect(settings.gateway_url) as edge:
        await (heartbeat := Heartbeat(context.log, edge)).account_for_outage()

    with pytest.raises(Unreachable):
        await asyncio.wait_for(Arena(ArenaCreated(arena="main"), context, edge, heartbeat)._tick(), 60)

    assert await logged(context.log, SCOPE, VenueRead) == []


async def test_a_stream_that_is_wrong_only_at_its_start_is_made_again_by_one_relay_of_several(context):
    await post(context.log, range(3))
    await prepare_stream(context.log, context.jetstream, 1)
    await context.jetstream.publish("events.patterns.main", b"junk")
    await relay._publish(context.jetstream, (await relay._events_after(context.log, None))[1:], 0)

    with structlog.testing.capture_logs() as lines:
        found = await asyncio.gather(*(prepare_stream(context.log, context.jetstream, 1) for _ in range(3)))

    assert ([each.last for each in found], len(lines)) == ([None] * 3, 1)


@pytest.mark.parametrize("fault", [asyncio.CancelledError, AttributeError])
async def test_a_fault_in_closing_hides_nothing(settings, fault):
    class Faulty(Client):
        async def close(self):
            await super().close()
            raise fault

    with pytest.raises(KeyError):
        async with connection.connect(settings.nats_url, client=Faulty()):
            raise KeyError
