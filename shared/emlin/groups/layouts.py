"""The well-known layouts, as lists of positions, and a puzzle made from such lists."""

from collections.abc import Collection, Hashable, Iterable, Mapping
from itertools import product
from math import isqrt

from emlin.contracts.groups import SYMBOLS_MAX, GroupPuzzle, Position, Variant
from emlin.errors import BadInput
from emlin.sudoku.puzzle import position_name

Group = list[Position]

SAMURAI_CORNERS = ((0, 0), (0, 12), (6, 6), (12, 0), (12, 12))
SAMURAI_SIDE = 21


def assemble(symbols: int, groups: list[Group], givens: Mapping[Position, int], **details: object) -> GroupPuzzle:
    """Make a puzzle from its groups. Its cells are those of the groups, in reading order."""
    cells = sorted({position for group in groups for position in group})
    indices = {position: index for index, position in enumerate(cells)}
    members = [[indices[position] for position in group] for group in groups]
    values = [givens.get(position, 0) for position in cells]
    return GroupPuzzle.model_validate(dict(symbols=symbols, cells=cells, groups=members, givens=values, **details))


def check_size(size: int) -> int:
    if not 2 <= size <= SYMBOLS_MAX:
        raise BadInput(f"a puzzle has 2 to {SYMBOLS_MAX} symbols, not {size}")
    return size


def refuse_constraints(names: Collection[str]) -> None:
    if names:
        named = ", ".join(repr(name[:40]) for name in sorted(names)[:10])
        raise BadInput(f"cannot check {named}: only groups are understood, and without it the verdict may be false")


def rectangle(top: int, left: int, height: int, width: int) -> Group:
    return list(product(range(top, top + height), range(left, left + width)))


def square(size: int) -> Group:
    return rectangle(0, 0, size, size)


def lines(size: int, top: int = 0, left: int = 0) -> list[Group]:
    rows = [rectangle(top + row, left, 1, size) for row in range(size)]
    return rows + [rectangle(top, left + column, size, 1) for column in range(size)]


def box_shape(size: int) -> tuple[int, int]:
    height = max(divisor for divisor in range(1, isqrt(size) + 1) if size % divisor == 0)
    return height, size // height


def boxes(size: int, top: int = 0, left: int = 0) -> list[Group]:
    height, width = box_shape(size)
    corners = product(range(top, top + size, height), range(left, left + size, width))
    return [rectangle(*corner, height, width) for corner in corners]


def samurai() -> list[Group]:
    return [group for corner in SAMURAI_CORNERS for group in lines(9, *corner) + boxes(9, *corner)]


def regions(size: int, labels: Mapping[Position, Hashable]) -> list[Group]:
    """Make a region of each set of cells with equal labels."""
    found: dict[Hashable, Group] = {}
    for position, label in labels.items():
        found.setdefault(label, []).append(position)
    for label, region in found.items():
        if len(region) != size:
            start = position_name(region[0])
            raise BadInput(f"region {label}, which starts at {start}, has {len(region)} cells; it must have {size}")
    return list(found.values())


def diagonal(size: int, *, rising: bool) -> Group:
    return [(row, size - 1 - row if rising else row) for row in range(size)]


def variant_groups(variant: Variant, size: int) -> list[Group]:
    if variant == "x":
        return [diagonal(size, rising=False), diagonal(size, rising=True)]
    if variant == "disjoint":
        return [list(places) for places in zip(*boxes(size), strict=True)]
    if variant != "windoku":
        raise BadInput(f"there is no variant {variant!r}; these exist: x, windoku, disjoint")
    if size != 9:
        raise BadInput(f"windoku is a 9x9 variant, and this puzzle has {size} symbols")
    return [rectangle(top, left, 3, 3) for top, left in product((1, 5), repeat=2)]


def with_variants(puzzle: GroupPuzzle, variants: Iterable[Variant]) -> GroupPuzzle:
    if not (added := [group for variant in variants for group in variant_groups(variant, puzzle.symbols)]):
        return puzzle
    if sorted(puzzle.cells) != square(puzzle.symbols):
        raise BadInput(f"a variant needs one {puzzle.symbols}x{puzzle.symbols} grid, and this layout is not one")
    indices = {position: index for index, position in enumerate(puzzle.cells)}
    groups = [*puzzle.groups, *([indices[position] for position in group] for group in added)]
    return GroupPuzzle.model_validate({**dict(puzzle), "groups": groups})
