"""A puzzle, what its author claims of it, and what is known of it without rating it."""

from typing import Literal

from emlin.contracts.base import Model
from emlin.contracts.sudoku.values import Grid, RatingValue
from emlin.contracts.values import Name


class Facts(Model):
    verdict: Literal["unique", "no-solution", "many-solutions"]
    removable: int | None  # A cell, from 0, whose clue the puzzle does not need.
    canonical: str | None  # The minlex form, if the puzzle is valid.


class DealFacts(Facts):
    clues: int
    symmetry: int
    best_symmetry: int
    singles_only: bool
    canonical_pattern: str


class Claim(Model):
    grid: Grid
    rating: RatingValue


class Puzzle(Claim):
    facts: Facts


class Listed(Claim):
    """A line of a final listing."""

    ordinal: int
    mark: Literal["-", "t", "e", "x", "+"]
    player: Name


class Deal(Claim):
    facts: DealFacts
    dealer: str | None = None  # None when the referee deals from its own stock.
    dealer_name: str | None = None
