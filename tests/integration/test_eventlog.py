import asyncio
import hashlib
from datetime import UTC, datetime, timedelta

import asyncpg
import pytest

from emlin.contracts.base import Scope, audiences_of
from emlin.contracts.dealing import OfferAnswered
from emlin.contracts.host import HostAlerted
from emlin.contracts.venue import PostReceived, VenueRead
from emlin.decider import Decider
from emlin.errors import NewerRelease, Unreachable
from emlin.eventlog.schema import migrations
from emlin.eventlog.store import BusDiverged, Caused, CheckpointMoved, Progress, open_log
from emlin.eventlog.view import View

SCOPE = Scope("patterns", "main")
ALERTS = Decider((), lambda _: ["host"], lambda texts, event: (*texts, event.text), (), None)


@pytest.fixture
def log(context):
    return context.log


def post(number, body="hello"):
    return PostReceived(post=str(number), player="bo", name="bo", body=body)


async def test_racing_writers_leave_no_gap_and_a_follower_misses_nothing(log):
    async def write(writer):
        for number in range(40):
            await log.append(SCOPE, post(f"{writer}-{number}"))

    writing = asyncio.gather(*map(write, range(8)))
    seen = []
    while len(seen) < 320:
        seen += await log.read_after(SCOPE, seen[-1].position if seen else 0)
    await writing

    assert [(record.position, record.version) for record in seen] == [(number, number) for number in range(1, 321)]
    assert [record.at for record in seen] == sorted(record.at for record in seen)


async def test_one_key_gives_one_event_however_many_race_for_it(log):
    placed = await asyncio.gather(*(log.append(SCOPE, post(1, f"try {number}")) for number in range(8)))

    assert sorted((each.position, each.is_new) for each in placed) == [(1, False)] * 7 + [(1, True)]
    assert (await log.append(Scope("patterns", "other"), post(1))).is_new


async def test_each_hash_covers_the_envelope_the_data_and_the_hash_before_it_in_the_stream(log):
    await log.append(SCOPE, post(1, "d\u00f6rte \\u0000"))
    await log.append(SCOPE, HostAlerted(text="between"), await log.at(1))
    await log.append(SCOPE, VenueRead(), await log.at(2))
    first, third = await log.at(1), await log.at(3)

    microseconds = (third.at - datetime(1970, 1, 1, tzinfo=UTC)) // timedelta(microseconds=1)
    fields = [3, "patterns/main", "venue", 2, "VenueRead", 1, "public", microseconds, "", 2, 1, third.data]

    assert third.hash == hashlib.sha256(first.hash + "\n".join(map(str, fields)).encode()).digest()
    assert first.event().body == "d\u00f6rte \\u0000"


async def test_time_does_not_run_backwards_when_the_clock_does(log):
    await log.append(SCOPE, post(1))
    ahead = await log.database.fetchval("UPDATE events SET at = at + interval '1 hour' RETURNING at")

    assert (await log.append(SCOPE, post(2))).at == ahead


async def test_a_stale_checkpoint_or_an_unknown_input_appends_nothing(log):
    await log.append(SCOPE, post(1))
    record, answer = await log.at(1), [Caused(HostAlerted(text="answer"))]
    stored = await log.checkpoint("reader", SCOPE)

    with pytest.raises(BusDiverged):
        await log.append_all(SCOPE, answer, Progress("reader", stored, record._replace(hash=b"other")))
    await log.append_all(SCOPE, answer, Progress("reader", stored, record))
    with pytest.raises(CheckpointMoved):
        await log.append_all(SCOPE, answer, Progress("reader", stored, record))

    assert (await log.checkpoint("reader", SCOPE), await log.head_position(SCOPE)) == (1, 2)


async def test_an_event_too_large_for_the_bus_is_refused_with_its_whole_batch(log):
    with pytest.raises(ValueError, match="over the limit"):
        await log.append_all(SCOPE, [Caused(post(1)), Caused(HostAlerted(text="\u00e9" * 300_000))])

    assert await log.head_position(SCOPE) == 0


async def test_a_stream_keeps_its_audience_and_a_reader_sees_only_its_own(log):
    for player in ("bo", "cy"):
        await log.append(SCOPE, OfferAnswered(player=player, post="1", subject="pattern queued", reason=None, body=""))
    await log.append(SCOPE, HostAlerted(text="secret"))
    await log.append(SCOPE, post(1))

    assert [record.position for record in await log.read_after(SCOPE, 0, audiences_of("cy"))] == [2, 4]
    await log.database.execute("UPDATE events SET audience = 'operators' WHERE position = 4")
    with pytest.raises(asyncpg.RaiseError, match="is for operators"):
        await log.append(SCOPE, post(2))


async def test_after_a_restore_a_cursor_is_stale_and_a_view_starts_over(log):
    view = View(log, SCOPE, ALERTS)
    kept = await log.append(SCOPE, HostAlerted(text="kept"))
    lost = await log.append(SCOPE, HostAlerted(text="lost"))
    assert await view.current() == ("kept", "lost")

    await log.database.execute("DELETE FROM events WHERE position = 2")
    await log.append(SCOPE, HostAlerted(text="new"))

    assert [await log.position_of(each.cursor) for each in (kept, lost)] == [1, None]
    assert await view.current() == ("kept", "new")


async def test_migrations_run_once_however_many_services_start_and_a_newer_database_is_left_alone(settings):
    async def start():
        async with open_log(settings.postgres_url) as log:
            return await log.database.fetchval("SELECT count(*) FROM migrations")

    assert await asyncio.gather(*(start() for _ in range(4))) == [len(migrations())] * 4
    async with open_log(settings.postgres_url) as log:
        await log.database.execute("INSERT INTO migrations VALUES (9999)")
    with pytest.raises(NewerRelease, match="upgrade"):
        await start()


async def test_an_event_from_a_newer_release_is_not_guessed_at(log):
    await log.append(SCOPE, post(1))

    with pytest.raises(NewerRelease, match="PostReceived of schema 2"):
        (await log.at(1))._replace(schema=2).event()


async def test_a_wrong_password_is_not_repeated_in_the_error(settings):
    with pytest.raises(Unreachable, match="cannot reach Postgres") as raised:
        async with open_log(settings.postgres_url.replace("@", "hunter2@")):
            pass

    assert "hunter2" not in str(raised.value)
