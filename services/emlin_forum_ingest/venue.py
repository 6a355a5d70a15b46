"""Attending one arena's board: reading the topic and the inbox, sending letters, and sleeping in between."""

import asyncio
from contextlib import aclosing, suppress
from datetime import UTC, datetime, timedelta
from typing import NoReturn

from emlin.contracts.patterns.arenas import arena_scope
from emlin.contracts.patterns.forum import LOGIN_STREAM, BoardLost, BoardRegained, LoginRefused
from emlin.contracts.patterns.game import AlarmSet
from emlin.contracts.patterns.venue import VenueInterrupted
from emlin.eventlog.alerts import raise_alert
from emlin.eventlog.clock import log_time
from emlin.eventlog.pause import is_paused
from emlin.eventlog.view import View
from emlin.patterns.referee import REFEREE
from emlin.patterns.series import Series
from emlin.platform import health
from emlin.platform.bus.following import follow
from emlin.platform.service import Context, first_of, logger, run_with_restart
from emlin_forum_ingest import inbox, schedule
from emlin_forum_ingest.courier import Courier
from emlin_forum_ingest.duty import Duty
from emlin_forum_ingest.journal import Journal, take_lead
from emlin_forum_ingest.phpbb.board import Board
from emlin_forum_ingest.phpbb.settings import ForumSettings
from emlin_forum_ingest.phpbb.trouble import BoardTrouble, PasswordRefused
from emlin_forum_ingest.scanning import GRACE, Alarm, Look, begin, scan
from emlin_forum_ingest.steps import in_game_time
from emlin_forum_ingest.watcher import Watcher

NAP_SECONDS_MAX = 5  # Resuming an imported arena makes no event to wake us.
HASTE_SECONDS = 0.5  # The least gap between two looks, however pressing.
ANSWERS_WAITING_MAX = 50  # With more unsent, further offers stay in the inbox.


async def attend(context: Context, arena: str, settings: ForumSettings) -> None:
    async with take_lead(context.settings.postgres_url, arena) as lead, aclosing(Board(settings)) as board:
        venue = Venue(context, board, await Journal(context.log, arena).load())
        try:
            await first_of(venue.run(), run_with_restart(f"bell {arena}", venue.listen), lead.until_lost())
        finally:
            for part in venue.parts:  # Another replica may take over.
                health.clear(part)


class Venue:
    def __init__(self, context: Context, board: Board, journal: Journal) -> None:
        self._context, self._log, self._board, self._journal = context, context.log, board, journal
        self._series = View(context.log, journal.scope, REFEREE)
        self._watcher, self._courier = Watcher(board), Courier(board, journal)
        names = ("topic", "inbox", "posts", "messages", "login", "approval")
        self.parts = [f"forum {journal.arena} {name}" for name in names]
        self._reading, self._collecting, self._posting, self._answering = map(Duty, self.parts[:4])
        self._login, self._approval = self.parts[4:]
        self._bell = asyncio.Event()
        self._lag = timedelta()  # How far behind our own clock the last look left the topic.
        self._read_until: datetime | None = None  # The board's time at that look.

    async def listen(self) -> None:
        scope = self._journal.scope
        async with follow(self._context, scope, await self._log.head_position(scope)) as batches:
            async for _ in batches:
                self._bell.set()

    async def run(self) -> NoReturn:
        while True:
            self._bell.clear()
            nap = float("inf")
            if await self._may_log_in() and not await is_paused(self._log, arena_scope(self._journal.arena)):
                try:
                    nap = await self._do_what_is_due()
                except PasswordRefused as refusal:
                    logger.error("login refused", arena=self._journal.arena, reason=str(refusal))
                    await self._log.append(self._journal.scope, LoginRefused(reason=str(refusal)))
                    self._watcher = Watcher(self._board)  # Its last look may not have been recorded.
                    continue
            with suppress(TimeoutError):
                async with asyncio.timeout(min(nap, NAP_SECONDS_MAX)):
                    await self._bell.wait()

    async def _may_log_in(self) -> bool:
        record = await self._log.last_in(self._journal.scope, LOGIN_STREAM)
        if record and isinstance(refusal := record.event(), LoginRefused):
            remedy = f"Put that right, restart, and run `emlin forum retry --arena {self._journal.arena}`."
            health.report(self._login, f"{refusal.reason} {remedy}")
            return False
        health.clear(self._login)
        return True

    async def _do_what_is_due(self) -> float:
        """The seconds until something more is due."""
        series, alarm = await self._series.current(), await self._alarm()
        poll = schedule.topic_interval(series, self._board.settings)
        if self._look_due_in(poll, alarm) <= 0:
            with self._reading.attempt(poll):
                await self._read_topic(series, alarm, poll)
        if self._reading.is_failing:  # Nothing is sent to a board that cannot be read.
            return self._reading.due_in(poll)
        mail = schedule.inbox_interval(series, self._board.settings)
        if self._collecting.due_in(mail or 0) <= 0 and mail and len(self._journal.ledger.outbox) < ANSWERS_WAITING_MAX:
            await self._read_inbox(poll)
        sending_in = await self._send_a_letter(series, poll)
        return min(sending_in, self._look_due_in(poll, alarm))

    async def _send_a_letter(self, series: Series, poll: float) -> float:
        """Posts go before messages, but one that is stuck holds up only its own kind."""
        gap = await self._courier.prepare(series.rules.wait_post)
        waits = [gap] if gap > 0 else []
        post = None if waits else self._courier.next_post
        for letter, duty in ((post, self._posting), (self._courier.next_message, self._answering)):
            if letter and duty.due_in(0) <= 0:
                with duty.attempt(poll):
                    await self._courier.deliver(letter)
                return 0
            if letter:
                waits.append(duty.due_in(0))
        return min(waits, default=float("inf"))

    def _look_due_in(self, poll: float, alarm: Alarm | None) -> float:
        ledger = self._journal.ledger
        waits = [self._reading.due_in(poll)]
        if any(not each.is_held for each in ledger.unseen):
            waits.append(0)
        if alarm and alarm.position != ledger.alarm:
            waits.append((alarm.at + self._lag - datetime.now(UTC)).total_seconds())
        return max(min(waits), self._reading.due_in(min(poll, HASTE_SECONDS)))

    async def _alarm(self) -> Alarm | None:
        record = await self._log.last_in(self._journal.scope, "alarm")
        if record and isinstance(alarm := record.event(), AlarmSet) and alarm.at:
            return Alarm(record.position, alarm.at)
        return None

    async def _read_topic(self, series: Series, alarm: Alarm | None, poll: float) -> None:
        journal, topic = self._journal, self._board.settings.topic
        if journal.ledger.topic != topic:
            (created,) = await self._log.read_after(journal.scope, 0, limit=1)
            _, board_time = await self._board.exact_page(topic, 0)
            await journal.record(begin(journal.ledger, topic, min(created.at, board_time)))
        began = datetime.now(UTC)
        # An edit counts until the tally, so every post is looked at just before it.
        thorough = schedule.is_tally_due(series, began - self._lag + timedelta(seconds=poll))
        look = await self._look(series, thorough, poll)
        self._lag = began - look.until
        if schedule.is_deal_due(series, max(look.until, *(post.at for post in look.posts))):
            await self._read_inbox(poll)
        if events := scan(journal.ledger, look, series.rules.daemon, alarm, schedule.game_began(series)):
            await journal.record(*events)
            logger.info("recorded", arena=journal.arena, events=" ".join(type(each).__name__ for each in events))
        if schedule.awaits_approval(series, journal.ledger):
            health.report(self._approval, "the game's clock waits until a moderator approves the referee's post")
        else:
            health.clear(self._approval)

    async def _look(self, series: Series, thorough: bool, poll: float) -> Look:
        """The time for which the board was down is taken off the game's clock, before any deadline can pass."""
        journal, down_since = self._journal, self._journal.ledger.down_since
        # By the board's clock where it can be, since that stamps the posts, and this machine's may be stepped.
        last_known_up = self._read_until or datetime.now(UTC) - timedelta(seconds=poll)
        try:
            look = await self._watcher.look(journal.ledger, thorough=thorough)
        except BoardTrouble:
            if not down_since:
                await journal.record(BoardLost(since=last_known_up))
            raise
        last_report = await self._log.last_in(journal.scope, "venue")
        quiet = await log_time(self._log) - last_report.at if last_report else timedelta()
        look, jumps = in_game_time(look, journal.ledger, quiet, is_in_play=bool(series.game and series.game.in_play))
        for jump in jumps:
            await self._log.append(journal.scope, jump)
        if look.step or look.lead > journal.ledger.lead:
            side = "forward" if look.step > timedelta() else "back"
            text = f"the clock of {journal.arena}'s board has jumped {side}. The game allows for it; check that clock"
            await raise_alert(self._log, f"board clock {journal.arena}", text)
        self._read_until = look.until + GRACE
        if down_since:
            until = self._read_until + GRACE  # The board's time is rounded down, and web servers cache it.
            outage = VenueInterrupted(since=min(down_since, until), until=until)
            await journal.record(BoardRegained(), outage)
        return look

    async def _read_inbox(self, poll: float) -> None:
        with self._collecting.attempt(poll):
            await inbox.collect(self._board, self._journal)
