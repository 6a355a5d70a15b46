"""Answers the Patterns Game's requests, and runs the heartbeat and each arena's background work."""

import asyncio
from collections import defaultdict
from datetime import timedelta
from functools import cache, partial

import structlog
from nats.aio.client import Client

from emlin.contracts.base import Event, Model, Scope, audiences_of
from emlin.contracts.patterns import requests as bots
from emlin.contracts.patterns.arenas import ARENAS, ArenaCreated
from emlin.contracts.patterns.preview import PostHeldBack
from emlin.contracts.patterns.requests import Feed, Receipt, Status, held_back, unknown_arena
from emlin.contracts.patterns.venue import MessageReceived, PostReceived
from emlin.contracts.requests import Refused, Request
from emlin.eventlog.directory import listed_in
from emlin.eventlog.pause import is_paused
from emlin.eventlog.players import players
from emlin.eventlog.record import Record
from emlin.patterns.grammar import DEAL_SUBJECT, write_line
from emlin.patterns.preview import submission_body
from emlin.patterns.status import status_of
from emlin.platform.runner import for_each_listed
from emlin.platform.service import Context, first_of, run_with_restart
from emlin_scorer.requests.arena import Arena, feed_item
from emlin_scorer.requests.heartbeat import Heartbeat
from emlin_scorer.requests.submissions import Submissions

FEED_BYTES_MAX = 400_000  # A page goes over this by no more than its first event.

logger = structlog.get_logger()


class ArenaHandler:
    def __init__(self, context: Context, edge: Client) -> None:
        self._context, self._log = context, context.log
        self._heartbeat = Heartbeat(context.log, edge)
        self._arena = cache(partial(Arena, context=context, edge=edge, heartbeat=self._heartbeat))
        self._submissions_in = cache(partial(Submissions, context.log))
        self._created: dict[str, ArenaCreated] = {}
        self._names: dict[str, str] = {}
        self._turns: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def run(self) -> None:
        await first_of(
            run_with_restart("heartbeat", self._heartbeat.keep_beating),
            run_with_restart("outages", self._heartbeat.keep_recording_outages),
            for_each_listed(self._context, ARENAS, lambda created: self._arena(created).run()),
        )

    async def longest_waits(self) -> dict[tuple[Scope, str], timedelta]:
        """Say, for each arena on the bus, how long one post can bear on the ruling of the next."""
        waits = {}
        for arena in map(self._arena, (await listed_in(self._log, ARENAS)).values()):
            if arena.venue == "bus":
                rules = (await arena.public.current()).rules
                waits[arena.scope, "venue"] = max(rules.wait_submit, rules.wait_tie)
        return waits

    async def answer(self, player: str, request: Request) -> Model:
        assert isinstance(request, bots.ArenaRequest)
        if isinstance(request, bots.RecordedRequest):
            async with self._turns[player]:  # One player's posts are recorded in the order in which they were sent.
                return await self._record(await self._find_arena(request.arena), player, request)
        arena = await self._find_arena(request.arena)
        match request:
            case bots.Check():
                return await self._submissions_in(arena).check(player, request)
            case bots.GetFeed():
                return await self._feed(arena, player, request)
        return await self._status(arena, player)

    async def _find_arena(self, name: str) -> Arena:
        """Find an arena, in the log if need be: a new one may be asked for before the bus has told of it."""
        if name not in self._created:
            self._created = await listed_in(self._log, ARENAS)
        if name not in self._created:
            raise unknown_arena(name, self._created)
        return self._arena(self._created[name])

    async def _record(self, arena: Arena, player: str, request: bots.RecordedRequest) -> Receipt:
        if arena.venue != "bus":
            raise Refused("bad-request", f"arena {arena.name!r} is played on a forum; post there")
        author = {"post": f"{player}:{request.key}", "player": player, "name": await self._name(player)}
        event: PostReceived | MessageReceived
        if isinstance(request, bots.Offer):
            event = MessageReceived(subject=DEAL_SUBJECT, body=write_line(request), **author)
        else:
            event = PostReceived(body=await self._as_text(arena, request), at=None, **author)
        is_conditional = isinstance(request, bots.PublicRequest) and request.if_accepted
        # A repeat is answered from the log, since the game or the rater may no longer allow what they did at first.
        if is_conditional and (first := await self._taken_by(arena, event)):
            return _repeated(first, event, request.key)
        if await is_paused(self._log, arena.scope):
            raise Refused("paused", f"the host has paused {arena.name!r}; its clock stands still meanwhile", 2)
        await self._heartbeat.account_for_outage(arena.scope)
        if is_conditional and isinstance(event, PostReceived):
            placed = await self._submissions_in(arena).append_if_accepted(event)
        else:
            placed = await self._log.append(arena.scope, event)
        if not placed.is_new and (first := await self._taken_by(arena, event)):
            return _repeated(first, event, request.key)
        logger.info("recorded", arena=arena.name, origin=placed.position, player=player, events=type(event).__name__)
        return Receipt(post=event.post, at=placed.at, cursor=placed.cursor, repeated=False)

    async def _taken_by(self, arena: Arena, event: Event) -> Record | None:
        """Find the record that has taken this event's key, if any has."""
        query = "SELECT * FROM events WHERE scope = $1 AND key = $2"
        row = await self._log.database.fetchrow(query, str(arena.scope), event.key)
        return Record(*row) if row else None

    async def _as_text(self, arena: Arena, request: bots.RecordedRequest) -> str:
        """Write a request as the post that a person would write, so that there is one way to be judged."""
        if isinstance(request, bots.Post):
            return request.body
        if isinstance(request, bots.Submit):
            return submission_body(request)
        rules = (await arena.public.current()).rules
        if isinstance(request, bots.More):
            return "\n".join([rules.control_line("more"), *map(write_line, request.puzzles)])
        return rules.control_line("resign" if isinstance(request, bots.Resign) else "re-sign")

    async def _name(self, player: str) -> str:
        if player not in self._names:
            self._names = await players(self._log)
        if player not in self._names:
            raise Refused("bad-request", f"{player!r} is not a player; the host adds one with `emlin player add`")
        return self._names[player]

    async def _status(self, arena: Arena, player: str) -> Status:
        # The cursor first: following on from it may then repeat what the status shows, but misses nothing.
        cursor = await self._log.head_cursor(arena.scope, audiences_of(player))
        ruled, expected, _ = await self._submissions_in(arena).backlog.forecast()
        paused = await is_paused(self._log, arena.scope)
        return status_of(ruled, player, self._heartbeat.now(), cursor, paused, expected)

    async def _feed(self, arena: Arena, player: str, request: bots.GetFeed) -> Feed:
        position = await self._log.position_of(request.after)
        if position is None:
            raise Refused("stale-cursor", "the log has been restored since that cursor; ask for the status again")
        audiences = audiences_of(player)
        records = await arena.watch.wait_for(
            lambda record: record.audience in audiences,
            lambda: self._log.read_after(arena.scope, position, audiences),
            request.wait,
        )
        items: list[bots.FeedItem] = []
        size = 0
        for record in records:
            size += len(record.data.encode())
            if items and size > FEED_BYTES_MAX:
                break
            items.append(feed_item(arena.name, record))
        return Feed(events=tuple(items), cursor=items[-1].cursor if items else request.after)


def _repeated(first: Record, event: PostReceived | MessageReceived, key: str) -> Receipt:
    """Answer a request as it was answered when its key was first used. Raises Refused."""
    earlier = first.event()
    if earlier == event:
        return Receipt(post=event.post, at=first.at, cursor=first.cursor, repeated=True)
    if isinstance(earlier, PostHeldBack) and isinstance(event, PostReceived) and earlier.stands_for(event):
        raise held_back(earlier.preview)
    raise Refused("key-reused", f"you have used the key {key!r} for something else; take a new one")
