"""The calls into native/groups."""

from enum import IntEnum
from typing import Any, NamedTuple, get_args

from emlin._native import ffi, lib
from emlin.contracts.groups import GroupPuzzle, Level, Values
from emlin.platform.threads import Cancel

DEFAULT_SECONDS = 60.0
LEVELS: tuple[Level, ...] = get_args(Level)


class Outcome(IntEnum):
    CUT_SHORT = lib.GROUPS_CUT_SHORT
    BROKEN = lib.GROUPS_BROKEN
    SOLVED = lib.GROUPS_SOLVED
    AMBIGUOUS = lib.GROUPS_AMBIGUOUS
    STALLED = lib.GROUPS_STALLED


class Kind(IntEnum):
    GIVEN = lib.GROUPS_GIVEN
    NAKED_SINGLE = lib.GROUPS_NAKED_SINGLE
    HIDDEN_SINGLE = lib.GROUPS_HIDDEN_SINGLE
    HIDDEN_SUBSET = lib.GROUPS_HIDDEN_SUBSET
    LOCKED_CANDIDATES = lib.GROUPS_LOCKED_CANDIDATES
    EMPTY_CELL = lib.GROUPS_EMPTY_CELL
    TOO_FEW_PLACES = lib.GROUPS_TOO_FEW_PLACES


SINGLES = (Kind.NAKED_SINGLE, Kind.HIDDEN_SINGLE)
DEDUCTIONS = (Kind.HIDDEN_SUBSET, Kind.LOCKED_CANDIDATES)
TECHNIQUES = dict(zip(LEVELS, SINGLES + DEDUCTIONS, strict=True))


class Step(NamedTuple):
    """One step of a deduction, with the fields of struct groups_step."""

    kind: int
    cell: int
    group: int
    symbols: int
    places: int


class Trace(NamedTuple):
    outcome: Outcome
    steps: list[Step]
    removed_by: list[int]


class Engine:
    """One layout, and one time limit for all that is asked about it. `givens` may be changed between calls."""

    def __init__(self, puzzle: GroupPuzzle, seconds: float, cancel: Cancel | None) -> None:
        self.givens = ffi.new("uint8_t[]", puzzle.givens)
        self._members = ffi.new("uint16_t[]", [cell for group in puzzle.groups for cell in group])
        sizes = puzzle.symbols, len(puzzle.cells), len(puzzle.groups)
        self._puzzle: Any = ffi.new("struct groups_puzzle *", (*sizes, self._members, self.givens))
        self._cancel = cancel or Cancel()
        self._deadline: float = lib.groups_now() + seconds

    def has_time(self) -> bool:
        return lib.groups_now() < self._deadline and not self._cancel.is_set()

    def search(self) -> tuple[Outcome, Values, Values]:
        """Look for solutions. Those returned mean something only as far as the outcome says that they exist."""
        count = self._puzzle.cell_count
        solutions = ffi.new("uint8_t[]", 2 * count)
        outcome = self._call(lib.groups_search, solutions)
        return outcome, tuple(solutions[0:count]), tuple(solutions[count : 2 * count])

    def search_other(self, cell: int, share: float = 1) -> Outcome:
        """Looks for a solution with another value in a given's cell, for that share of the time that is left."""
        return self._call(lib.groups_search_other, cell, share=share)

    def deduce(self, up_to: Level) -> Outcome:
        return self._call(lib.groups_deduce, TECHNIQUES[up_to], False, ffi.NULL)

    def trace(self, up_to: Level, *, next_only: bool = False) -> Trace:
        steps = ffi.new("struct groups_step[]", lib.groups_trace_capacity(self._puzzle))
        removed_by = ffi.new("int[]", self._puzzle.cell_count * self._puzzle.symbols)
        trace: Any = ffi.new("struct groups_trace *", (0, steps, removed_by))
        outcome = self._call(lib.groups_deduce, TECHNIQUES[up_to], next_only, trace)
        taken = [Step(s.kind, s.cell, s.group, s.symbols, s.places) for s in steps[0 : trace.step_count]]
        return Trace(outcome, taken, list(removed_by))

    def _call(self, function: Any, *arguments: object, share: float = 1) -> Outcome:
        now = lib.groups_now()
        outcome = function(self._puzzle, (now + share * (self._deadline - now), self._cancel.flag), *arguments)
        if outcome == lib.GROUPS_NO_MEMORY:
            raise MemoryError("there is not enough memory for this puzzle")
        return Outcome(outcome)
