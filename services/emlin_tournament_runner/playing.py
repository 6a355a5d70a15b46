"""One game, from seating the bots to their last words. It needs no log."""

from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager, AsyncExitStack
from typing import Protocol

from emlin.contracts.quadrature.events import Conduct, Fixture, Outcome
from emlin.contracts.quadrature.plan import Conditions
from emlin.quadrature.refereeing import OnPly, Referee, Seat, Table


class Sitter(Seat, Protocol):
    async def leave(self) -> tuple[dict[str, object], str]:
        """What was seen of its memory, as fields of Conduct, and its log."""


async def play_game(
    table: Table,
    sitters: Sequence[AbstractAsyncContextManager[Sitter]],
    fixture: Fixture,
    conditions: Conditions,
    on_ply: OnPly,
) -> tuple[Outcome, list[str]]:
    async with AsyncExitStack() as stack:
        seats = [await stack.enter_async_context(sitter) for sitter in sitters]
        outcome = await Referee(table, seats, fixture, conditions).play(on_ply)
        left = [await seat.leave() for seat in seats]
    conduct = (Conduct(**vars(times) | seen) for times, (seen, _) in zip(outcome.conduct, left, strict=True))
    return outcome.model_copy(update={"conduct": tuple(conduct)}), [log for _, log in left]
