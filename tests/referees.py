"""Running services in the test's own process, and a venue whose time the test sets."""

import asyncio
import inspect
import time
from contextlib import asynccontextmanager, suppress
from datetime import datetime, timedelta

from emlin.contracts.patterns.arenas import arena_scope
from emlin.contracts.patterns.host import PlayOrdered, RulesOrdered
from emlin.contracts.patterns.venue import AnnouncementPosted, MessageReceived, PostEdited, PostReceived, VenueRead
from emlin.eventlog.view import View
from emlin.patterns.clock import next_deadline
from emlin.patterns.grammar import parse_post, write_line
from emlin.patterns.referee import REFEREE
from emlin.platform.process import serve
from emlin.platform.service import first_of, service_names
from emlin_scorer import hosting

# A game that opens at once, and that becomes final at once when its players close it.
AT_ONCE = {"wait_open": 0, "wait_round": 0, "wait_start": "1h", "wait_final": "1h", "wait_tie": 0, "stock": 0}


async def until_phase(client, phase):
    async def status():
        return found if (found := await client.status()).phase == phase else await asyncio.sleep(0.05)

    return await eventually(status)


async def eventually(look, seconds=60):
    """What `look` gives, as soon as that is true."""
    give_up = time.monotonic() + seconds
    while True:
        found = look()
        if found := await found if inspect.isawaitable(found) else found:
            return found
        assert time.monotonic() < give_up, "it never came true"
        await asyncio.sleep(0.01)


@asynccontextmanager
async def running(*works):
    task = asyncio.create_task(first_of(*works))
    try:
        yield task
    finally:
        task.cancel()
        with suppress(asyncio.CancelledError):
            await task


def services(settings, *names):
    return running(*(serve(name, settings) for name in names or service_names()))


async def logged(log, scope, kind):
    return [record.event() for record in await log.read_after(scope, 0, limit=10**6) if record.is_a(kind)]


class ScriptedForum:
    """Reports what a forum would, but at whatever time it is told."""

    def __init__(self, log, arena):
        self.log, self.arena, self.scope = log, arena, arena_scope(arena)
        self._view = View(log, self.scope, REFEREE)

    async def play(self, thread, number):
        """The game, once it is final. The first post is offered as the deal, and the game opens at its time."""
        first, *posts = thread
        await hosting.create_arena(self.log, self.arena, {"wait_round": 0}, venue="forum")
        series = await self._view.current()
        offer = write_line(parse_post(first["body"], series.rules).claim)
        await self._report(MessageReceived(subject="pattern", body=offer, **self._author(first)))
        await hosting.give_order(self.log, self.arena, PlayOrdered(number=number))
        await eventually(lambda: self._series_has("held"))
        await self._report(VenueRead(until=datetime.fromisoformat(first["at"]) - series.rules.wait_open))
        for post in posts:
            await self._advance(at := datetime.fromisoformat(post["at"]))
            await self._report(PostReceived(body=post["body"], at=at, **self._author(post)))
            if post.get("edited"):
                await self._report(PostEdited(post=str(post["id"]), body=post["body"], marked=True))
        while (game := (await self._view.current()).current).phase != "final":
            await self._advance(at + timedelta(hours=39, minutes=59))
            await asyncio.sleep(0.05)
        return game

    def _author(self, post):
        return {"post": str(post["id"]), "player": post["author"], "name": post["author"]}

    async def _series_has(self, field):
        return getattr(await self._view.current(), field)

    async def _advance(self, until):
        """Pass each deadline in turn, showing each post on time. Ratings come whenever they come."""
        while True:
            series = await self._view.current()
            game, deadline = series.current, next_deadline(series)
            if game.in_play and not game.shown:
                await self._report(AnnouncementPosted(game=game.number, change=game.change, at=game.since))
            elif deadline and deadline.at <= until and deadline.step != "next-deal":
                await self._report(VenueRead(until=deadline.at))
            else:
                return

    async def _report(self, event):
        """Returns once the scorer has dealt with it, which it shows by answering a later order."""
        position = (await self.log.append(self.scope, event)).position

        async def is_read():
            return any(record.cause == position for record in await self.log.read_after(self.scope, position))

        await eventually(is_read)
        await hosting.give_order(self.log, self.arena, RulesOrdered(changes={}))
