"""What a person would call a puzzle's groups."""

from collections import Counter

from emlin.contracts.groups import GroupPuzzle, Position
from emlin.sudoku.puzzle import position_name


def group_names(puzzle: GroupPuzzle) -> list[str]:
    """For each group, the shortest name that fits no other."""
    options = [_names(sorted(puzzle.cells[cell] for cell in group)) for group in puzzle.groups]
    uses = Counter(name for names in options for name in names)
    return [next(name for name in names if uses[name] == 1) for names in options]


def _names(positions: list[Position]) -> list[str]:
    rows, columns = zip(*positions, strict=True)
    height, width = max(rows) - min(rows) + 1, max(columns) - min(columns) + 1
    span = f"{position_name(positions[0])}-{position_name(positions[-1])}"
    in_full = f"group {{{' '.join(map(position_name, positions))}}}"
    if height * width == len(positions):
        if height == 1:
            return [f"row {rows[0] + 1}", f"row {span}"]
        return [f"column {columns[0] + 1}", f"column {span}"] if width == 1 else [f"box {span}"]
    is_slanted = len({row - column for row, column in positions}) == 1 or len(set(map(sum, positions))) == 1
    return [f"diagonal {span}" if is_slanted and height == len(positions) else f"region {span}", in_full]
