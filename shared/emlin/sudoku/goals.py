"""What a search is for."""

import json
from collections.abc import Mapping
from typing import Literal, NamedTuple

from emlin.sudoku.rater import Mode
from emlin.sudoku.rating import Rating

OUT_OF_REACH = 130  # An aim that draws the search ever upward.

Keep = Literal["best", "all", "highest"]


class Find(NamedTuple):
    puzzle: str
    rating: Rating

    def __str__(self) -> str:
        return f"{self.puzzle} ED={self.rating}"

    def as_json(self) -> str:
        values = {name: tenths / 10 for name, tenths in self.rating._asdict().items()}
        return json.dumps({"puzzle": self.puzzle, "rating": str(self.rating), **values})


class Goal(NamedTuple):
    aims: frozenset[int] = frozenset({OUT_OF_REACH})
    """The ERs to steer toward, in tenths."""
    only_aims: bool = False
    """Whether to pass over puzzles of other ERs."""
    mode: Mode = "any"
    keep: Keep = "best"
    """Report each puzzle that is the best so far of its ER, all puzzles, or each that is the highest so far."""
    beat: tuple[Rating, ...] = ()
    """Ratings that are taken. A puzzle with the ER of one must be above it."""
    polish: bool = False
    """Whether to go on raising the EP and ED of an ER that is found."""

    def level(self, rating: Rating) -> int:
        """Give the value that has to reach an aim: the ER, or for a diamond the ED, which is its hard part."""
        return {"any": rating.er, "pearl": rating.ep, "diamond": rating.ed}[self.mode]

    def accepts(self, rating: Rating) -> bool:
        return (
            self.level(rating) == rating.er
            and (rating.er in self.aims or not self.only_aims)
            and not any(taken.er == rating.er and taken >= rating for taken in self.beat)
        )

    def is_news(self, rating: Rating, hand: Mapping[int, Find]) -> bool:
        rival = hand.get(max(hand, default=0) if self.keep == "highest" else rating.er)
        return (self.keep == "all" or not rival or rating > rival.rating) and self.accepts(rating)

    def wanted_of(self, hand: Mapping[int, Find]) -> list[Find]:
        """The finds that the goal accepts, lowest first."""
        return [find for _, find in sorted(hand.items()) if self.accepts(find.rating)]

    def missing(self, hand: Mapping[int, Find]) -> frozenset[int]:
        return self.aims - {find.rating.er for find in self.wanted_of(hand)}

    def pursued(self, hand: Mapping[int, Find]) -> frozenset[int]:
        """The aims that are still worth work. The search is over when there are none."""
        if self.keep == "all":
            return self.aims
        if self.polish:
            ratings = (*self.beat, *(find.rating for find in hand.values()))
            return self.aims - {rating.er for rating in ratings if rating.ed == rating.er}
        return self.missing(hand)
