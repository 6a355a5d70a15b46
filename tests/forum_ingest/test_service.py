"""forum-ingest on a real log, with the stand-in board. The tests speak for the scorer where they can."""

import asyncio
import threading
import time
from contextlib import asynccontextmanager
from datetime import UTC, datetime, timedelta

import pytest

from emlin.contracts.patterns.arenas import arena_scope
from emlin.contracts.patterns.dealing import OfferAnswered
from emlin.contracts.patterns.forum import (
    BoardLost,
    LetterAttempted,
    LetterSettled,
    LettersWritten,
    LoginAllowed,
    VenueState,
)
from emlin.contracts.patterns.game import AlarmSet, Announced, GameClosed, GameOpened, GameStarted, RulesAdopted
from emlin.contracts.patterns.host import HostAlerted
from emlin.contracts.patterns.rules import Rules
from emlin.contracts.patterns.venue import (
    AnnouncementPosted,
    MessageReceived,
    PostReceived,
    VenueEvent,
    VenueInterrupted,
    VenueRead,
)
from emlin.contracts.pause import ArenaPaused, ArenaResumed
from emlin.eventlog.store import CheckpointMoved
from emlin.patterns.reading import deal_of
from emlin.platform import health
from emlin.platform.service import run_with_restart
from emlin.platform.watch import wait_for_flag
from emlin_forum_ingest import venue, venue_log
from emlin_forum_ingest.venue_log import VenueLog
from tests.forum_ingest.standin import PASSWORD, RESULTS_TOPIC
from tests.games import DEAL
from tests.referees import eventually, logged, running

SCOPE = arena_scope("main")
RULES = Rules.standard().changed({"wait_post": 0})
OPEN = Announced(game=1, kind="open", text="::: game 0001 open :::\nGo.", change=1)
QUEUED = OfferAnswered(player="u59", post="m1", subject="pattern queued", reason=None, body="Thanks.")


class Arena:
    def __init__(self, context, board):
        self.context, self.log, self.board = context, context.log, board
        self.waits = 0

    @asynccontextmanager
    async def served(self, replicas=1, **changes):
        def serve_board():
            return venue.serve_board(self.context, "main", self.board.settings(**changes))

        async with running(*(run_with_restart("forum", serve_board) for _ in range(replicas))):
            yield

    async def add(self, *events):
        for event in events:
            await self.log.append(SCOPE, event)

    async def logged(self, kind):
        return await logged(self.log, SCOPE, kind)

    async def until(self, kind, count=1):
        async def found():
            return events if len(events := await self.logged(kind)) >= count else None

        return await eventually(found)

    async def rounds(self, count=3):
        """Wait until the venue has several times considered what to do."""
        wanted = self.waits + count
        await eventually(lambda: self.waits >= wanted)

    async def polls(self, count=3):
        def made():
            return sum("start=1000000000" in path for _, path in self.board.requests)

        wanted = made() + count
        await eventually(lambda: made() >= wanted)

    def texts(self, *topic):
        return [text.rpartition("\n")[0] for text in self.board.said(*topic)]


@pytest.fixture
async def arena(context, board, monkeypatch):
    monkeypatch.setattr(venue, "SLEEP_SECONDS_MAX", 0.05)  # No relay runs, so no event wakes the service.
    monkeypatch.setattr(venue.Watch, "run", lambda _: asyncio.Event().wait())
    await context.log.append(SCOPE, RulesAdopted(rules=RULES))
    arena = Arena(context, board)

    async def counted_wait(flag, seconds):
        arena.waits += 1
        return await wait_for_flag(flag, seconds)

    monkeypatch.setattr(venue, "wait_for_flag", counted_wait)
    return arena


def reported(words):
    return eventually(lambda: any(words in cause for cause in health.problems().values()))


def notice(text, kind="notice"):
    return Announced(game=1, kind=kind, text=text)


async def test_what_is_due_goes_in_one_post_and_then_the_log_stands_still(arena):
    await arena.add(notice("old status", "status"), OPEN, notice("new status", "status"), notice("tally", "final"))
    async with arena.served(replicas=2, results_topic=RESULTS_TOPIC):
        (posted,) = await arena.until(AnnouncementPosted)
        await arena.until(LetterSettled, 2)
        head = await arena.log.head_position(SCOPE)
        await arena.polls()

    assert (arena.texts(), arena.texts(RESULTS_TOPIC)) == ([f"{OPEN.text}\n\nnew status"], ["tally"])
    assert posted == AnnouncementPosted(game=1, change=1, at=arena.board.visible()[-1].at)
    assert await arena.log.head_position(SCOPE) == head
    assert len(arena.board.sessions) == 1


async def test_posts_are_kept_apart_even_by_a_restart(arena):
    await arena.add(RulesAdopted(rules=RULES.changed({"wait_post": "1h"})), notice("first"))
    async with arena.served():
        await arena.until(LetterSettled)
    await arena.add(notice("second"))
    async with arena.served():
        await arena.polls()

    assert arena.texts() == ["first"]


def answer_lost(store):
    store()
    raise ConnectionResetError


def request_lost(store):
    raise ConnectionResetError


def stored_after_the_time_out(store):
    time.sleep(0.8)
    return store()


@pytest.mark.parametrize("mishap", [answer_lost, request_lost, stored_after_the_time_out])
async def test_a_message_with_no_answer_ends_up_on_the_board_once(arena, mishap):
    arena.board.on_send = [mishap]
    await arena.add(OPEN)
    async with arena.served(timeout="0.6s"):
        await arena.until(LetterSettled)
        arena.board.on_send = [mishap]
        await arena.add(QUEUED)
        await arena.until(LetterSettled, 2)
        await arena.until(AnnouncementPosted)

    assert arena.texts() == [OPEN.text]
    assert [(each.to, each.text) for each in arena.board.messages] == [("ada", "Thanks.")]


@pytest.mark.parametrize("is_stored", [True, False])
async def test_a_post_in_doubt_at_a_restart_ends_up_on_the_board_once_with_two_replicas(arena, is_stored):
    arrived, stopped = threading.Event(), threading.Event()

    def no_answer_until_stopped(store):
        if is_stored:
            store()
        arrived.set()
        stopped.wait(30)
        raise ConnectionResetError

    arena.board.on_send = [no_answer_until_stopped]
    await arena.add(OPEN)
    async with arena.served(replicas=2):
        await eventually(arrived.is_set)
    stopped.set()
    assert not await arena.logged(LetterSettled)
    async with arena.served(replicas=2, timeout="0.6s"):
        await arena.until(AnnouncementPosted)
        await arena.polls()

    assert arena.texts() == [OPEN.text]
    assert len(await arena.logged(LetterAttempted)) == (1 if is_stored else 2)


async def test_a_players_copy_of_a_ref_is_not_the_referees_post(arena):
    def copied(store):
        store().author = "bo"
        raise ConnectionResetError

    arena.board.on_send = [copied]
    await arena.add(OPEN)
    async with arena.served(timeout="0.5s"):
        await arena.until(AnnouncementPosted)

    assert arena.texts() == [OPEN.text]


async def test_on_an_old_board_a_long_post_is_split_to_the_limit_that_the_board_names(arena):
    arena.board.old, arena.board.length_max = True, 700
    lines = [f"line {number} & more" for number in range(60)]
    await arena.add(OPEN.model_copy(update={"text": "\n".join(["::: open :::", "[code]", *lines, "[/code]"])}))
    async with arena.served():
        (posted,) = await arena.until(AnnouncementPosted)

    assert [line for text in arena.texts() for line in text.split("\n")[2:-1]] == lines
    assert (len(arena.texts()), posted.at) == (2, arena.board.visible()[-1].at)


async def test_a_post_that_awaits_approval_is_not_sent_again_and_the_clock_waits(arena):
    arena.board.moderated = True
    await arena.add(OPEN)
    async with arena.served():
        await arena.until(HostAlerted)
        await arena.polls()
        assert not await arena.logged(AnnouncementPosted)
        arena.board.posts[-1].approved = True
        await arena.until(AnnouncementPosted)

    assert arena.texts() == [OPEN.text]


async def test_while_the_board_is_down_no_deadline_passes(arena):
    arena.board.instead = (503, "")
    await arena.add(AlarmSet(at=datetime.now(UTC) - timedelta(hours=1)), OPEN)
    async with arena.served():
        await reported("answers 503")
        assert not await arena.logged(VenueRead)
        arena.board.instead, arena.board.locked = None, True
        await arena.until(VenueRead)
        await reported("This topic is locked")
        arena.board.locked = False
        await arena.until(AnnouncementPosted)
        assert not health.problems()


async def test_the_time_that_the_board_was_down_is_reported_before_any_deadline_even_across_a_restart(arena):
    async with arena.served():
        await arena.polls()
        arena.board.instead, down_at = (503, ""), datetime.now(UTC)
        await arena.until(BoardLost)
    await arena.add(AlarmSet(at=down_at - timedelta(hours=1)))
    arena.board.instead, up_at = None, datetime.now(UTC)
    async with arena.served():
        await arena.until(VenueRead)

    outage, read = await arena.logged(VenueEvent)
    assert (type(outage), type(read)) == (VenueInterrupted, VenueRead)
    assert outage.since < up_at < outage.until


async def test_a_refused_password_is_not_tried_again_until_the_host_says(arena):
    arena.board.password = "another"
    for _ in range(2):
        async with arena.served():
            await reported("incorrect password")
            assert PASSWORD not in str(health.problems())
            await arena.rounds()
    assert [method for method, _ in arena.board.requests] == ["GET", "POST"]

    await arena.add(LoginAllowed())
    async with arena.served(password="another"):
        await arena.polls()
        assert not health.problems()


async def test_a_paused_arena_leaves_the_board_alone(arena):
    await arena.add(ArenaPaused(reason="moving"), OPEN)
    async with arena.served():
        await arena.rounds()
        assert not arena.board.requests
        await arena.add(ArenaResumed(reason="moved"))
        await arena.until(AnnouncementPosted)


async def test_a_shadow_referees_but_sends_and_deletes_nothing_then_or_later(arena):
    arena.board.post("ada", "an offer", subject="pattern", to="referee")
    arena.board.post("bo", "an entry")
    await arena.add(OPEN, QUEUED)
    async with arena.served(shadow=True):
        for kind in (AnnouncementPosted, MessageReceived, PostReceived):
            await arena.until(kind)
        await arena.until(LetterSettled, 2)
    assert [path for method, path in arena.board.requests if method == "POST"] == ["/ucp.php?mode=login"]

    async with arena.served():
        await arena.polls()
    assert (arena.texts(), len(arena.board.messages), len(await arena.logged(MessageReceived))) == ([], 1, 1)


async def test_a_full_inbox_is_emptied_and_what_it_held_back_is_read(arena):
    board = arena.board
    board.inbox_max = 30
    for number in range(30):
        board.post("cy", f"chat {number}", subject="Pattern", to="referee", folder="inbox")
    board.post("ada", "held back", subject="pattern", to="referee")
    async with arena.served():
        *others, offer = await arena.until(MessageReceived, 31)
        await eventually(lambda: {each.folder for each in board.messages} == {"deleted"})

    assert sorted(each.body for each in others) == sorted(f"chat {number}" for number in range(30))
    assert (offer.player, offer.subject, offer.body) == ("u59", "pattern", "held back")


async def test_the_inbox_is_not_read_in_the_start_state(arena):
    now = datetime.now(UTC)
    await arena.add(GameStarted(game=1, at=now, opens_at=now + RULES.wait_open, rules=RULES, rater_version="1"))
    async with arena.served():
        await arena.polls()

    assert not [path for _, path in arena.board.requests if "i=pm" in path]


async def test_the_inbox_is_read_before_the_time_to_pick_a_deal_is_reported(arena):
    then = datetime.now(UTC) - timedelta(days=2)
    await arena.add(
        GameStarted(game=1, at=then, opens_at=then, rules=RULES, rater_version="1"),
        GameOpened(game=1, at=then, deal=deal_of(DEAL, None, None)),
        GameClosed(game=1, at=then, reason="host"),
        AlarmSet(at=then + RULES.wait_start),
    )
    arena.board.post("ada", "just in time", subject="pattern", to="referee")
    async with arena.served(mail_poll="1h"):
        await arena.until(VenueRead)

    assert [type(each) for each in await arena.logged(MessageReceived | VenueRead)] == [MessageReceived, VenueRead]


async def test_an_answer_that_cannot_be_sent_holds_up_no_other(arena):
    arena.board.no_messages = ("bo",)
    flooded = QUEUED.model_copy(update={"subject": "pattern rejected", "reason": "queue-full"})
    await arena.add(flooded, QUEUED.model_copy(update={"player": "u60"}), QUEUED)
    async with arena.served():
        assert [each.fate for each in await arena.until(LetterSettled, 2)] == ["refused", "sent"]

    assert [(each.to, each.subject[:14]) for each in arena.board.messages] == [("ada", "pattern queued")]
    assert "member 60" in (await arena.logged(HostAlerted))[0].text


async def test_a_replica_that_is_behind_records_nothing(arena):
    ahead, behind = VenueLog(arena.log, "main"), VenueLog(arena.log, "main")
    assert await ahead.load() == await behind.load()
    await ahead.record(LetterAttempted(ref="a"))

    with pytest.raises(CheckpointMoved):
        await behind.record(LetterAttempted(ref="a"), HostAlerted(text="twice"))
    assert not await arena.logged(HostAlerted)


async def test_loading_reads_only_the_events_since_the_state_was_saved(arena, monkeypatch):
    monkeypatch.setattr(venue_log, "SAVE_EVERY", 5)
    writer, read, evolve = VenueLog(arena.log, "main"), [], venue_log.evolve
    monkeypatch.setattr(venue_log, "evolve", lambda state, event: read.append(event) or evolve(state, event))
    for heard in range(1, 20):
        await writer.record(LettersWritten(heard=heard, letters=()))
        read.clear()
        assert await VenueLog(arena.log, "main").load() == VenueState(heard=heard)
        assert 1 <= len(read) <= 5
