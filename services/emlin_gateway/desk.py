"""What the gateway does for each request about an arena, once the door has let it in."""

import asyncio
from collections import defaultdict

import structlog

from emlin.contracts import bots
from emlin.contracts.base import Model, audiences_of
from emlin.contracts.bots import Checked, Feed, Receipt, Refused, Status
from emlin.contracts.jobs import JobRequested, PuzzleRated, RatePuzzle
from emlin.contracts.venue import MessageReceived, PostReceived
from emlin.eventlog.pause import is_paused
from emlin.eventlog.players import players
from emlin.eventlog.store import EventLog
from emlin.patterns.facts import pattern_fault
from emlin.patterns.grammar import DEAL_SUBJECT, write_grid, write_line
from emlin.patterns.status import status_of
from emlin.sudoku.rater import RATER_VERSION
from emlin_gateway.arena import Arena, Arenas, feed_item
from emlin_gateway.groups import check_groups
from emlin_gateway.private_jobs import private_result
from emlin_gateway.pulse import Pulse

FEED_BYTES_MAX = 400_000  # A page goes over this by no more than its first event.


logger = structlog.get_logger()


class ArenaDesk:
    def __init__(self, log: EventLog, arenas: Arenas, pulse: Pulse) -> None:
        self._log, self._arenas, self._pulse = log, arenas, pulse
        self._names: dict[str, str] = {}
        self._turns: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def answer(self, player: str, request: bots.Request) -> Model:
        assert isinstance(request, bots.ArenaRequest)
        if isinstance(request, bots.Act):
            async with self._turns[player]:  # One player's posts are recorded in the order in which they were sent.
                return await self._record(await self._arenas.find(request.arena), player, request)
        arena = await self._arenas.find(request.arena)
        match request:
            case bots.Check():
                return await self._check(arena, player, request)
            case bots.Groups():
                return await check_groups(self._log, arena.watch, player, request)
            case bots.GetFeed():
                return await self._feed(arena, player, request)
        return await self._status(arena, player)

    async def _record(self, arena: Arena, player: str, act: bots.Act) -> Receipt:
        if arena.venue != "bus":
            raise Refused("bad-request", f"arena {arena.name!r} is played on a forum; post there")
        if await is_paused(self._log, arena.name):
            raise Refused("paused", f"the host has paused {arena.name!r}; its clock stands still meanwhile", 2)
        author = {"post": f"{player}:{act.key}", "player": player, "name": await self._name(player)}
        event: PostReceived | MessageReceived
        if isinstance(act, bots.Offer):
            event = MessageReceived(subject=DEAL_SUBJECT, body=write_line(act), **author)
        else:
            event = PostReceived(body=await self._as_text(arena, act), at=None, **author)
        await self._pulse.account_for_outage()
        placed = await self._log.append(arena.scope, event)
        if not placed.is_new and (first := await self._log.at(placed.position)) and first.event() != event:
            raise Refused("key-reused", f"you have used the key {act.key!r} for something else; take a new one")
        logger.info("recorded", arena=arena.name, origin=placed.position, player=player, events=type(event).__name__)
        return Receipt(post=event.post, at=placed.at, cursor=placed.cursor, repeated=not placed.is_new)

    async def _as_text(self, arena: Arena, act: bots.Act) -> str:
        """Structured requests become the posts that a person would write, so that there is one way to be judged."""
        if isinstance(act, bots.Post):
            return act.body
        if isinstance(act, bots.Submit):
            return f"[code]\n{write_grid(act)}\n[/code]"
        rules = (await arena.public.current()).rules
        if isinstance(act, bots.More):
            return "\n".join([rules.control_line("more"), *map(write_line, act.puzzles)])
        return rules.control_line("resign" if isinstance(act, bots.Resign) else "re-sign")

    async def _name(self, player: str) -> str:
        if player not in self._names:
            self._names = await players(self._log)
        if player not in self._names:
            raise Refused("bad-request", f"{player!r} is not a player; the host adds one with `emlin player add`")
        return self._names[player]

    async def _status(self, arena: Arena, player: str) -> Status:
        # The cursor first: following on from it may then repeat what the status shows, but misses nothing.
        cursor = await self._log.head_cursor(arena.scope, audiences_of(player))
        return status_of(
            await arena.public.current(), player, self._pulse.now(), cursor, await is_paused(self._log, arena.name)
        )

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

    async def _check(self, arena: Arena, player: str, check: bots.Check) -> Checked:
        # The job is this player's own: sharing answers would show, by their speed, what a rival has checked.
        job = f"check/{player}/{RATER_VERSION}/{check.grid}"
        request = JobRequested(job=job, lane="private", owner=player, task=RatePuzzle(grid=check.grid))
        if not isinstance(rated := await private_result(self._log, arena.watch, request, check.wait), PuzzleRated):
            return Checked(pending=True)
        game = (await arena.public.current()).game
        return Checked(
            rating=rated.rating,
            order_dependent=rated.order_dependent,
            facts=rated.facts,
            on_pattern=not pattern_fault(check.grid, game.table.deal) if game and game.judged else None,
        )
