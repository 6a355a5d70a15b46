"""The one runner for every service's rules: load, decide, append, and on any trouble start again."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any, NoReturn

import structlog

from emlin.bus.follow import follow
from emlin.contracts.base import Scope
from emlin.contracts.directory import DIRECTORY, ArenaCreated, arena_scope
from emlin.decider import Decider, State
from emlin.eventlog.store import Caused, Progress
from emlin.eventlog.view import View
from emlin.runtime.service import Context, first_of, persist

SKIPPED_MAX = 200  # Events that called for nothing, after which the checkpoint is saved all the same.

logger = structlog.get_logger()


async def react(context: Context, reader: str, scope: Scope, decider: Decider[State]) -> NoReturn:
    """Answer a scope's events exactly once each: the answers and the checkpoint commit together."""

    async def attempt() -> None:
        # In this order: if another replica writes in between, the checkpoint is stale and our first append fails.
        stored = await context.log.checkpoint(reader, scope)
        state = await View(context.log, scope, decider).current()
        skipped = 0
        async with follow(context.jetstream, scope, stored) as batches:
            async for batch in batches:
                answers = []
                for record in batch:
                    if record.is_a(*decider.hears):
                        for event in decider.decide(state, record.event(), record.at):
                            state = decider.evolve(state, event)
                            answers.append(Caused(event, record))
                skipped += len(batch)
                if answers or skipped >= SKIPPED_MAX:
                    await context.log.append_all(scope, answers, Progress(reader, stored, batch[-1]))
                    stored, skipped = batch[-1].position, 0
                    _log(scope, answers)

    await persist(f"{reader} {scope}", attempt)


async def for_each_arena(context: Context, work: Callable[[ArenaCreated], Coroutine[Any, Any, object]]) -> None:
    """Run `work` once for every arena, present and future."""
    running: dict[str, asyncio.Task[object]] = {}

    async def discover() -> None:
        async with follow(context.jetstream, DIRECTORY, 0) as batches:
            async for batch in batches:
                for event in (record.event() for record in batch if record.is_a(ArenaCreated)):
                    if isinstance(event, ArenaCreated) and event.arena not in running:
                        running[event.arena] = asyncio.create_task(first_of(work(event)))

    try:
        await first_of(persist("arenas", discover))
    finally:
        for task in running.values():
            task.cancel()
        await asyncio.gather(*running.values(), return_exceptions=True)


async def react_in_every_arena(context: Context, reader: str, decider: Decider[State]) -> None:
    await for_each_arena(context, lambda created: react(context, reader, arena_scope(created.arena), decider))


def _log(scope: Scope, answers: list[Caused]) -> None:
    """Types only: an event's data may be secret."""
    by_origin: dict[int | None, list[str]] = {}
    for event, cause in answers:
        by_origin.setdefault(cause and cause.origin, []).append(type(event).__name__)
    for origin, types in by_origin.items():
        logger.info("recorded", arena=scope.arena, origin=origin, events=" ".join(types))
