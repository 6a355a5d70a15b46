"""Serving one arena's board: reading the topic and the inbox, sending the outbox, and sleeping in between."""

import asyncio
from contextlib import aclosing
from datetime import UTC, datetime, timedelta
from typing import NoReturn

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
from emlin.platform.service import Context, first_of, logger
from emlin.platform.watch import Watch, wait_for_flag
from emlin_forum_ingest import inbox, schedule
from emlin_forum_ingest.leader import become_leader
from emlin_forum_ingest.outbox_sender import OutboxSender
from emlin_forum_ingest.phpbb.board import Board
from emlin_forum_ingest.phpbb.errors import BoardError, PasswordRefused
from emlin_forum_ingest.retrying_task import RetryingTask
from emlin_forum_ingest.scanning import GRACE, Alarm, Look, begin, in_game_time, scan
from emlin_forum_ingest.settings import ForumSettings
from emlin_forum_ingest.topic_reader import TopicReader
from emlin_forum_ingest.venue_log import VenueLog

SLEEP_SECONDS_MAX = 5  # Resuming an imported arena makes no event to wake us.
READ_GAP_SECONDS_MIN = 0.5  # The least gap between two looks, however pressing.
ANSWERS_WAITING_MAX = 50  # With more unsent, further offers stay in the inbox.


async def serve_board(context: Context, arena: str, settings: ForumSettings) -> None:
    async with become_leader(context.settings.postgres_url, arena) as until_lost, aclosing(Board(settings)) as board:
        venue_log = VenueLog(context.log, arena)
        await venue_log.load()
        venue, watch = Venue(board, venue_log), Watch(context, venue_log.scope)
        try:
            with watch.watching() as woken:
                await first_of(venue.run(woken), watch.run(), until_lost())
        finally:
            for part in venue.parts:  # Another replica may take over.
                health.clear(part)


class Venue:
    def __init__(self, board: Board, venue_log: VenueLog) -> None:
        self._log, self._board, self._venue_log = venue_log.log, board, venue_log
        self._series = View(venue_log.log, venue_log.scope, REFEREE)
        self._reader, self._sender = TopicReader(board), OutboxSender(board, venue_log)
        names = ("topic", "inbox", "posts", "messages", "login", "approval")
        self.parts = [f"forum {venue_log.arena} {name}" for name in names]
        self._reading, self._collecting, self._posting, self._answering = map(RetryingTask, self.parts[:4])
        self._login, self._approval = self.parts[4:]
        self._lag = timedelta()  # How far behind our own clock the last look left the topic.
        self._read_until: datetime | None = None  # The board's time at that look.

    async def run(self, woken: asyncio.Event) -> NoReturn:
        """Do what is due, and then sleep until more is due or `woken` is set."""
        while True:
            woken.clear()
            sleep = float("inf")
            if await self._may_log_in() and not await is_paused(self._log, self._venue_log.scope):
                try:
                    sleep = await self._do_what_is_due()
                except PasswordRefused as refusal:
                    logger.error("login refused", arena=self._venue_log.arena, reason=str(refusal))
                    await self._log.append(self._venue_log.scope, LoginRefused(reason=str(refusal)))
                    self._reader = TopicReader(self._board)  # Its last look may not have been recorded.
                    continue
            await wait_for_flag(woken, min(sleep, SLEEP_SECONDS_MAX))

    async def _may_log_in(self) -> bool:
        record = await self._log.last_in(self._venue_log.scope, LOGIN_STREAM)
        if record and isinstance(refusal := record.event(), LoginRefused):
            remedy = f"Put that right, restart, and run `emlin forum retry --arena {self._venue_log.arena}`."
            health.report(self._login, f"{refusal.reason} {remedy}")
            return False
        health.clear(self._login)
        return True

    async def _do_what_is_due(self) -> float:
        """Read and send whatever is due, and return the seconds until more is."""
        series, alarm = await self._series.current(), await self._alarm()
        poll = schedule.topic_interval(series, self._board.settings)
        if self._look_due_in(poll, alarm) <= 0:
            with self._reading.attempt(poll):
                await self._read_topic(series, alarm, poll)
        if self._reading.is_failing:  # Nothing is sent to a board that cannot be read.
            return self._reading.due_in(poll)
        mail = schedule.inbox_interval(series, self._board.settings)
        if self._collecting.due_in(mail or 0) <= 0 and mail and len(self._venue_log.state.outbox) < ANSWERS_WAITING_MAX:
            await self._read_inbox(poll)
        sending_in = await self._send_one(series, poll)
        return min(sending_in, self._look_due_in(poll, alarm))

    async def _send_one(self, series: Series, poll: float) -> float:
        """Send one post or else one private message. One that is stuck holds up only its own kind."""
        gap = await self._sender.prepare(series.rules.wait_post)
        waits = [gap] if gap > 0 else []
        post = None if waits else self._sender.next_post
        for message, task in ((post, self._posting), (self._sender.next_message, self._answering)):
            if message and task.due_in(0) <= 0:
                with task.attempt(poll):
                    await self._sender.deliver(message)
                return 0
            if message:
                waits.append(task.due_in(0))
        return min(waits, default=float("inf"))

    def _look_due_in(self, poll: float, alarm: Alarm | None) -> float:
        state = self._venue_log.state
        waits = [self._reading.due_in(poll)]
        if any(not each.is_held for each in state.unseen):
            waits.append(0)
        if alarm and alarm.position != state.alarm:
            waits.append((alarm.at + self._lag - datetime.now(UTC)).total_seconds())
        return max(min(waits), self._reading.due_in(min(poll, READ_GAP_SECONDS_MIN)))

    async def _alarm(self) -> Alarm | None:
        record = await self._log.last_in(self._venue_log.scope, "alarm")
        if record and isinstance(alarm := record.event(), AlarmSet) and alarm.at:
            return Alarm(record.position, alarm.at)
        return None

    async def _read_topic(self, series: Series, alarm: Alarm | None, poll: float) -> None:
        venue_log, topic = self._venue_log, self._board.settings.topic
        if venue_log.state.topic != topic:
            (created,) = await self._log.read_after(venue_log.scope, 0, limit=1)
            _, board_time = await self._board.exact_page(topic, 0)
            await venue_log.record(begin(venue_log.state, topic, min(created.at, board_time)))
        began = datetime.now(UTC)
        # An edit counts until the tally, so every post is looked at just before it.
        thorough = schedule.is_tally_due(series, began - self._lag + timedelta(seconds=poll))
        look = await self._look(series, thorough, poll)
        self._lag = began - look.until
        if schedule.is_deal_due(series, max(look.until, *(post.at for post in look.posts))):
            await self._read_inbox(poll)
        if events := scan(venue_log.state, look, series.rules.daemon, alarm, schedule.game_began(series)):
            await venue_log.record(*events)
            logger.info("recorded", arena=venue_log.arena, events=" ".join(type(each).__name__ for each in events))
        if schedule.awaits_approval(series, venue_log.state):
            health.report(self._approval, "the game's clock waits until a moderator approves the referee's post")
        else:
            health.clear(self._approval)

    async def _look(self, series: Series, thorough: bool, poll: float) -> Look:
        """Read the topic. Time for which the board was down comes off the clock before any deadline passes."""
        venue_log, down_since = self._venue_log, self._venue_log.state.down_since
        # By the board's clock where it can be, since that stamps the posts, and this machine's may be stepped.
        last_known_up = self._read_until or datetime.now(UTC) - timedelta(seconds=poll)
        try:
            look = await self._reader.look(venue_log.state, thorough=thorough)
        except BoardError:
            if not down_since:
                await venue_log.record(BoardLost(since=last_known_up))
            raise
        last_report = await self._log.last_in(venue_log.scope, "venue")
        quiet = await log_time(self._log) - last_report.at if last_report else timedelta()
        look, jumps = in_game_time(look, venue_log.state, quiet, is_in_play=bool(series.game and series.game.in_play))
        for jump in jumps:
            await self._log.append(venue_log.scope, jump)
        if look.step or look.lead > venue_log.state.lead:
            side = "forward" if look.step > timedelta() else "back"
            text = f"the clock of {venue_log.arena}'s board has jumped {side}. The game allows for it; check that clock"
            await raise_alert(self._log, f"board clock {venue_log.arena}", text)
        self._read_until = look.until + GRACE
        if down_since:
            until = self._read_until + GRACE  # The board's time is rounded down, and web servers cache it.
            outage = VenueInterrupted(since=min(down_since, until), until=until)
            await venue_log.record(BoardRegained(), outage)
        return look

    async def _read_inbox(self, poll: float) -> None:
        with self._collecting.attempt(poll):
            await inbox.collect(self._board, self._venue_log)
