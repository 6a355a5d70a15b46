"""Judging the present game again, under changed rules or with fresh ratings."""

from functools import reduce

from emlin.contracts.patterns.game import GameEvent, GameRejudged, RejudgeProposed
from emlin.contracts.patterns.puzzles import Puzzle
from emlin.contracts.patterns.rules import Rules
from emlin.contracts.sudoku.jobs import RatePuzzle
from emlin.patterns.game import Game, evolve_game
from emlin.patterns.table import key_of
from emlin.patterns.verification import rating_tasks


def claims_to_rate(game: Game, rules: Rules, *, again: bool) -> list[RatePuzzle]:
    """List the claims that other rules may need rated; with `again`, all that could ever need it."""
    posted = [move.puzzle for move in game.moves] + [item for batch in game.batches for item in batch.items]
    puzzles = [each for each in posted if isinstance(each, Puzzle) and (again or key_of(each) not in game.ratings)]
    return rating_tasks(game.table.deal, puzzles, rules)


def rejudge_events(proposal: RejudgeProposed) -> list[GameEvent]:
    return [GameRejudged(game=proposal.game, rules=proposal.rules, reason=proposal.reason), *proposal.ratings]


def rejudged(game: Game, proposal: RejudgeProposed) -> Game:
    return reduce(evolve_game, rejudge_events(proposal), game)
