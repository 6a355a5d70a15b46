"""The steps of a solving path, named as Sudoku Explainer names them. Cells count from 0 in reading order."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, get_args

from emlin._native import ffi, lib
from emlin.sudoku.puzzle import cell_name

# In the order of the enums of native/rater/api.h.
Family = Literal["static", "nishio", "multiple", "dynamic", "level1", "level2", "level3", "level4", "level5"]
Form = Literal["x-cycle", "y-cycle", "xy-cycle", "x-chain", "xy-chain", "double", "cell", "unit", "contradiction"]


class Candidate(NamedTuple):
    cell: int
    digit: int

    def __str__(self) -> str:
        return f"{cell_name(self.cell)}={self.digit}"


class Statement(NamedTuple):
    """That a cell holds a digit (on), or that it does not (off)."""

    cell: int
    digit: int
    on: bool

    def __str__(self) -> str:
        return f"{cell_name(self.cell)}{'=' if self.on else '<>'}{self.digit}"


class Unit(NamedTuple):
    kind: Literal["box", "column", "row"]
    number: int
    """From 1."""

    def __str__(self) -> str:
        return f"{self.kind} {self.number}"


@dataclass(frozen=True, slots=True)
class Implication:
    statement: Statement
    parents: tuple[Statement, ...]
    """What it follows from; nothing, if it is the assumption."""
    reason: "Step | None"
    """The pattern or inner chain that the parents bring about, unless the statement follows from them directly."""


@dataclass(frozen=True, slots=True)
class Chain:
    family: Family
    form: Form
    complexity: int
    flat_complexity: int
    """Without the inner chains."""
    branches: tuple[tuple[Implication, ...], ...]
    """Each starts with its assumption, and parents come before what follows from them."""


@dataclass(frozen=True, slots=True)
class Step:
    name: str
    rating: int
    """In tenths."""
    kind: str | None
    """For a chain, "family/form"; for a unique loop of type 3, "naked" or "hidden"."""
    placement: Candidate | None
    eliminations: tuple[Candidate, ...]
    """The step's own: what a placement takes from its peers is not listed."""
    cells: tuple[int, ...]
    digits: tuple[int, ...]
    """With `cells`, the pattern; both are empty for a chain."""
    unit: Unit | None
    chain: Chain | None


_FAMILIES: tuple[Family, ...] = get_args(Family)
_FORMS: tuple[Form, ...] = get_args(Form)
_UNITS = [Unit(kind, number) for kind in get_args(Unit.__annotations__["kind"]) for number in range(1, 10)]

_PATTERN_NAMES = {
    lib.RATER_HIDDEN_SINGLE: "Hidden Single",
    lib.RATER_DIRECT_POINTING: "Direct Pointing",
    lib.RATER_DIRECT_CLAIMING: "Direct Claiming",
    lib.RATER_DIRECT_HIDDEN_SET: "Direct Hidden {set}",
    lib.RATER_NAKED_SINGLE: "Naked Single",
    lib.RATER_POINTING: "Pointing",
    lib.RATER_CLAIMING: "Claiming",
    lib.RATER_NAKED_SET: "Naked {set}",
    lib.RATER_HIDDEN_SET: "Hidden {set}",
    lib.RATER_FISH: "{fish}",
    lib.RATER_XY_WING: "XY-Wing",
    lib.RATER_XYZ_WING: "XYZ-Wing",
    lib.RATER_UNIQUE_LOOP: "Unique {loop} type {type}",
    lib.RATER_BUG: "BUG type {type}",
    lib.RATER_ALIGNED_EXCLUSION: "Aligned {set} Exclusion",
}
_SETS = {2: "Pair", 3: "Triplet", 4: "Quad"}
_FISH = {2: "X-Wing", 3: "Swordfish", 4: "Jellyfish"}
_LOOPS = {4: "Rectangle", 6: "Loop"}

_FORM_NAMES = {
    "x-cycle": "Bidirectional X-Cycle",
    "y-cycle": "Bidirectional Y-Cycle",
    "xy-cycle": "Bidirectional Cycle",
    "x-chain": "Forcing X-Chain",
    "xy-chain": "Forcing Chain",
    "double": "Double Forcing Chains",
    "cell": "Cell Forcing Chains",
    "unit": "Region Forcing Chains",
    "contradiction": "Contradiction Forcing Chains",
}
_FAMILY_NAMES = {
    "static": "{}",
    "nishio": "Nishio Forcing Chains",
    "multiple": "{}",
    "dynamic": "Dynamic {}",
    "level1": "Dynamic {} (+)",
    "level2": "Dynamic {} (+ Forcing Chains)",
    "level3": "Dynamic {} (+ Multiple Forcing Chains)",
    "level4": "Dynamic {} (+ Dynamic Forcing Chains)",
    "level5": "Dynamic {} (+ Dynamic Forcing Chains (+ Forcing Chains))",
}
_TURBOT_COMPLEXITY = 6


def read_path(first: Any) -> list[Step]:
    """Copy the steps that the C code linked together."""
    steps = []
    while first != ffi.NULL:
        steps.append(_read_step(first))
        first = first.next
    return steps


def _read_step(step: Any) -> Step:
    chain = _read_chain(step.chain) if step.chain != ffi.NULL else None
    return Step(
        name=_chain_name(chain) if chain else _pattern_name(step),
        rating=step.rating,
        kind=f"{chain.family}/{chain.form}" if chain else _pattern_kind(step),
        placement=Candidate(step.placement.cell, step.placement.digit) if step.placement.on else None,
        eliminations=tuple(Candidate(gone.cell, gone.digit) for gone in step.eliminations[0 : step.elimination_count]),
        cells=tuple(step.cells[0 : step.cell_count]),
        digits=tuple(digit for digit in range(1, 10) if step.digits >> (digit - 1) & 1),
        unit=_UNITS[step.unit] if step.unit >= 0 else None,
        chain=chain,
    )


def _pattern_name(step: Any) -> str:
    loop = _LOOPS.get(step.size, f"Loop {step.size}")
    name = _PATTERN_NAMES[step.technique]
    return name.format(set=_SETS.get(step.size), fish=_FISH.get(step.size), loop=loop, type=step.type)


def _pattern_kind(step: Any) -> str | None:
    if step.technique == lib.RATER_UNIQUE_LOOP and step.type == 3:
        return "hidden" if step.hidden else "naked"
    return None


def _chain_name(chain: Chain) -> str:
    if chain.form == "x-chain" and chain.complexity <= _TURBOT_COMPLEXITY:
        return "Turbot Fish"
    return _FAMILY_NAMES[chain.family].format(_FORM_NAMES[chain.form])


def _read_chain(chain: Any) -> Chain:
    branches = [
        [_read_implication(implication) for implication in branch.implications[0 : branch.length]]
        for branch in chain.branches[0 : chain.branch_count]
    ]
    family = _FAMILIES[chain.family]
    ordered = (tuple(reversed(branch)) if family == "static" else _parents_first(branch) for branch in branches)
    return Chain(family, _FORMS[chain.form], chain.complexity, chain.flat_complexity, tuple(ordered))


def _read_implication(implication: Any) -> Implication:
    return Implication(
        _read_statement(implication.statement),
        tuple(map(_read_statement, implication.parents[0 : implication.parent_count])),
        _read_step(implication.reason) if implication.reason != ffi.NULL else None,
    )


def _read_statement(statement: Any) -> Statement:
    return Statement(statement.cell, statement.digit, statement.on)


def _parents_first(branch: list[Implication]) -> tuple[Implication, ...]:
    """Reorder a branch that is listed breadth first from its end."""
    unlisted = {implication.statement: implication for implication in branch}
    ordered = []

    def visit(statement: Statement) -> None:
        if implication := unlisted.pop(statement, None):
            for parent in implication.parents:
                visit(parent)
            ordered.append(implication)

    visit(branch[0].statement)
    return tuple(ordered)
