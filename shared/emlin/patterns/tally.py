"""A game's result as data."""

from emlin.contracts.base import Model
from emlin.contracts.patterns.game import Outcome
from emlin.contracts.sudoku.values import Grid, RatingValue
from emlin.contracts.values import Time
from emlin.patterns.game import Game
from emlin.patterns.scoring import points_of, scores_of, winners_of


class TalliedPuzzle(Model):
    ordinal: int
    player: str
    grid: Grid
    rating: RatingValue


class TalliedEntry(TalliedPuzzle):
    outcome: Outcome
    points: int
    detail: str
    edited: bool
    at: Time


class Tally(Model):
    number: int
    scores: dict[str, int]
    winners: tuple[str, ...]
    entries: list[TalliedEntry]
    more: list[TalliedPuzzle]


def tally_of(game: Game) -> Tally:
    scores = scores_of(game)
    entries = [
        TalliedEntry(
            ordinal=ruling.ordinal,
            player=ruling.player or game.rules.daemon,
            grid=ruling.puzzle.grid,
            rating=ruling.puzzle.rating,
            outcome=ruling.outcome,
            points=points_of(game, ruling),
            detail=ruling.detail,
            edited=ruling.post in game.edited,
            at=ruling.at,
        )
        for ruling in game.table.rulings.values()
        if ruling.ordinal
    ]
    more = [
        TalliedPuzzle(ordinal=extra.ordinal, player=extra.player, grid=extra.puzzle.grid, rating=extra.puzzle.rating)
        for extra in game.extras.good
    ]
    by_player = {score.player: score.score for score in scores}
    return Tally(number=game.number, scores=by_player, winners=winners_of(game, scores), entries=entries, more=more)
