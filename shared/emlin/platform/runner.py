"""The runner, by which a service answers events: load, decide, append, and after any error start again."""

import asyncio
import time
from collections.abc import Callable, Coroutine
from functools import reduce
from typing import Any, NamedTuple, NoReturn

import structlog

from emlin.contracts.base import Event, Scope
from emlin.contracts.directory import DIRECTORY, Listed, Listing
from emlin.errors import NewerRelease
from emlin.eventlog.directory import listed_in
from emlin.eventlog.fold import TURN_SECONDS
from emlin.eventlog.record import Record
from emlin.eventlog.store import Caused, CheckpointMoved, Progress
from emlin.eventlog.view import SNAPSHOT_EVERY, View
from emlin.platform import health
from emlin.platform.bus.following import follow
from emlin.platform.decider import Decider, State
from emlin.platform.service import TRANSIENT_ERRORS, Context, Stuck, cause_of, first_of, run_with_restart

SKIPPED_MAX = 200  # Events that called for nothing, after which the checkpoint is saved all the same.

logger = structlog.get_logger()


class _Step(NamedTuple):
    """An event that has been read, and the answers to it."""

    record: Record
    answers: list[Event]


async def react(
    context: Context,
    reader: str,
    scope: Scope,
    decider: Decider[State],
    observe: Callable[[State, Event], None] | None = None,
) -> NoReturn:
    """Answer a scope's events exactly once each: the answers and the checkpoint commit together."""
    task, view = f"{reader} {scope}", View(context.log, scope, decider)

    async def commit(steps: list[_Step], stored: int) -> int:
        """Append the steps' answers, and return the new checkpoint. Raises Stuck at a step that the log refuses."""
        answers = [Caused(event, step.record) for step in steps for event in step.answers]
        try:
            await context.log.append_all(scope, answers, Progress(reader, stored, steps[-1].record))
        except (CheckpointMoved, *TRANSIENT_ERRORS):
            raise
        except Exception as error:
            if not steps[1:]:
                raise _stuck(task, steps[0].record, "has an answer that the log refuses with", error) from None
            for step in steps:
                stored = await commit([step], stored)
        else:
            _log_answers(scope, answers)
        return steps[-1].record.position

    async def attempt() -> None:
        # In this order: if another replica writes in between, the checkpoint is stale and our first append fails.
        stored = await context.log.checkpoint(reader, scope)
        state = await view.current()
        skipped = unsaved = 0
        health.note_progress(reader, scope, stored)
        async with follow(context, scope, stored) as batches:
            async for batch in batches:
                while batch:
                    state, steps, failure = _decide_batch(decider, state, batch)
                    batch, answers = batch[len(steps) :], [event for step in steps for event in step.answers]
                    skipped += len(steps)
                    if steps and (answers or failure or skipped >= SKIPPED_MAX):
                        stored, skipped = await commit(steps, stored), 0
                    else:
                        await asyncio.sleep(0)
                    if failure:
                        raise _stuck(task, batch[0], "raises", failure)
                    health.note_progress(reader, scope, steps[-1].record.position)
                    if observe:
                        for answer in answers:
                            observe(state, answer)
                    unsaved += sum(answer.stream in view.permanent_streams for answer in answers)
                if unsaved >= SNAPSHOT_EVERY:
                    await view.current()  # It saves a snapshot, which keeps the next start short.
                    unsaved = 0

    await run_with_restart(task, attempt)


async def for_each_listed(
    context: Context, listing: Listing[Listed], work: Callable[[Listed], Coroutine[Any, Any, object]]
) -> None:
    """Run `work` once for every event in a listing, present and future."""
    running: dict[Event, asyncio.Task[object]] = {}

    async def start_new() -> None:
        # From the log, since the bus may be half filled, or still hold arenas that a restore has taken away.
        for event in (await listed_in(context.log, listing)).values():
            if event not in running:
                running[event] = asyncio.create_task(first_of(work(event)))

    async def discover() -> None:
        head = await context.log.last_position()
        await start_new()
        async with follow(context, DIRECTORY, head) as batches:
            async for batch in batches:
                if any(record.is_a(listing.kind) for record in batch):
                    await start_new()

    try:
        await first_of(run_with_restart(listing.stream, discover))
    finally:
        for task in running.values():
            task.cancel()
        await asyncio.gather(*running.values(), return_exceptions=True)


async def react_in_each(
    context: Context,
    listing: Listing[Listed],
    reader: str,
    decider: Decider[State],
    observe: Callable[[State, Event], None] | None = None,
) -> None:
    """Run `react` in every scope of a listing, present and future."""
    await for_each_listed(
        context, listing, lambda listed: react(context, reader, listing.scope_of(listed), decider, observe)
    )


def _decide_batch(
    decider: Decider[State], state: State, batch: list[Record]
) -> tuple[State, list[_Step], Exception | None]:
    """Decide on the batch's events for one time slice. Return the new state, the steps and any error."""
    steps: list[_Step] = []
    turn_ends = time.monotonic() + TURN_SECONDS
    for record in batch:
        try:
            decided = decider.decide(state, record.event(), record.at) if record.is_a(*decider.reacts_to) else []
            state = reduce(decider.evolve, decided, state)
        except Exception as error:
            return state, steps, error
        steps.append(_Step(record, decided))
        if time.monotonic() > turn_ends:
            break
    return state, steps, None


def _stuck(task: str, record: Record, how: str, error: Exception) -> Exception:
    """Note that a task cannot get past an event, and return the error that says so."""
    health.note_stuck(task, record.position)
    if isinstance(error, NewerRelease):
        return error
    return Stuck(f"event {record.position} ({record.type}) {how} {cause_of(error)}")


def _log_answers(scope: Scope, answers: list[Caused]) -> None:
    """Log the types of the answers. Their data may be secret."""
    by_origin: dict[int | None, list[str]] = {}
    for event, cause in answers:
        by_origin.setdefault(cause and cause.origin, []).append(type(event).__name__)
    for origin, types in by_origin.items():
        logger.info("recorded", arena=scope.arena, origin=origin, events=" ".join(types))
