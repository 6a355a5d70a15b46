"""What would come of a puzzle if it were submitted now, by the referee's own rules."""

from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from emlin.contracts.bots import Checked
from emlin.contracts.game import MovePlayed
from emlin.contracts.puzzles import Deal, DealFacts, Puzzle
from emlin.contracts.rules import Rules
from emlin.patterns.facts import deal_fault, soundness_fault
from emlin.patterns.game import Game
from emlin.patterns.scoring import Term, terms_of
from emlin.patterns.table import Ruling
from emlin.sudoku.rating import Rating

_TRIAL_POST = "trial"


class Appraisal(NamedTuple):
    grid: str
    rating: Rating
    facts: DealFacts
    unsound: str | None
    unfit_to_deal: str | None  # By the tests that need no knowledge of earlier games.
    ruling: Ruling | None = None  # None unless a game is in play.
    terms: tuple[Term, ...] = ()
    trumps: Ruling | None = None

    @property
    def is_playable(self) -> bool:
        return self.ruling is not None and self.ruling.outcome == "standing"


def appraise(grid: str, checked: Checked, game: Game | None, rules: Rules, player: str, now: datetime) -> Appraisal:
    assert checked.rating
    assert checked.facts
    deal = Deal(grid=grid, rating=checked.rating, facts=checked.facts)
    unsound, unfit = soundness_fault(deal), deal_fault(deal, rules, {})
    appraisal = Appraisal(grid, deal.rating, deal.facts, unsound and ": ".join(unsound), unfit and ": ".join(unfit))
    if not (game and game.in_play):
        return appraisal
    puzzle = Puzzle(grid=grid, rating=deal.rating, facts=deal.facts)
    at = max(now, game.table.last_entry.at)  # This machine's clock may be behind the log's.
    table = game.table.after(
        MovePlayed(game=game.number, at=at, post=_TRIAL_POST, player=player, name=player, puzzle=puzzle)
    )
    ruling = table.rulings[_TRIAL_POST]
    trumps = game.table.holders.get(deal.rating.er) if ruling.outcome == "standing" else None
    return appraisal._replace(ruling=ruling, terms=tuple(terms_of(replace(game, judged=table), ruling)), trumps=trumps)
