"""Adapts Quadrature to the referee's `RefereedGame`. Another two-player game needs only another class like this."""

import random
from functools import cache, lru_cache

from emlin.contracts.quadrature.plan import Conditions
from emlin.quadrature.positions import read_position
from emlin.quadrature.rules import Game, Move

_text = cache(Move.__str__)
_move = lru_cache(1024)(Move.parse)


class QuadratureGame:
    def __init__(self, conditions: Conditions, position: str | None = None) -> None:
        repetition = conditions.repetition
        self._game = read_position(position, repetition) if position else Game(repetition=repetition)

    @property
    def mover(self) -> int:
        return self._game.mover

    @property
    def ending(self) -> tuple[int | None, str] | None:
        return self._game.ending

    def view(self) -> dict[str, object]:
        return {"board": self._game.board, "marker": self._game.marker}

    def legal(self) -> list[str]:
        return list(map(_text, self._game.legal_moves))

    def play(self, move: str | None) -> str | None:
        parsed = None if move is None else _move(move)
        self._game.play(parsed)
        return parsed and _text(parsed)

    def opening_move(self, chance: random.Random) -> str:
        # Only steps ahead: the bots are not shown these states, so none may be able to come again.
        ahead = sorted(move for move in self._game.legal_moves if move.start.y != move.end.y)
        return str(ahead[int(chance.random() * len(ahead))])  # Of all its methods, only random() is stable.
