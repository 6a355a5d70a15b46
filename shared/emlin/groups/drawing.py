"""A puzzle as text, with its cells where their coordinates put them."""

from collections.abc import Sequence

from emlin.contracts.groups import GroupPuzzle, Symbols, Values
from emlin.groups import layouts


def draw(puzzle: GroupPuzzle, values: Values | None = None) -> str:
    """Draw the givens, or other values such as a solution."""
    return draw_texts(puzzle, [puzzle.label(value) if value else "." for value in values or puzzle.givens])


def draw_candidates(puzzle: GroupPuzzle, candidates: Sequence[Symbols]) -> str:
    separator = "," if len(puzzle.label(puzzle.symbols)) > 1 else ""
    return draw_texts(puzzle, [separator.join(map(puzzle.label, symbols)) for symbols in candidates])


def draw_texts(puzzle: GroupPuzzle, texts: Sequence[str]) -> str:
    """Draw a text in each cell. The usual boxes are set apart, and rows and columns with no cell are left out."""
    placed = dict(zip(puzzle.cells, texts, strict=True))
    widths: dict[int, int] = {}
    for (_, column), text in placed.items():
        widths[column] = max(widths.get(column, 0), len(text))
    height, width = _box_shape(puzzle)
    lines: list[str] = []
    for row in sorted({row for row, _ in placed}):
        if lines and height and row % height == 0:
            lines.append("")
        fields = (
            placed.get((row, column), "").ljust(widths[column] + 2 * bool(width and (column + 1) % width == 0))
            for column in sorted(widths)
        )
        lines.append(" ".join(fields).rstrip())
    return "\n".join(lines)


def _box_shape(puzzle: GroupPuzzle) -> tuple[int, int]:
    groups = {frozenset(puzzle.cells[cell] for cell in group) for group in puzzle.groups}
    height, width = layouts.box_shape(puzzle.symbols)
    has_boxes = height > 1 and all(frozenset(box) in groups for box in layouts.boxes(puzzle.symbols))
    return (height, width) if has_boxes else (0, 0)
