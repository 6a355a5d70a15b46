"""A starter: a Python class. It takes a win if it sees one, and otherwise as many men as it can."""

import random

from emlin.quadrature import Bot


class Greedy(Bot):
    def choose(self, game):
        move = max(game.legal_moves, key=lambda move: (self.worth(game.after(move)), random.random()))
        self.logger.debug("playing %s", move)
        return move

    def worth(self, game):
        has_won = bool(game.ending) and game.ending.winner == self.player
        return has_won, sum(column.count(self.player) for column in game.board)
