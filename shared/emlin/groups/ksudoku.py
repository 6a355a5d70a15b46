"""KSudoku's shape files and saved games. The layers of a solid puzzle are drawn side by side."""

import re
from itertools import product
from math import isqrt
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from emlin.contracts.groups import MEMBERSHIPS_MAX, GroupPuzzle, Position
from emlin.errors import BadInput
from emlin.groups import layouts
from emlin.sudoku.puzzle import position_name

Point = tuple[int, int, int]


class _Space:
    def __init__(self, graph: Element) -> None:
        self.order = layouts.check_size(_number(graph, "order"))
        side = isqrt(self.order) if graph.get("type") == "roxdoku" else self.order
        depth = side if graph.get("type") == "roxdoku" else 1
        self.sizes = _number(graph, "sizeX", side), _number(graph, "sizeY", side), _number(graph, "sizeZ", depth)
        self.volume = self.sizes[0] * self.sizes[1] * self.sizes[2]

    def point(self, index: int) -> Point:
        if index >= self.volume:
            raise BadInput(f"there is no cell {index}; the graph's sizes allow 0 to {self.volume - 1}")
        x, rest = divmod(index, self.sizes[1] * self.sizes[2])
        return x, *divmod(rest, self.sizes[2])

    def position(self, point: Point) -> Position:
        if any(coordinate >= size for coordinate, size in zip(point, self.sizes, strict=True)):
            raise BadInput(f"it reaches past the graph's sizes, to x, y, z = {point}")
        x, y, z = point
        return y, x + z * (self.sizes[0] + 1)


def read_ksudoku(text: str) -> GroupPuzzle:
    if "<!ENTITY" in text:
        raise BadInput("the XML declares entities, which KSudoku files never do")
    try:
        root = ElementTree.fromstring(text)
    except (ElementTree.ParseError, ValueError) as error:
        raise BadInput(f"this is not well-formed XML: {error}") from None
    if (graph := next(root.iter("graph"), None)) is None:
        raise BadInput("the XML has no <graph>, so it is not a KSudoku shape or saved game")
    layouts.refuse_constraints({"cage"} if next(root.iter("cage"), None) is not None else set())
    space = _Space(graph)
    groups = _groups(graph, space)
    values = next(root.iter("values"), None)
    givens = {} if values is None else _givens("".join((values.text or "").split()), space, groups)
    return layouts.assemble(space.order, groups, givens, name=graph.get("name", ""))


def _groups(graph: Element, space: _Space) -> list[layouts.Group]:
    shorthand = {"sudoku": "sudokugroups", "roxdoku": "roxdokugroups"}.get(kind := graph.get("type", ""))
    if not shorthand and kind != "custom":
        raise BadInput(f"the graph's type is {kind[:40]!r}; it must be sudoku, roxdoku or custom")
    layouts.refuse_constraints({element.tag for element in graph} - _READERS.keys())
    groups: list[layouts.Group] = []
    for number, element in enumerate([*graph, Element(shorthand, at="0")] if shorthand else graph, 1):
        try:
            groups += [list(map(space.position, group)) for group in _READERS[element.tag](element, space)]
        except BadInput as fault:
            raise BadInput(f"<{element.tag}>, element {number} of the graph: {fault}") from None
        if len(groups) * space.order > 2 * MEMBERSHIPS_MAX:  # Some may yet be merged.
            raise BadInput(f"the graph has too many groups; the limit is {MEMBERSHIPS_MAX // space.order}")
    if not groups:
        raise BadInput("the graph has no groups")
    return groups


def _clique(element: Element, space: _Space) -> list[list[Point]]:
    indices = [_whole(word, "a cell") for word in (element.text or "").split()]
    if len(indices) != space.order or _number(element, "size", space.order) != space.order:
        stated = _number(element, "size", len(indices))
        raise BadInput(f"it has size {stated} and lists {len(indices)} cells; both must be the order, {space.order}")
    if len(set(indices)) < len(indices):
        raise BadInput(f"it holds cell {max(indices, key=indices.count)} twice")
    return [list(map(space.point, indices))]


def _grid(element: Element, space: _Space) -> list[list[Point]]:
    left, top, z = space.point(_number(element, "at", 0))
    boxes = layouts.boxes(space.order, top, left) if _number(element, "withblocks", 1) else []
    return [[(x, y, z) for y, x in group] for group in layouts.lines(space.order, top, left) + boxes]


def _cube(element: Element, space: _Space) -> list[list[Point]]:
    if (side := isqrt(space.order)) ** 2 != space.order:
        raise BadInput(f"a cube's slices are square, so the order cannot be {space.order}")
    xs, ys, zs = spans = [range(start, start + side) for start in space.point(_number(element, "at", 0))]
    cube = list(product(xs, ys, zs))
    return [[point for point in cube if point[axis] == level] for axis, span in enumerate(spans) for level in span]


_READERS = {"clique": _clique, "sudokugroups": _grid, "roxdokugroups": _cube}


def _givens(values: str, space: _Space, groups: list[layouts.Group]) -> dict[Position, int]:
    if len(values) != space.volume:
        raise BadInput(f"<values> has {len(values)} characters, but the graph's sizes call for {space.volume}")
    cells, givens = {position for group in groups for position in group}, {}
    for index, character in enumerate(values):
        position, value = space.position(space.point(index)), ord(character) - ord("a")
        if position not in cells or character == "_":
            continue
        if not 1 <= value <= space.order:
            where, last = f"index {index} ({position_name(position)})", chr(ord("a") + space.order)
            raise BadInput(f"<values> has {character!r} at {where}; a cell in a group is _, or b to {last}")
        givens[position] = value
    return givens


def _number(element: Element, name: str, default: int | None = None) -> int:
    return default if default is not None and name not in element.attrib else _whole(element.get(name, ""), name)


def _whole(text: str, what: str) -> int:
    if not re.fullmatch(r"[0-9]{1,9}", text.strip()):
        raise BadInput(f"{what} is {text[:20]!r}, which is not a whole number")
    return int(text)
