"""How a group puzzle is laid out as a table, and what is marked on each cell."""

from typing import NamedTuple

from emlin.contracts.groups import GroupPuzzle, Report
from emlin.errors import BadInput

SQUARES_MAX = 10_000

_SIDES = {"top": (-1, 0), "right": (0, 1), "bottom": (1, 0), "left": (0, -1)}


class Square(NamedTuple):
    cell: int
    name: str
    given: str
    note: str
    """What it holds in the one solution."""
    choices: str
    """What two solutions have there, if they differ, or else its candidates when the techniques stall."""
    marks: str


def squares_of(report: Report) -> list[list[Square | None]]:
    """Lay a puzzle out as rows of squares. Rows and columns with no cell are left out."""
    puzzle = report.puzzle
    rows, columns = (sorted(set(axis)) for axis in zip(*puzzle.cells, strict=True))
    if len(rows) * len(columns) > SQUARES_MAX:
        raise BadInput(
            f"the cells span {len(rows)} rows and {len(columns)} columns; a page draws {SQUARES_MAX} squares"
        )
    marks = _layout_marks(puzzle)
    findings = {
        "fault": report.contradiction.cells if report.contradiction else None,
        "differs": report.differing_cells,
        "spare": report.removable,
        "by-logic": report.removable_by_logic,
    }
    for mark, cells in findings.items():
        for cell in cells or ():
            marks[cell].append(mark)
    squares = {position: _square(report, cell, marks[cell]) for cell, position in enumerate(puzzle.cells)}
    return [[squares.get((row, column)) for column in columns] for row in rows]


def _square(report: Report, cell: int, marks: list[str]) -> Square:
    puzzle, given = report.puzzle, report.puzzle.givens[cell]
    choices = []
    if report.two_solutions and "differs" in marks:
        choices = [solution[cell] for solution in report.two_solutions]
    elif report.needs == "beyond" and report.candidates and len(report.candidates[cell]) > 1:
        choices = list(report.candidates[cell])
    return Square(
        cell=cell,
        name=puzzle.cell_name(cell),
        given=puzzle.label(given) if given else "",
        note=puzzle.label(report.solution[cell]) if report.solution else "",
        choices=("/" if report.two_solutions else " ").join(map(puzzle.label, choices)),
        marks=" ".join(marks),
    )


def _layout_marks(puzzle: GroupPuzzle) -> list[list[str]]:
    """Mark the groups that are not rows or columns: with an outline, or a tint if they cross an outlined one."""
    marks: list[list[str]] = [[] for _ in puzzle.cells]
    outlines = dict.fromkeys(puzzle.cells, -1)
    for number, group in enumerate(puzzle.groups):
        positions = [puzzle.cells[cell] for cell in group]
        if any(len(set(axis)) == 1 for axis in zip(*positions, strict=True)):
            continue
        if all(outlines[position] < 0 for position in positions):
            outlines |= dict.fromkeys(positions, number)
        else:
            for cell in group:
                marks[cell] = ["tinted"]
    for cell, (row, column) in enumerate(puzzle.cells):
        outline = outlines[row, column]
        marks[cell] += [
            f"edge-{side}"
            for side, (down, across) in _SIDES.items()
            if outlines.get((row + down, column + across)) != outline
        ]
    return marks
