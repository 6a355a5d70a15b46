"""Giving an order to a service through the log, and waiting for the event that answers it."""

import asyncio
from typing import TypeVar

from emlin.contracts.base import Event, Scope
from emlin.errors import Unreachable
from emlin.eventlog.store import EventLog

POLL_SECONDS = 0.02

Answer = TypeVar("Answer", bound=Event)


async def give_order(
    log: EventLog, scope: Scope, order: Event, kind: type[Answer], *, service: str = "", seconds: float | None = None
) -> Answer:
    """Append an order and return its answer. Raises Unreachable, naming the `service`, after `seconds` without one."""
    placed = await log.append(scope, order)
    try:
        async with asyncio.timeout(seconds) as deadline:
            return await answer_to(log, scope, placed.position, kind)
    except TimeoutError:
        if not deadline.expired():
            raise
        advice = "The order is recorded and will be obeyed, so do not repeat it"
        raise Unreachable(f"the {service or 'service'} has not answered. {advice}") from None


async def answer_to(log: EventLog, scope: Scope, position: int, kind: type[Answer]) -> Answer:
    """Wait for the first event of this kind that the event at `position` has caused."""
    after = position
    while True:
        records = await log.read_after(scope, after)
        for record in records:
            after = record.position
            if record.cause == position and isinstance(answer := record.event(), kind):
                return answer
        if not records:
            await asyncio.sleep(POLL_SECONDS)
