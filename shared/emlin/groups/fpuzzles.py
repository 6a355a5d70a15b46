"""The JSON of f-puzzles, which SudokuPad opens too."""

import re
from typing import Any

from pydantic import BaseModel, StrictInt

from emlin.contracts.groups import GroupPuzzle, Position
from emlin.errors import BadInput
from emlin.groups import layouts
from emlin.sudoku.puzzle import position_name

_GROUP_RULES = {"size", "grid", "diagonal+", "diagonal-", "disjointgroups", "extraregion"}
_NOTES = {"title", "author", "solution", "ruleset", "disabledlogic", "truecandidatesoptions", "highlightConflicts"}
_DRAWINGS = {"line", "rectangle", "circle", "text", "cage"}  # A cage that constrains is a "killercage".


class _Cell(BaseModel, defer_build=True):
    value: StrictInt | str | None = None
    given: bool = False
    region: StrictInt | None = None  # If it is there but null, the cell is in no region.
    givenPencilMarks: list[int] | None = None


class _Region(BaseModel, defer_build=True):
    cells: list[str]


class _Document(BaseModel, defer_build=True):
    size: StrictInt
    grid: list[list[_Cell]]
    disjointgroups: bool | None = None
    extraregion: list[_Region] | None = None


def read_fpuzzles(fields: dict[str, Any]) -> GroupPuzzle:
    stated = {name for name, value in fields.items() if value}
    layouts.refuse_constraints(stated - _GROUP_RULES - _NOTES - _DRAWINGS)
    document = _Document.model_validate(fields)
    size = layouts.check_size(document.size)
    if len(document.grid) != size:
        raise BadInput(f"grid has {len(document.grid)} rows, but size is {size}")
    for number, row in enumerate(document.grid, 1):
        if len(row) != size:
            raise BadInput(f"row {number} of grid has {len(row)} cells, but size is {size}")
    cells = {(row, column): document.grid[row][column] for row, column in layouts.square(size)}

    regions = _regions(size, cells)
    groups = layouts.lines(size) + regions
    groups += [
        layouts.diagonal(size, rising=name == "diagonal+") for name in ("diagonal-", "diagonal+") if name in stated
    ]
    if document.disjointgroups:
        if sorted(regions) != layouts.boxes(size):
            raise BadInput("disjointgroups needs the usual boxes; with other regions, list its groups as extraregion")
        groups += layouts.variant_groups("disjoint", size)
    named = {position_name(position): position for position in cells}
    groups += [_extra_region(size, named, *numbered) for numbered in enumerate(document.extraregion or [], 1)]

    warnings = []
    if "ruleset" in stated:
        warnings.append(f"the ruleset may state more rules, which are not checked: {fields['ruleset']}")
    if drawings := sorted(stated & _DRAWINGS):
        warnings.append(f"drawings are not taken for rules: {', '.join(drawings)}")
    givens = {position: _given(size, position, cell) for position, cell in cells.items()}
    return layouts.assemble(size, groups, givens, name=str(fields.get("title") or ""), warnings=warnings)


def _regions(size: int, cells: dict[Position, _Cell]) -> list[layouts.Group]:
    labels: dict[Position, int | None] = {
        position: number for number, box in enumerate(layouts.boxes(size)) for position in box
    }
    labels |= {position: cell.region for position, cell in cells.items() if "region" in cell.model_fields_set}
    return layouts.regions(size, {position: labels[position] for position in cells if labels[position] is not None})


def _given(size: int, position: Position, cell: _Cell) -> int:
    if cell.givenPencilMarks:
        layouts.refuse_constraints({f"givenPencilMarks at {position_name(position)}"})
    if not cell.given or not cell.value:
        return 0
    if not re.fullmatch(r"[0-9]{1,2}", str(cell.value)) or int(cell.value) > size:
        raise BadInput(f"{position_name(position)} is {str(cell.value)[:20]!r}; the symbols are 1 to {size}")
    return int(cell.value)


def _extra_region(size: int, named: dict[str, Position], number: int, region: _Region) -> layouts.Group:
    group = []
    for name in region.cells:
        if (position := named.get(name.strip().lower())) is None:
            raise BadInput(f"extraregion {number} names {name[:20]!r}; the cells are R1C1 to R{size}C{size}")
        if position in group:
            raise BadInput(f"extraregion {number} holds {name} twice")
        group.append(position)
    if len(group) != size:
        raise BadInput(f"extraregion {number} has {len(group)} cells; with {size} symbols, it must have {size}")
    return group
