import asyncio
import hashlib
import sys
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import reduce
from unittest.mock import Mock, patch

import asyncpg
import pytest

from emlin.contracts.base import Scope, audiences_of
from emlin.contracts.patterns.dealing import OfferAnswered
from emlin.contracts.patterns.game import DealRequested
from emlin.contracts.patterns.host import HostAlerted
from emlin.contracts.patterns.venue import PostReceived, VenueRead
from emlin.errors import NewerRelease, Unreachable
from emlin.eventlog import snapshot, view
from emlin.eventlog.chain import Chain
from emlin.eventlog.schema import migrations
from emlin.eventlog.store import POSTGRES_ERRORS, BusDiverged, Caused, CheckpointMoved, Progress, open_log
from emlin.eventlog.view import SNAPSHOT_EVERY, View
from emlin.patterns.dealing import DEALER
from emlin.patterns.referee import REFEREE
from emlin.platform.decider import Decider
from tests.archives import records_of, stored_log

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
    alerts = View(log, SCOPE, ALERTS)
    kept = await log.append(SCOPE, HostAlerted(text="kept"))
    lost = await log.append(SCOPE, HostAlerted(text="lost"))
    assert await alerts.current() == ("kept", "lost")

    await log.database.execute("DELETE FROM events WHERE position = 2")
    await log.append(SCOPE, HostAlerted(text="new"))

    assert [await log.position_of(each.cursor) for each in (kept, lost)] == [1, None]
    assert await alerts.current() == ("kept", "new")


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


async def test_a_batch_chains_interleaved_streams_and_takes_a_repeated_key_once(log):
    await log.append(SCOPE, post(1))
    events = [post(2), HostAlerted(text="a"), post(1), post(3), post(2), HostAlerted(text="b"), HostAlerted(text="c")]

    placed = await log.append_all(SCOPE, [Caused(event) for event in events])

    assert [each.position * (1 if each.is_new else -1) for each in placed] == [2, 3, -1, 4, -2, 5, 6]
    chain = Chain(whole=True)
    for record in await log.read_after(SCOPE, 0):
        chain.add(record)


async def test_an_answer_to_an_event_that_a_restore_has_taken_is_refused(log):
    await log.append(SCOPE, post(1))
    lost = await log.at(1)
    await log.database.execute("DELETE FROM events")
    await log.append(SCOPE, post(2))

    with pytest.raises(BusDiverged):
        await log.append(SCOPE, HostAlerted(text="answer"), lost)
    with pytest.raises(BusDiverged):
        await log.append(SCOPE, VenueRead(alarm=1), given=lost)
    assert await log.cursor_beyond(lost.cursor) is None


async def test_a_writer_that_stops_while_it_holds_the_lock_is_cut_off(log):
    with pytest.raises(POSTGRES_ERRORS):  # noqa: PT012
        async with log.transaction() as within:
            await within.append(SCOPE, post("stopped"))
            await log.append(SCOPE, post("waiting"))

    assert [event.post for event in await log.read_stream(SCOPE, "venue")] == ["waiting"]


async def test_a_post_that_an_outage_has_held_up_is_refused_until_the_heartbeat_is_back(log):
    await log.database.execute("UPDATE gateway_pulse SET at = at - interval '1 minute', is_kept = true")

    for event in (post(1), VenueRead()):
        with pytest.raises(POSTGRES_ERRORS, match="an outage has yet to be recorded"):
            await log.append(SCOPE, event)
    await log.append(SCOPE, VenueRead(until=datetime.now(UTC)))  # A forum keeps its own time.
    await log.database.execute("UPDATE gateway_pulse SET at = at + interval '1 hour'")
    await log.append(SCOPE, post(1))

    assert await log.last_position() == 2


async def test_a_new_view_folds_only_what_follows_a_snapshot_that_still_fits_the_log_and_the_rules(log, monkeypatch):
    folded = []
    counting = replace(ALERTS, evolve=lambda texts, event: folded.append(event) or ALERTS.evolve(texts, event))

    async def load():
        folded.clear()
        return len(await View(log, SCOPE, counting).current()), len(folded)

    await log.append_all(SCOPE, [Caused(HostAlerted(text="early"))] * SNAPSHOT_EVERY)
    assert await load() == (SNAPSHOT_EVERY, SNAPSHOT_EVERY)
    await log.append(SCOPE, HostAlerted(text="late"))
    assert await load() == (SNAPSHOT_EVERY + 1, 1)

    monkeypatch.setattr(snapshot, "_hash_of_package", lambda _: b"other rules")
    assert await load() == (SNAPSHOT_EVERY + 1, SNAPSHOT_EVERY + 1)
    await log.database.execute("DELETE FROM events WHERE position > 5")
    assert await load() == (5, 5)


@pytest.mark.parametrize("changed", ["toy/shared.py", "toy/rules/fold.py", "toy/_core.so", "alone.py"])
def test_a_snapshots_hash_covers_a_plugins_whole_package_and_nothing_beside_it(tmp_path, monkeypatch, changed):
    def hash_of_code():
        snapshot._hash_of_package.cache_clear()
        decider = replace(ALERTS, evolve=Mock(__module__="alone" if changed == "alone.py" else "toy.rules.fold"))
        return snapshot.SnapshotStore(None, SCOPE, decider, None)._code

    (tmp_path / "toy/rules").mkdir(parents=True)
    for name in ("toy/__init__.py", changed):
        (tmp_path / name).touch()
    monkeypatch.syspath_prepend(tmp_path)
    with patch.dict(sys.modules):
        before = hash_of_code()
        (tmp_path / "unrelated.py").write_text("changed = True")
        assert hash_of_code() == before
        (tmp_path / changed).write_text("changed = True")
        assert hash_of_code() != before


@pytest.mark.parametrize("decider", [REFEREE, DEALER], ids=["scorer", "dealer"])
async def test_snapshots_never_change_the_state_at_any_point_of_a_real_log(log, monkeypatch, decider):
    def comparable(state):  # A table has no equality of its own.
        game = getattr(state, "game", None)
        return (replace(state, game=replace(game, judged=None)), game.judged and game.judged.rulings) if game else state

    monkeypatch.setattr(view, "SNAPSHOT_EVERY", 1)
    records = records_of(stored_log())
    scope = next(record.scope for record in records if record.is_a(DealRequested))
    events = [record.event() for record in records if record.scope == scope]
    lasting = View(log, SCOPE, decider)

    for start in range(0, len(events), 7):
        await log.append_all(SCOPE, [Caused(event) for event in events[start : start + 7]])
        streams = decider.streams(state := await View(log, SCOPE, decider).current())
        read = [event for event in events[: start + 7] if event.stream in streams]
        expected = comparable(reduce(decider.evolve, read, decider.initial))
        assert comparable(state) == comparable(await lasting.current()) == expected
    assert await log.database.fetchval("SELECT count(*) FROM snapshots") == 1


async def test_appends_made_at_once_share_a_commit_and_one_that_is_refused_fails_alone(log):
    placed = await asyncio.gather(*(log.append(SCOPE, post(number)) for number in range(5)))
    assert [each.position for each in placed] == [1, 2, 3, 4, 5]
    assert await log.database.fetchval("SELECT count(DISTINCT xmin::text) FROM events") == 1

    lost = (await log.at(1))._replace(hash=b"other")
    calls = [log.append(SCOPE, HostAlerted(text="a")), log.append(SCOPE, post(6), lost), log.append(SCOPE, post(7))]
    before, refused, after = await asyncio.gather(*calls, return_exceptions=True)

    assert (before.position, type(refused), after.position) == (6, BusDiverged, 7)


async def test_no_query_is_compiled_whatever_the_servers_default(log):
    assert (
        await log.database.fetchval("SELECT boot_val || ' ' || setting FROM pg_settings WHERE name = 'jit'") == "on off"
    )


async def test_appends_go_on_after_their_connection_is_lost(log):
    await log.append(SCOPE, post(1))
    others = "FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()"
    await log.database.execute(f"SELECT pg_terminate_backend(pid, 5000) {others}")
    await asyncio.sleep(0.05)

    assert (await log.append(SCOPE, post(2))).position == 2
