"""The built-in players, and the class that they are built on."""

import os
import random
from typing import TYPE_CHECKING

from emlin.quadrature.rules import WIN, Board, Game, Move

if TYPE_CHECKING:
    from logging import Logger


class Bot:
    """Answers the four calls and remembers the game's states, so that a subclass has only to `choose`."""

    def choose(self, game: Game) -> Move:
        """Return one of `game.legal_moves`."""
        raise NotImplementedError

    def startGame(self, player: int, time: float, logger: "Logger") -> None:
        self.player, self.time, self.logger = player, time, logger
        self.game = Game(repetition="draw" if os.environ.get("QUADRATURE_REPETITION") == "draw" else "forbid")

    def doTurn(self, board: Board, marker: list[int]) -> Move:
        self.game.observe(board, marker, self.player)
        move = self.choose(self.game)
        if move in self.game.legal_moves:  # Otherwise the referee will say what is wrong with it.
            self.game.play(move)
        return move

    def skipTurn(self, board: Board, marker: list[int]) -> None:
        self.game.observe(board, marker, self.player)

    def endGame(self, board: Board, marker: list[int]) -> None:
        pass


class RandomPlayer(Bot):
    def choose(self, game: Game) -> Move:
        move = random.choice(game.legal_moves)
        self.logger.debug("playing %s", move)
        return move


class SearchPlayer(Bot):
    """Looks a fixed number of plies ahead, so that a seed decides its games."""

    def choose(self, game: Game) -> Move:
        depth = 4 if self.time >= 1 else 3 if self.time >= 0.05 else 2
        moves = random.sample(game.legal_moves, len(game.legal_moves))
        best, best_value = moves[0], -WIN
        for move in moves:
            if (value := -game.after(move).value(depth - 1, -best_value)) > best_value:
                best, best_value = move, value
        self.logger.debug("playing %s, worth %d", best, best_value)
        return best
