"""Passes an arena's events on to bots, and answers its alarms if it is played on the bus."""

import json
from datetime import datetime
from typing import NoReturn

from nats.aio.client import Client

from emlin.contracts.base import PUBLIC, Event, audiences_of, only_for
from emlin.contracts.patterns.arenas import ArenaCreated, arena_scope
from emlin.contracts.patterns.game import AlarmSet, Announced
from emlin.contracts.patterns.requests import FeedItem
from emlin.contracts.patterns.venue import AnnouncementPosted, VenueRead
from emlin.contracts.pause import ArenaResumed
from emlin.contracts.requests import inbox_prefix
from emlin.eventlog.pause import is_paused
from emlin.eventlog.record import Record
from emlin.eventlog.view import View
from emlin.patterns.referee import REFEREE
from emlin.platform.decider import Decider
from emlin.platform.runner import react
from emlin.platform.service import Context, first_of, run_with_restart
from emlin.platform.watch import Watch, wait_for_flag
from emlin_scorer.requests.heartbeat import Heartbeat


def _confirm(_: None, event: Event, logged_at: datetime) -> list[Event]:
    """Report an announcement as posted. On the bus it is out once it is in the log, where any feed finds it."""
    if isinstance(event, Announced) and event.game and event.change:
        return [AnnouncementPosted(game=event.game, change=event.change, at=logged_at)]
    return []


_CONFIRMER = Decider(
    initial=None, streams=lambda _: [], evolve=lambda *_: None, reacts_to=(Announced,), decide=_confirm
)


def feed_item(arena: str, record: Record) -> FeedItem:
    return FeedItem(cursor=record.cursor, arena=arena, type=record.type, at=record.at, data=json.loads(record.data))


class Arena:
    def __init__(self, created: ArenaCreated, context: Context, edge: Client, heartbeat: Heartbeat) -> None:
        self.name, self.venue, self.scope = created.arena, created.venue, arena_scope(created.arena)
        self.public = View(context.log, self.scope, REFEREE, audiences_of(None))
        self._context, self._edge, self.heartbeat = context, edge, heartbeat
        self.watch = Watch(context, self.scope)

    async def run(self) -> None:
        tasks = [self.watch.run(self._broadcast)]
        if self.venue == "bus":
            tasks += [
                react(self._context, "gateway", self.scope, _CONFIRMER),
                run_with_restart(f"clock {self.name}", self._tick),
            ]
        await first_of(*tasks)

    async def _broadcast(self, record: Record) -> None:
        if subject := self._subject_for(record):
            await self._edge.publish(subject, feed_item(self.name, record).model_dump_json().encode())

    def _subject_for(self, record: Record) -> str | None:
        if record.audience == PUBLIC:
            return f"pub.{self.name}.{record.type}"
        player = record.audience.partition(":")[2]
        return f"{inbox_prefix(player)}.events" if self.venue == "bus" and record.audience == only_for(player) else None

    async def _tick(self) -> NoReturn:
        """Answer each alarm when its time comes, so that the scorer lets the deadline pass."""
        log = self._context.log
        with self.watch.watching(lambda record: record.is_a(AlarmSet, ArenaResumed)) as changed:
            while True:
                changed.clear()
                record = await log.last_in(self.scope, "alarm")
                alarm = record and record.event()
                wait = 60.0
                if record and isinstance(alarm, AlarmSet) and alarm.at:
                    await self.heartbeat.account_for_outage()  # A beat also gives the heartbeat the log's time.
                    if (remaining := (alarm.at - self.heartbeat.now()).total_seconds()) > 0:
                        wait = min(wait, remaining)
                    elif not await is_paused(log, self.scope):
                        # An outage may have begun since the last beat.
                        await self.heartbeat.account_for_outage(self.scope, tolerance=0)
                        try:
                            await self._answer_alarm(record, alarm.at)
                        except _TooSoon:
                            continue
                await wait_for_flag(changed, wait)

    async def _answer_alarm(self, alarm: Record, due: datetime) -> None:
        """Answer an alarm, which can be done only once. Raises _TooSoon if the clock has just been moved back."""
        async with self._context.log.transaction() as log:
            placed = await log.append(self.scope, VenueRead(alarm=alarm.position), given=alarm)
            if placed.is_new and placed.at < due:
                raise _TooSoon


class _TooSoon(Exception):
    """Rolls back the answer to an alarm that is not yet due by the log's clock."""
