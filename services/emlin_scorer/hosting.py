"""What a host does to a running referee."""

import asyncio
import time
from collections.abc import Mapping
from typing import NamedTuple

from emlin.contracts.base import Scope
from emlin.contracts.directory import DIRECTORY
from emlin.contracts.patterns.arenas import ArenaCreated, Venue, arena_scope
from emlin.contracts.patterns.host import Order, OrderAnswered, RulesOrdered
from emlin.contracts.patterns.rules import Rules
from emlin.contracts.patterns.venue import VenueInterrupted
from emlin.contracts.pause import ArenaPaused, ArenaResumed
from emlin.errors import BadInput, Unreachable
from emlin.eventlog.pause import is_paused
from emlin.eventlog.store import EventLog
from emlin.eventlog.view import View
from emlin.patterns.referee import REFEREE
from emlin.patterns.series import Series

ANSWER_SECONDS = 30


class ArenaSummary(NamedTuple):
    arena: str
    venue: Venue
    game: int | None
    phase: str | None
    paused: bool


async def arenas(log: EventLog) -> dict[str, ArenaCreated]:
    events = await log.read_stream(DIRECTORY, "arenas")
    return {event.arena: event for event in events if isinstance(event, ArenaCreated)}


async def require_arena(log: EventLog, arena: str) -> ArenaCreated:
    if arena not in (known := await arenas(log)):
        others = f"these exist: {', '.join(known)}" if known else f"create it with `emlin arena create {arena}`"
        raise BadInput(f"there is no arena {arena!r}; {others}")
    return known[arena]


async def pause(log: EventLog, arena: str, reason: str) -> None:
    await require_arena(log, arena)
    if await is_paused(log, arena_scope(arena)):
        raise BadInput(f"{arena} is paused already")
    await log.append(arena_scope(arena), ArenaPaused(reason=reason))


async def resume(log: EventLog, arena: str, reason: str) -> None:
    created = await require_arena(log, arena)
    if not await is_paused(log, arena_scope(arena)):
        raise BadInput(f"{arena} is not paused")
    await end_pause(log, created, ArenaResumed(reason=reason))


async def create_arena(log: EventLog, arena: str, changes: Mapping[str, object], venue: Venue = "bus") -> bool:
    """False if it exists already. Its rules are the standard ones with these changes. Raises ValidationError."""
    created = ArenaCreated(arena=arena, venue=venue)
    rules = Rules.standard().changed(changes)
    async with log.transaction() as within:
        if not (await within.append(DIRECTORY, created)).is_new:
            return False
        order = await within.append(arena_scope(arena), RulesOrdered(changes=rules.model_dump(mode="json")))
    await _answer_to(log, arena_scope(arena), order.position)
    return True


async def series_of(log: EventLog, arena: str) -> Series:
    await require_arena(log, arena)
    return await View(log, arena_scope(arena), REFEREE).current()


async def arena_summaries(log: EventLog) -> list[ArenaSummary]:
    rows = []
    for name, created in (await arenas(log)).items():
        series = await series_of(log, name)
        number, phase = (series.game.number, str(series.game.phase)) if series.game else (None, None)
        if series.wanted:
            number, phase = series.wanted.game, "starting" if series.held else "awaiting a deal"
        rows.append(ArenaSummary(name, created.venue, number, phase, await is_paused(log, arena_scope(name))))
    return rows


async def give_order(log: EventLog, arena: str, order: Order) -> None:
    """Record the order and wait until the scorer has obeyed it. Raises BadInput with its refusal."""
    await require_arena(log, arena)
    scope = arena_scope(arena)
    if refusal := (await _answer_to(log, scope, (await log.append(scope, order)).position)).refusal:
        raise BadInput(refusal)


async def _answer_to(log: EventLog, scope: Scope, order: int) -> OrderAnswered:
    after, give_up = order, time.monotonic() + ANSWER_SECONDS
    while time.monotonic() < give_up:
        for record in await log.read_after(scope, after):
            after = record.position
            if record.cause == order and isinstance(answer := record.event(), OrderAnswered):
                return answer
        await asyncio.sleep(0.02)
    raise Unreachable("the scorer has not answered. The order is recorded and will be obeyed, so do not repeat it")


async def end_pause(log: EventLog, arena: ArenaCreated, resumed: ArenaResumed) -> None:
    """On the bus, the time that the arena stood still is taken off its clock."""
    scope = arena_scope(arena.arena)
    async with log.transaction() as within:
        imported_at = await within.database.fetchval(
            "DELETE FROM imported_arenas WHERE scope = $1 RETURNING stopped_at", str(scope)
        )
        last = await within.last_in(scope, "pause")
        paused_at = last.at if last and last.is_a(ArenaPaused) else None
        since = min(filter(None, (paused_at, imported_at)), default=None)
        placed = await within.append(scope, resumed)
        if since and arena.venue == "bus":
            await within.append(scope, VenueInterrupted(since=since, until=placed.at))
