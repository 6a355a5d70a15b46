"""Group puzzles, and what is found out about them. Cells and groups are indices from 0; symbols count from 1."""

from collections import Counter
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, StrictInt, ValidationInfo, field_validator, model_validator

from emlin.contracts.base import Model
from emlin.contracts.jobs import JobPayload
from emlin.sudoku.puzzle import position_name

SYMBOLS_MAX = 64
CELLS_MAX = 4096
MEMBERSHIPS_MAX = 32_768  # The sizes of all the groups, added up.
COORDINATE_MAX = 999
SERVED_SECONDS_MAX = 30
DIGITS_THEN_LETTERS = "123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"

# Each level includes those before it.
Level = Literal["naked_singles", "hidden_singles", "hidden_subsets", "locked_candidates"]
DEFAULT_LEVEL: Level = "hidden_subsets"
Verdict = Literal["unique", "ambiguous", "broken", "unknown"]
Variant = Literal["x", "windoku", "disjoint"]
TextFormat = Literal["auto", "line", "grid", "jigsaw", "samurai"]

Coordinate = Annotated[StrictInt, Field(ge=0, le=COORDINATE_MAX)]
Position = tuple[Coordinate, Coordinate]
Cells = tuple[StrictInt, ...]
Symbols = tuple[StrictInt, ...]
Values = tuple[StrictInt, ...]  # A symbol for each cell, or 0 for a blank.


def _one_line(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text[:300]).strip()


def _without_nul(text: str) -> str:
    if "\0" in text:
        raise ValueError(f"character {text.index(chr(0)) + 1} is a NUL; save the puzzle as UTF-8")
    return text


Line = Annotated[str, AfterValidator(_one_line)]
Text = Annotated[str, AfterValidator(_without_nul)]


class GroupPuzzle(Model):
    """Every group must hold each symbol once. As JSON, this is emlin's own format. Equal groups are merged."""

    name: Line = ""
    symbols: Annotated[StrictInt, Field(ge=2, le=SYMBOLS_MAX)]
    alphabet: str = ""  # How the symbols are written, if not as 1 to 9 and then A, B, ...
    cells: Annotated[tuple[Position, ...], Field(min_length=1, max_length=CELLS_MAX)]
    groups: Annotated[tuple[Cells, ...], Field(max_length=MEMBERSHIPS_MAX)]
    givens: Values
    warnings: Annotated[tuple[Line, ...], Field(max_length=20)] = ()  # About what its source held besides.

    @field_validator("cells")
    @classmethod
    def _cells_are_apart(cls, cells: tuple[Position, ...]) -> tuple[Position, ...]:
        if len(set(cells)) < len(cells):
            position = Counter(cells).most_common(1)[0][0]
            raise ValueError(f"{list(position)} is listed twice; each cell needs a place of its own")
        return cells

    @field_validator("groups")
    @classmethod
    def _groups_are_whole(cls, groups: tuple[Cells, ...], info: ValidationInfo) -> tuple[Cells, ...]:
        if not ((size := info.data.get("symbols")) and (cells := info.data.get("cells"))):
            return groups
        merged: dict[frozenset[int], Cells] = {}
        for index, group in enumerate(groups):
            if len(group) != size:
                raise ValueError(f"groups[{index}] has {len(group)} cells; with {size} symbols, each must have {size}")
            if unknown := [cell for cell in group if not 0 <= cell < len(cells)]:
                raise ValueError(f"groups[{index}] names cell {unknown[0]}; the cells are 0 to {len(cells) - 1}")
            if len(set(group)) < size:
                cell = Counter(group).most_common(1)[0][0]
                raise ValueError(f"groups[{index}] holds cell {cell} ({position_name(cells[cell])}) twice")
            merged.setdefault(frozenset(group), group)
        if len(merged) * size > MEMBERSHIPS_MAX:
            raise ValueError(f"{len(merged)} groups of {size} are too many; the limit is {MEMBERSHIPS_MAX // size}")
        return tuple(merged.values())

    @model_validator(mode="after")
    def _symbols_are_known(self) -> Self:
        if len(self.givens) != len(self.cells):
            raise ValueError(f"there are {len(self.givens)} givens for {len(self.cells)} cells; write 0 for a blank")
        for cell, value in enumerate(self.givens):
            if not 0 <= value <= self.symbols:
                raise ValueError(f"givens[{cell}] ({self.cell_name(cell)}) is {value}; symbols are 1 to {self.symbols}")
        letters = {letter for letter in self.alphabet if letter.isalnum()}
        if self.alphabet and not len(letters) == len(self.alphabet) == self.symbols:
            raise ValueError(f"the alphabet {self.alphabet[:70]!r} must be {self.symbols} different letters or digits")
        return self

    def cell_name(self, cell: int) -> str:
        return position_name(self.cells[cell])

    def label(self, symbol: int) -> str:
        letters = self.alphabet or DIGITS_THEN_LETTERS
        return letters[symbol - 1] if self.symbols <= len(letters) else str(symbol)

    def with_values(self, changes: dict[int, int]) -> "GroupPuzzle":
        """The same layout, with new values in some cells. Raises ValidationError."""
        givens = list(self.givens)
        for cell, value in changes.items():
            givens[cell] = value
        return GroupPuzzle(**{**dict(self), "givens": givens})


class Exclusion(Model):
    """Why a symbol cannot go in a cell."""

    cell: int
    symbol: int | None  # None if the cell is filled, which rules out all the others.
    cause: Literal["filled", "peer", "deduction"]
    peer: int | None = None  # The cell that holds the symbol, and
    group: int | None = None  # a group that the two share.
    deduction: int | None = None  # Its number.
    text: str


class Deduction(Model):
    """A step that only removes candidates: in `group`, `symbols` fit only `cells`."""

    number: int
    technique: Literal["hidden_subset", "locked_candidates"]
    group: int
    symbols: Symbols
    cells: Cells
    text: str
    because: tuple[Exclusion, ...]


class Move(Model):
    cell: int
    symbol: int
    technique: Literal["naked_single", "hidden_single"]
    group: int | None  # None for a naked single that it takes several groups to prove.
    text: str
    because: tuple[Exclusion, ...]  # One for each rival symbol, or for each rival cell.
    rests_on: tuple[Deduction, ...] = ()  # Every deduction that those cite, however indirectly, in order.


class Contradiction(Model):
    kind: Literal["clash", "empty_cell", "too_few_places", "search"]
    text: str
    cells: Cells = ()
    group: int | None = None
    symbols: Symbols = ()
    because: tuple[Exclusion, ...] = ()
    rests_on: tuple[Deduction | Move, ...] = ()  # Just the steps that lead to it from the givens, in order.


class Report(Model):
    """What does not apply, or was not asked for, is None."""

    verdict: Verdict
    text: str
    solution: Values | None = None
    two_solutions: tuple[Values, Values] | None = None
    differing_cells: Cells | None = None
    contradiction: Contradiction | None = None
    needs: Level | Literal["beyond"] | None = None
    open_after_logic: int | None = None
    candidates: tuple[Symbols, ...] | None = None  # For each cell, when the techniques stall.
    moves: tuple[Move, ...] | None = None  # Those that can be proved now.
    path: tuple[Move, ...] | None = None
    removable: Cells | None = None
    removable_by_logic: Cells | None = None
    undecided: Cells | None = None  # Givens that the time limit left in doubt.
    steps_left_out: int | None = None  # Moves, or steps to the contradiction, that a server's reply had no room for.
    puzzle: GroupPuzzle


class GroupsOptions(Model):
    """How a server is to read and check a puzzle."""

    format: TextFormat = "auto"
    alphabet: Annotated[Text, Field(max_length=SYMBOLS_MAX)] = ""
    variants: Annotated[tuple[Variant, ...], Field(max_length=3)] = ()
    up_to: Level = DEFAULT_LEVEL
    removable: bool = False


class GroupsQuestion(GroupsOptions):
    seconds: Annotated[float, Field(gt=0, le=SERVED_SECONDS_MAX)] = 5


class CheckGroups(GroupsQuestion, JobPayload):
    kind: Literal["check-groups"] = "check-groups"
    source: Text  # One puzzle, in any format.


class GroupsChecked(JobPayload):
    kind: Literal["groups-checked"] = "groups-checked"
    report: Report


class GroupsUnreadable(JobPayload):
    kind: Literal["groups-unreadable"] = "groups-unreadable"
    fault: str
