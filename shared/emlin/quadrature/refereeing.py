"""One game between two bots, whatever the game is and wherever they run."""

import random
from collections.abc import Callable, Iterator, Sequence
from typing import Protocol

from emlin.contracts.quadrature.events import CallName, Conduct, Fault, Fixture, Outcome
from emlin.contracts.quadrature.plan import Conditions
from emlin.quadrature.penalties import DISQUALIFYING, PLIES_MAX, outcome_of
from emlin.quadrature.protocol import Reply, excerpt

Call = dict[str, object]
OnPly = Callable[[int, str | None, int | None], object]  # Its number, the move or None, and the time taken.


class Table(Protocol):
    """A two-player game in play. The players are 1 and 2, and moves are text."""

    @property
    def mover(self) -> int: ...

    @property
    def ending(self) -> tuple[int | None, str] | None:
        """The winner and the cause, once it is over."""

    def view(self) -> dict[str, object]:
        """What a bot is shown."""

    def legal(self) -> list[str]:
        """Empty if the mover must skip."""

    def play(self, move: str | None) -> str | None:
        """Gives the move as it is recorded. Raises ValueError, with the reason."""

    def opening_move(self, chance: random.Random) -> str: ...


class Seat(Protocol):
    """A bot, for one game. A fault of the platform is raised, and never returned as the bot's."""

    async def ask(self, call: Call) -> Reply: ...

    @property
    def can_answer(self) -> bool: ...


def seed_for(fixture: Fixture, colour: int) -> int:
    return 2 * fixture.seed + colour - 1


def play_opening(table: Table, fixture: Fixture, conditions: Conditions) -> Iterator[str | None]:
    chance = random.Random(fixture.opening_seed)
    return (table.play(table.opening_move(chance)) for _ in range(conditions.opening_plies))


class Referee:
    def __init__(self, table: Table, seats: Sequence[Seat], fixture: Fixture, conditions: Conditions) -> None:
        self._table, self._fixture, self._conditions = table, fixture, conditions
        self._seats = dict(enumerate(seats, 1))
        self._faults: list[Fault] = []
        self._times: dict[int, dict[str, int]] = {colour: {"longest_microseconds": 0} for colour in self._seats}
        self._plies = 0

    async def play(self, on_ply: OnPly) -> Outcome:
        for move in play_opening(self._table, self._fixture, self._conditions):
            self._plies += 1
            on_ply(self._plies, move, None)
        for colour in self._seats:
            given = {"player": colour, "time": self._conditions.timeout, "seed": seed_for(self._fixture, colour)}
            reply = await self._ask(colour, "startGame", given | {"repetition": self._conditions.repetition})
            self._times[colour]["start_microseconds"] = reply.microseconds
        while not (self._faults or self._table.ending or self._plies == PLIES_MAX):
            await self._take_turn(on_ply)
        for colour, seat in self._seats.items():
            if seat.can_answer and not any(f.colour == colour and f.cause in DISQUALIFYING for f in self._faults):
                reply = await self._ask(colour, "endGame", self._table.view())
                self._times[colour]["end_microseconds"] = reply.microseconds
        conduct = tuple(map(Conduct.model_validate, self._times.values()))
        return outcome_of(self._table.ending, self._plies, self._faults).model_copy(update={"conduct": conduct})

    async def _take_turn(self, on_ply: OnPly) -> None:
        colour, legal = self._table.mover, self._table.legal()
        if legal:
            reply = await self._ask(colour, "doTurn", self._table.view() | {"legal": legal})
        else:
            reply = await self._ask(colour, "skipTurn", self._table.view())
        if reply.cause:
            return
        if legal and reply.move is None:
            self._blame(colour, "doTurn", reply._replace(cause="malformed", detail='there is no "move", as text'))
            return
        try:
            move = self._table.play(reply.move if legal else None)
        except ValueError as error:
            self._blame(colour, "doTurn", reply._replace(cause="illegal", detail=excerpt(str(error))))
        else:
            self._plies += 1
            on_ply(self._plies, move, reply.microseconds)

    async def _ask(self, colour: int, name: CallName, given: Call) -> Reply:
        reply, times = await self._seats[colour].ask({"call": name, **given}), self._times[colour]
        times["longest_microseconds"] = max(times["longest_microseconds"], reply.microseconds)
        has_forfeited = any(fault.colour == colour for fault in self._faults)
        if reply.cause and (reply.cause in DISQUALIFYING or not has_forfeited):
            self._blame(colour, name, reply)
        return reply

    def _blame(self, colour: int, name: CallName, reply: Reply) -> None:
        facts = {"cause": reply.cause, "detail": reply.detail, "microseconds": reply.microseconds}
        self._faults.append(Fault.model_validate({"colour": colour, "call": name, **facts}))
