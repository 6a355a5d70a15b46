"""Defines the replay of a game, and checks one against the rules."""

from collections.abc import Iterable, Sequence
from typing import Annotated, Literal

from pydantic import Field

from emlin.contracts.base import Event, Model
from emlin.contracts.quadrature.events import (
    ABANDONED,
    Fixture,
    Outcome,
    QuadratureGameEnded,
    QuadratureGameEvent,
    QuadraturePlyMade,
)
from emlin.contracts.quadrature.plan import Conditions
from emlin.contracts.values import Slug
from emlin.platform.auditing import AuditFailure
from emlin.quadrature.penalties import PLIES_MAX, outcome_of
from emlin.quadrature.refereed_game import QuadratureGame
from emlin.quadrature.refereeing import play_opening
from emlin.quadrature.rules import CREDIT, Game, Move

REPLAY_BYTES_MAX = 5_000_000
REMOTE_MARGIN_SECONDS = 0.25  # No answer that was taken can be later than this.


class Ply(Model):
    move: str | None  # None is a skip.
    microseconds: int | None = None  # None for an opening move that the referee played.


class Replay(Model):
    format: Literal["emlin-quadrature-1"] = "emlin-quadrature-1"
    credit: str = CREDIT
    release: str
    tournament: Slug
    fixture: Fixture
    conditions: Conditions
    plies: Annotated[tuple[Ply, ...], Field(max_length=PLIES_MAX)]
    outcome: Outcome | None  # None while it is being played.

    def positions(self) -> list[Game]:
        """Return the opening, and the position after each ply."""
        games = [Game(repetition=self.conditions.repetition)]
        for ply in self.plies:
            games.append(games[-1].after(None if ply.move is None else Move.parse(ply.move)))
        return games


def counted_attempt(stream: Iterable[Event]) -> tuple[tuple[Ply, ...], Outcome | None]:
    """Return the plies and the outcome of the attempt that ended, or else of the latest."""
    events = [event for event in stream if isinstance(event, QuadratureGameEvent)]
    ended = next((event for event in events if isinstance(event, QuadratureGameEnded)), None)
    attempt = ended.attempt if ended else max((event.attempt for event in events), default=0)
    plies = (event for event in events if isinstance(event, QuadraturePlyMade) and event.attempt == attempt)
    return tuple(Ply(move=ply.move, microseconds=ply.microseconds) for ply in plies), ended.outcome if ended else None


def check_game(fixture: Fixture, conditions: Conditions, plies: Sequence[Ply], outcome: Outcome | None) -> None:
    """Raise AuditFailure unless every ply is legal and in time, and the outcome follows."""
    game = QuadratureGame(conditions)
    opening = list(play_opening(QuadratureGame(conditions), fixture, conditions))
    for number, ply in enumerate(plies, 1):
        if number <= len(opening) and ply.move != opening[number - 1]:
            raise AuditFailure(f"ply {number} should be the opening's {opening[number - 1]}")
        if (ply.microseconds or 0) > 1e6 * (conditions.timeout + REMOTE_MARGIN_SECONDS):
            raise AuditFailure(f"ply {number} came after the time limit")
        try:
            game.play(ply.move)
        except ValueError as error:
            raise AuditFailure(f"ply {number}: {error}") from None
    if outcome and (plies or outcome != ABANDONED):
        _check_outcome(game, len(plies), outcome)


def _check_outcome(game: QuadratureGame, plies: int, outcome: Outcome) -> None:
    if not (game.ending or plies == PLIES_MAX or any(fault.call != "endGame" for fault in outcome.faults)):
        raise AuditFailure(f"the game is not over after {plies} plies")
    for fault in outcome.faults:
        turn = None if game.ending else (game.mover, "doTurn" if game.legal() else "skipTurn")
        if fault.call in ("doTurn", "skipTurn") and (fault.colour, fault.call) != turn:
            raise AuditFailure(f"player {fault.colour} had no {fault.call} to answer after {plies} plies")
    due = outcome_of(game.ending, plies, outcome.faults)
    for field in ("winner", "cause", "plies"):
        recorded, derived = getattr(outcome, field), getattr(due, field)
        if recorded != derived:
            raise AuditFailure(f"the game's {field} is {recorded}, but it should be {derived}")
