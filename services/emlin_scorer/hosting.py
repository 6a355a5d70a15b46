"""What a host does to the Patterns Game's arenas: create, list, pause and resume them, and give orders."""

import asyncio
from collections.abc import Mapping
from typing import NamedTuple

from emlin.contracts.directory import DIRECTORY
from emlin.contracts.patterns.arenas import ARENAS, ArenaCreated, Venue, arena_scope
from emlin.contracts.patterns.host import Order, OrderAnswered, RulesOrdered
from emlin.contracts.patterns.rules import Rules
from emlin.contracts.patterns.venue import VenueInterrupted
from emlin.contracts.pause import ArenaPaused, ArenaResumed
from emlin.errors import BadInput, Unreachable
from emlin.eventlog import orders
from emlin.eventlog.directory import listed_in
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
    return await listed_in(log, ARENAS)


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
    """Go on after a pause or an import. On the bus, the time that the arena stood still is taken off its clock."""
    created, scope = await require_arena(log, arena), arena_scope(arena)
    if not await is_paused(log, scope):
        raise BadInput(f"{arena} is not paused")
    async with log.transaction() as within:
        imported_at = await within.database.fetchval(
            "DELETE FROM imported_arenas WHERE scope = $1 RETURNING stopped_at", str(scope)
        )
        last = await within.last_in(scope, "pause")
        paused_at = last.at if last and last.is_a(ArenaPaused) else None
        since = min(filter(None, (paused_at, imported_at)), default=None)
        placed = await within.append(scope, ArenaResumed(reason=reason))
        if since and created.venue == "bus":
            await within.append(scope, VenueInterrupted(since=since, until=placed.at))


async def create_arena(log: EventLog, arena: str, changes: Mapping[str, object], venue: Venue = "bus") -> bool:
    """Create an arena with these changes to the standard rules. Gives False if it exists. Raises ValidationError."""
    created = ArenaCreated(arena=arena, venue=venue)
    rules = Rules.standard().changed(changes)
    async with log.transaction() as within:
        if not (await within.append(DIRECTORY, created)).is_new:
            return False
        order = await within.append(arena_scope(arena), RulesOrdered(changes=rules.model_dump(mode="json")))
    try:
        await asyncio.wait_for(orders.answer_to(log, arena_scope(arena), order.position, OrderAnswered), ANSWER_SECONDS)
    except TimeoutError:
        raise Unreachable("the scorer has not answered. The arena is recorded, so do not create it again") from None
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
    answer = await orders.give_order(log, scope, order, OrderAnswered, service="scorer", seconds=ANSWER_SECONDS)
    if answer.refusal:
        raise BadInput(answer.refusal)
