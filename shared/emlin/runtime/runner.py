"""The one runner for every service's rules: load, decide, append, and on any trouble start again."""

import asyncio
from collections.abc import Callable, Coroutine
from functools import reduce
from typing import Any, NoReturn, TypeVar

import structlog

from emlin.bus.follow import follow
from emlin.contracts.base import Event, Scope
from emlin.contracts.directory import DIRECTORY, ArenaCreated, arena_scope
from emlin.decider import Decider, State
from emlin.errors import NewerRelease
from emlin.eventlog.record import Record
from emlin.eventlog.store import Caused, Progress
from emlin.eventlog.view import SNAPSHOT_EVERY, View
from emlin.runtime import health
from emlin.runtime.service import Context, Stuck, cause_of, first_of, persist

SKIPPED_MAX = 200  # Events that called for nothing, after which the checkpoint is saved all the same.

Listed = TypeVar("Listed", bound=Event)

logger = structlog.get_logger()


async def react(
    context: Context,
    reader: str,
    scope: Scope,
    decider: Decider[State],
    observe: Callable[[State, Event], None] | None = None,
) -> NoReturn:
    """Answer a scope's events exactly once each: the answers and the checkpoint commit together."""
    task, view = f"{reader} {scope}", View(context.log, scope, decider)

    async def attempt() -> None:
        # In this order: if another replica writes in between, the checkpoint is stale and our first append fails.
        stored = await context.log.checkpoint(reader, scope)
        state = await view.current()
        skipped = unsaved = 0
        health.note_progress(reader, scope, stored)
        async with follow(context.jetstream, scope, stored) as batches:
            async for batch in batches:
                state, answers, handled, failure = _answer(decider, state, batch)
                skipped += len(handled)
                if handled and (answers or failure or skipped >= SKIPPED_MAX):
                    await context.log.append_all(scope, answers, Progress(reader, stored, handled[-1]))
                    stored, skipped = handled[-1].position, 0
                    _log(scope, answers)
                if failure:
                    health.note_stuck(task, batch[len(handled)].position)
                    raise failure
                health.note_progress(reader, scope, batch[-1].position)
                if observe:
                    for answer in answers:
                        observe(state, answer.event)
                unsaved += sum(answer.event.stream in view.lasting for answer in answers)
                if unsaved >= SNAPSHOT_EVERY:
                    await view.current()  # It saves a snapshot, which keeps the next start short.
                    unsaved = 0

    await persist(task, attempt)


async def for_each_listed(
    context: Context, stream: str, kind: type[Listed], work: Callable[[Listed], Coroutine[Any, Any, object]]
) -> None:
    """Run `work` once for every such event in a stream of the directory, present and future."""
    running: dict[Event, asyncio.Task[object]] = {}

    async def attend_all() -> None:
        # From the log, since the bus may be half filled, or still hold arenas that a restore has taken away.
        for event in await context.log.read_stream(DIRECTORY, stream):
            if isinstance(event, kind) and event not in running:
                running[event] = asyncio.create_task(first_of(work(event)))

    async def discover() -> None:
        head = await context.log.last_position()
        await attend_all()
        async with follow(context.jetstream, DIRECTORY, head) as batches:
            async for batch in batches:
                if any(record.is_a(kind) for record in batch):
                    await attend_all()

    try:
        await first_of(persist(stream, discover))
    finally:
        for task in running.values():
            task.cancel()
        await asyncio.gather(*running.values(), return_exceptions=True)


async def for_each_arena(context: Context, work: Callable[[ArenaCreated], Coroutine[Any, Any, object]]) -> None:
    await for_each_listed(context, "arenas", ArenaCreated, work)


async def react_in_every_arena(
    context: Context, reader: str, decider: Decider[State], observe: Callable[[State, Event], None] | None = None
) -> None:
    await for_each_arena(context, lambda created: react(context, reader, arena_scope(created.arena), decider, observe))


def _answer(
    decider: Decider[State], state: State, batch: list[Record]
) -> tuple[State, list[Caused], list[Record], Exception | None]:
    """The state after as much of the batch as can be handled, the answers to that much, and what stopped it."""
    answers: list[Caused] = []
    for index, record in enumerate(batch):
        try:
            decided = decider.decide(state, record.event(), record.at) if record.is_a(*decider.hears) else []
            state = reduce(decider.evolve, decided, state)
        except NewerRelease as error:
            return state, answers, batch[:index], error
        except Exception as error:
            stuck = Stuck(f"event {record.position} ({record.type}) raises {cause_of(error)}")
            return state, answers, batch[:index], stuck
        answers += [Caused(event, record) for event in decided]
    return state, answers, batch, None


def _log(scope: Scope, answers: list[Caused]) -> None:
    """Types only: an event's data may be secret."""
    by_origin: dict[int | None, list[str]] = {}
    for event, cause in answers:
        by_origin.setdefault(cause and cause.origin, []).append(type(event).__name__)
    for origin, types in by_origin.items():
        logger.info("recorded", arena=scope.arena, origin=origin, events=" ".join(types))
