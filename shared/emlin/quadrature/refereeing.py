"""Referees one game between two bots, whatever the game is and wherever they run."""

import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractAsyncContextManager, AsyncExitStack
from typing import Protocol

from emlin.contracts.quadrature.events import CallName, Conduct, Fault, Fixture, Outcome
from emlin.contracts.quadrature.plan import Conditions
from emlin.quadrature.penalties import DISQUALIFYING, PLIES_MAX, outcome_of
from emlin.quadrature.protocol import Reply, excerpt

Call = dict[str, object]
OnPly = Callable[[int, str | None, int | None], object]  # Its number, the move or None, and the time taken.


class RefereedGame(Protocol):
    """A two-player game in play. The players are 1 and 2, and moves are text."""

    @property
    def mover(self) -> int: ...

    @property
    def ending(self) -> tuple[int | None, str] | None:
        """The winner and the cause, once it is over."""

    def view(self) -> dict[str, object]:
        """Return the position as a bot is shown it."""

    def legal(self) -> list[str]:
        """Return the legal moves: none if the mover must skip."""

    def play(self, move: str | None) -> str | None:
        """Make a move, and return it as it is recorded. Raises ValueError, with the reason."""

    def opening_move(self, chance: random.Random) -> str: ...


class BotSession(Protocol):
    """A connection to one bot for one game. A failure of the platform is raised, and never returned as a fault."""

    can_answer: bool

    async def ask(self, call: Call) -> Reply: ...

    async def finish(self) -> tuple[dict[str, object], str]:
        """Stop the bot, and return its use of memory (as fields of `Conduct`) and its log."""


def seed_for(fixture: Fixture, colour: int) -> int:
    return 2 * fixture.seed + colour - 1


def play_opening(game: RefereedGame, fixture: Fixture, conditions: Conditions) -> Iterator[str | None]:
    chance = random.Random(fixture.opening_seed)
    return (game.play(game.opening_move(chance)) for _ in range(conditions.opening_plies))


async def play_game(
    game: RefereedGame,
    bots: Sequence[AbstractAsyncContextManager[BotSession]],
    fixture: Fixture,
    conditions: Conditions,
    on_ply: OnPly = lambda *_: None,
) -> tuple[Outcome, list[str]]:
    """Start both bots, referee their game, and return its outcome and their logs."""
    async with AsyncExitStack() as stack:
        sessions = [await stack.enter_async_context(bot) for bot in bots]
        return await _Referee(game, sessions, fixture, conditions).play(on_ply)


class _Referee:
    def __init__(
        self, game: RefereedGame, sessions: Sequence[BotSession], fixture: Fixture, conditions: Conditions
    ) -> None:
        self._game, self._fixture, self._conditions = game, fixture, conditions
        self._sessions = dict(enumerate(sessions, 1))
        self._faults: list[Fault] = []
        self._times: dict[int, dict[str, int]] = {colour: {"longest_microseconds": 0} for colour in self._sessions}
        self._plies = 0

    async def play(self, on_ply: OnPly) -> tuple[Outcome, list[str]]:
        for move in play_opening(self._game, self._fixture, self._conditions):
            self._plies += 1
            on_ply(self._plies, move, None)
        for colour in self._sessions:
            given = {"player": colour, "time": self._conditions.timeout, "seed": seed_for(self._fixture, colour)}
            reply = await self._ask(colour, "startGame", given | {"repetition": self._conditions.repetition})
            self._times[colour]["start_microseconds"] = reply.microseconds
        while not (self._faults or self._game.ending or self._plies == PLIES_MAX):
            await self._take_turn(on_ply)
        for colour, session in self._sessions.items():
            if session.can_answer and not any(f.colour == colour and f.cause in DISQUALIFYING for f in self._faults):
                reply = await self._ask(colour, "endGame", self._game.view())
                self._times[colour]["end_microseconds"] = reply.microseconds
        memory, logs = zip(*[await session.finish() for session in self._sessions.values()], strict=True)
        conduct = tuple(Conduct(**self._times[colour] | used) for colour, used in enumerate(memory, 1))
        outcome = outcome_of(self._game.ending, self._plies, self._faults)
        return outcome.model_copy(update={"conduct": conduct}), list(logs)

    async def _take_turn(self, on_ply: OnPly) -> None:
        colour, legal = self._game.mover, self._game.legal()
        if legal:
            reply = await self._ask(colour, "doTurn", self._game.view() | {"legal": legal})
        else:
            reply = await self._ask(colour, "skipTurn", self._game.view())
        if reply.cause:
            return
        if legal and reply.move is None:
            malformed = reply._replace(cause="malformed", detail='there is no "move", as text')
            self._record_fault(colour, "doTurn", malformed)
            return
        try:
            move = self._game.play(reply.move if legal else None)
        except ValueError as error:
            self._record_fault(colour, "doTurn", reply._replace(cause="illegal", detail=excerpt(str(error))))
        else:
            self._plies += 1
            on_ply(self._plies, move, reply.microseconds)

    async def _ask(self, colour: int, name: CallName, given: Call) -> Reply:
        reply, times = await self._sessions[colour].ask({"call": name, **given}), self._times[colour]
        times["longest_microseconds"] = max(times["longest_microseconds"], reply.microseconds)
        has_forfeited = any(fault.colour == colour for fault in self._faults)
        if reply.cause and (reply.cause in DISQUALIFYING or not has_forfeited):
            self._record_fault(colour, name, reply)
        return reply

    def _record_fault(self, colour: int, name: CallName, reply: Reply) -> None:
        facts = {"cause": reply.cause, "detail": reply.detail, "microseconds": reply.microseconds}
        self._faults.append(Fault.model_validate({"colour": colour, "call": name, **facts}))
