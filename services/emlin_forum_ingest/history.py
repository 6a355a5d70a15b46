"""Earlier games, read from the text of a referee's final posts and lists of patterns."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from pydantic import ValidationError

from emlin.contracts.base import describe
from emlin.contracts.patterns.puzzles import Listed
from emlin.errors import BadInput
from emlin.patterns.bbcode import normalise, without_code_tags

_GRID = r"([0-9.]{81}) *# *"
_LISTED = re.compile(rf"{_GRID}([0-9]{{1,6}}) +(?:E[DPR]=)?([0-9.]+/[0-9.]+/[0-9.]+) +([-tex+]) +(.+)", re.IGNORECASE)
_PATTERN = re.compile(rf"{_GRID}([0-9]{{1,6}}) +[0-9]{{2}} +[1248] +(.+)")
_HEADING = re.compile(r"\W*(?:\w+ )?game ([0-9]{1,6}) (?:final|amendment|results)\W*", re.IGNORECASE)
_PUZZLE_LIKE = re.compile(r"[0-9.]{60}|# *[0-9]+ +[0-9.]+/")
_FORMS = "PUZZLE # ORDINAL ER/EP/ED MARK PLAYER, or PUZZLE # GAME CLUES SYMMETRY DEALER"


class Dealt(NamedTuple):
    grid: str
    dealer: str


@dataclass
class PastGame:
    pattern: Dealt | None = None  # From a list of patterns.
    listing: dict[int, Listed] = field(default_factory=dict)

    @property
    def dealt(self) -> Dealt | None:
        first = self.listing.get(1)
        return self.pattern or (Dealt(first.grid, first.player) if first else None)


def read_history(name: str, text: str, games: dict[int, PastGame], number: int | None = None) -> None:
    """Add a file's lines to `games`. `number` is the game of a listing with no heading. Raises BadInput.

    Prose and tables of scores are passed over, but no line that looks like a puzzle is.
    """
    found = False
    for count, raw in enumerate(normalise(text).split("\n"), 1):
        line = " ".join(without_code_tags(raw).split())
        try:
            if listed := _LISTED.fullmatch(line):
                _add_listed(games, number, *listed.groups())
            elif pattern := _PATTERN.fullmatch(line):
                _add_pattern(games, *pattern.groups())
            elif _PUZZLE_LIKE.search(line):
                raise BadInput(f"a line with a puzzle has 81 cells and the form {_FORMS}")
            elif heading := _HEADING.fullmatch(line):
                number = int(heading[1])
        except (BadInput, ValidationError) as error:
            why = describe(error) if isinstance(error, ValidationError) else error
            raise BadInput(f"{name}, line {count}: {why}") from None
        found = found or bool(listed or pattern)
    if not found:
        raise BadInput(f"{name} has no line of the form {_FORMS}")


def _add_listed(games: dict[int, PastGame], number: int | None, *fields: str) -> None:
    if number is None:
        raise BadInput("which game is this? Put a line such as `::: game 0460 final :::` above it, or give --game")
    grid, ordinal, rating, mark, player = fields
    line = Listed.model_validate(
        {"grid": grid, "ordinal": ordinal, "rating": rating, "mark": mark.lower(), "player": player}
    )
    if games.setdefault(number, PastGame()).listing.setdefault(line.ordinal, line) != line:
        raise BadInput(f"game {number} already has another number {line.ordinal}; is a game's heading missing?")


def _add_pattern(games: dict[int, PastGame], grid: str, number: str, dealer: str) -> None:
    game, dealt = games.setdefault(int(number), PastGame()), Dealt(grid.replace("0", "."), dealer)
    if game.pattern not in (None, dealt):
        raise BadInput(f"game {int(number)} already has another pattern")
    game.pattern = dealt
