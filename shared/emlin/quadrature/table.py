"""Quadrature as the referee sees a game. Another two-player game needs only another class like this."""

import random
from functools import cache, lru_cache

from emlin.contracts.quadrature.plan import Conditions
from emlin.quadrature.rules import Game, Move

_text = cache(Move.__str__)
_move = lru_cache(1024)(Move.parse)


class QuadratureTable:
    def __init__(self, conditions: Conditions) -> None:
        self.game = Game(repetition=conditions.repetition)

    @property
    def mover(self) -> int:
        return self.game.mover

    @property
    def ending(self) -> tuple[int | None, str] | None:
        return self.game.ending

    def view(self) -> dict[str, object]:
        return {"board": self.game.board, "marker": self.game.marker}

    def legal(self) -> list[str]:
        return list(map(_text, self.game.legal_moves))

    def play(self, move: str | None) -> str | None:
        parsed = None if move is None else _move(move)
        self.game.play(parsed)
        return parsed and _text(parsed)

    def opening_move(self, chance: random.Random) -> str:
        # Only steps ahead: the bots are not shown these states, so none may be able to come again.
        ahead = sorted(move for move in self.game.legal_moves if move.start.y != move.end.y)
        return str(ahead[int(chance.random() * len(ahead))])  # Of all its methods, only random() is stable.
