import asyncio

import asyncpg
import pytest

from emlin.contracts.base import Scope
from emlin.contracts.patterns.host import HostAlerted
from emlin.contracts.patterns.venue import PostReceived
from emlin.contracts.requests import Refused
from emlin.eventlog.store import BusDiverged, Caused, VersionConflict
from emlin.platform import command_handler
from emlin.platform.command_handler import APPEND_ATTEMPTS, CommandHandler, StreamBusy

SCOPE = Scope("patterns", "main")
POST = PostReceived(post="1", player="bo", name="bo", body="hello")


@pytest.fixture
def log(context):
    return context.log


@pytest.fixture
def reads(log, monkeypatch):
    """How many records each read of streams has returned."""
    sizes, read_streams = [], log.read_streams

    async def counted(*arguments):
        sizes.append(len(records := await read_streams(*arguments)))
        return records

    monkeypatch.setattr(log, "read_streams", counted)
    return sizes


def alert(text):
    return HostAlerted(text=str(text))


def handler_of(log, **options):
    return CommandHandler(
        log, SCOPE, "host", (), lambda seen, event: (*seen, getattr(event, "text", "post")), **options
    )


def count_on(texts):
    return [alert(len(texts) + 1)]


async def test_of_appends_that_expect_one_version_one_wins_and_the_others_in_its_commit_are_unharmed(log):
    racing = [log.append_expecting(SCOPE, "host", 0, [alert(number), alert("too")]) for number in range(3)]

    won, *lost, plain = await asyncio.gather(*racing, log.append(SCOPE, POST), return_exceptions=True)

    assert [each.position for each in (*won, plain)] == [1, 2, 3]
    assert [type(each) for each in lost] == [VersionConflict] * 2
    assert await log.database.fetchval("SELECT count(DISTINCT xmin::text) FROM events") == 1


async def test_replicas_that_race_each_decide_on_the_latest_state(log):
    replicas = [handler_of(log) for _ in range(3)]

    await asyncio.gather(*(replica.handle(count_on) for replica in replicas for _ in range(15)))

    assert await handler_of(log).load() == tuple(map(str, range(1, 46)))


async def test_a_decision_on_a_fresh_cache_costs_no_read_and_a_load_reads_only_what_is_new(log, reads):
    handler = handler_of(log)
    for _ in range(5):
        outcome = await handler.handle(count_on)
    assert (outcome, reads) == ((("1", "2", "3", "4", "5"), [alert(5)]), [0])

    await log.append(SCOPE, alert("other"))
    assert (len(await handler.load()), handler.version, reads) == (6, 6, [0, 2])


async def test_a_refusal_or_an_empty_decision_stands_only_on_the_latest_state(log):
    def refuse_below_two(texts):
        if len(texts) < 2:
            raise Refused("conflict", "too early")
        return [alert("allowed")]

    handler = handler_of(log)
    await handler.handle(count_on)
    with pytest.raises(Refused, match="too early"):
        await handler.handle(refuse_below_two)

    await log.append(SCOPE, alert("other"))
    assert (await handler.handle(refuse_below_two)).state == ("1", "other", "allowed")
    await log.append(SCOPE, alert("last"))
    assert await handler.handle(lambda _: []) == (("1", "other", "allowed", "last"), [])


async def test_it_gives_up_after_a_bounded_number_of_conflicts(log, monkeypatch):
    monkeypatch.setattr(command_handler, "BACKOFF_SECONDS", 0)

    with pytest.raises(StreamBusy, match="host got in first 20 times; nothing was recorded"):
        await handler_of(log).handle(count_on, before_append=lambda: log.append(SCOPE, alert("other")))

    assert await log.read_stream(SCOPE, "host") == [alert("other")] * APPEND_ATTEMPTS


async def test_a_restore_is_noticed_even_if_the_stream_has_grown_back_to_the_same_version(log):
    handler = handler_of(log)
    await handler.handle(count_on)
    await log.database.execute("DELETE FROM events")
    await log.append(SCOPE, alert("restored"))

    assert (await handler.handle(count_on)).state == ("restored", "2")


async def test_nothing_is_recorded_once_a_restore_has_taken_what_the_initial_state_was_made_from(log):
    await log.append(SCOPE, POST)
    handler = handler_of(log, given=await log.at(1))
    await handler.handle(count_on)
    await log.database.execute("DELETE FROM events")

    with pytest.raises(BusDiverged):
        await handler.handle(count_on)
    assert await log.last_position() == 0


async def test_another_writers_stream_goes_into_the_state_in_the_logs_order_and_is_no_conflict(log):
    handler = handler_of(log, also_reads=[POST.stream])

    outcome = await handler.handle(count_on, before_append=lambda: log.append(SCOPE, POST))

    assert outcome == (("post", "1"), [alert(1)])


async def test_events_of_other_streams_are_appended_with_its_own_or_not_at_all(log):
    first, second = handler_of(log), handler_of(log)
    await first.append([alert(1)])

    with pytest.raises(VersionConflict):
        await second.append([alert("late"), POST])
    assert await log.last_position() == 1
    assert await first.append([alert(2), POST]) == ("1", "2")
    assert await log.last_position() == 3


async def test_loading_can_start_at_the_last_event_that_holds_the_whole_state(log):
    await log.append_all(SCOPE, [Caused(alert(number)) for number in range(1, 12)])
    handler = handler_of(log, saved_every=5)

    assert (await handler.load(), handler.version) == (("10", "11"), 11)


async def test_a_writer_that_knows_no_expected_version_is_shut_out(context):
    """Release 0.1.0 calls the function with 13 arguments, and may still be running during an upgrade."""
    with pytest.raises(asyncpg.UndefinedFunctionError):
        await context.log.database.execute(f"SELECT append_events({', '.join(['NULL'] * 13)})")
