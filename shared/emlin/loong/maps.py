"""Reads map files as the engine does, and puts another table into one."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from emlin._native import ffi
from emlin.errors import BadInput
from emlin.platform.files import as_text, read_text

MAP_BYTES_MAX = 8_000_000
SIDES = range(7, 257)
GAP_LIMIT = 2**31 - 1

Gaps = tuple[int, int]
DISABLED: Gaps = (0, 0)

_OPEN_EDGE = re.compile(r"EDGE ([0-9]{1,6}) 0 -1")
_FIELDS = {"MAP": "width height", "TILE": "x y lo hi", "EDGE": "index kind portal", "UNIT_LIMIT": "count"}
_FIELDS |= dict.fromkeys(("TILE_COUNT", "EDGE_COUNT", "DRAGON_COUNT"), "count")
_SIZES = {keyword: len(fields.split()) for keyword, fields in _FIELDS.items()}


@dataclass(frozen=True)
class Map:
    """A parsed map file. A cell is y * width + x."""

    width: int
    height: int
    symmetry: str | None
    name: str
    table: tuple[Gaps, ...] = field(repr=False)  # For each cell.
    walls: frozenset[int] = field(repr=False)  # By the index of the edge.
    portals: frozenset[frozenset[int]] = field(repr=False)
    dragons: tuple[tuple[int, tuple[int, ...]], ...] = field(repr=False)  # Each one's team, and cells from the head.
    text: str = field(repr=False)

    def place(self, cell: int) -> tuple[int, int]:
        return cell % self.width, cell // self.width

    @cached_property
    def mirrors(self) -> list[int]:
        axes = self.symmetry or ""
        columns, rows = range(self.width), range(self.height)
        columns, rows = columns[::-1] if "y" in axes else columns, rows[::-1] if "x" in axes else rows
        return [y * self.width + x for y in rows for x in columns]

    @cached_property
    def timers(self) -> list[int]:
        """The enabled cells that own their pair's timer."""
        return [cell for cell, mirror in enumerate(self.mirrors) if cell <= mirror and self.table[cell][1]]

    @cached_property
    def native_board(self) -> dict[str, object]:
        axes = self.symmetry or ""
        return {"width": self.width, "height": self.height, "flips_x": "y" in axes, "flips_y": "x" in axes}

    @cached_property
    def native_table(self) -> Any:
        return ffi.new("struct loong_gaps[]", self.table)

    def layout_difference(self, played: "Map") -> str | None:
        """Say how its size, symmetry or edges differ from those of a replay's map, if they do."""
        if (self.width, self.height) != (played.width, played.height):
            return f"the map's size is {self.width}x{self.height}, but the replay's is {played.width}x{played.height}"
        if self.symmetry != played.symmetry:
            return f"the map's symmetry is {self.symmetry or 'none'}, but the replay's is {played.symmetry or 'none'}"
        if edges := (self.walls ^ played.walls).union(*(self.portals ^ played.portals)):
            return f"the map's edges differ from the replay's ({len(edges)} of them, from EDGE {min(edges)} on)"
        return None

    def with_table(self, table: Sequence[Gaps]) -> "Map":
        """Return the map with other gaps. Every line stays where it is; an enabled tile that had no line gets one."""
        lines, unlisted = self.text.splitlines(), {cell for cell, gaps in enumerate(table) if gaps[1]}
        listed = count_at = 0
        for index, line in enumerate(lines):
            if line.startswith("EDGE"):  # Most lines are.
                continue
            keyword, *fields = line.split() or [""]
            if keyword == "TILE":
                cell = int(fields[1]) * self.width + int(fields[0])
                lines[index] = f"TILE {fields[0]} {fields[1]} {table[cell][0]} {table[cell][1]}"
                unlisted.discard(cell)
                listed += 1
            elif keyword == "TILE_COUNT":
                count_at = index
            elif keyword == "END":
                break
        if unlisted:
            added = ["TILE {} {} {} {}".format(*self.place(cell), *table[cell]) for cell in sorted(unlisted)]
            lines[count_at : count_at + 1] = [f"TILE_COUNT {listed + len(added)}", *added]
        return replace(self, table=tuple(table), text="\n".join(lines) + "\n" * self.text.endswith("\n"))


class _Reader:
    def __init__(self) -> None:
        self.width = self.height = self.edge_end = 0
        self.symmetry: str | None = None
        self.name = ""
        self.gaps: dict[int, Gaps] = {}
        self.edges: dict[int, tuple[int, int]] = {}
        self.dragons: list[tuple[int, tuple[int, ...]]] = []
        self.declared: dict[str, int] = {}

    def read(self, keyword: str, words: list[str]) -> None:
        """Take in one line of the file. Raises ValueError."""
        if (keyword == "MAP") == bool(self.width):
            raise ValueError("a map has one MAP line, which is its first, as in `MAP 32 16`")
        if (size := _SIZES.get(keyword)) and len(words := words[:size]) < size:  # The engine ignores any more.
            raise ValueError(f"this should be `{keyword} {_FIELDS[keyword]}`")
        if keyword == "EDGE":
            self._edge(*_numbers(words))
        elif keyword == "TILE":
            self._tile(*_numbers(words))
        elif keyword == "DRAGON":
            self._dragon(_numbers(words))
        elif keyword == "MAP":
            self.width, self.height = _numbers(words)
            if self.width not in SIDES or self.height not in SIDES:
                raise ValueError(f"each side must be from {SIDES[0]} to {SIDES[-1]}")
            self.edge_end = (2 * self.height + 2) * (self.width + 1)
        elif keyword == "SYMMETRY":
            if words not in (["x"], ["y"], ["xy"]):
                raise ValueError("the symmetry is x, y or xy; for none, leave the line out")
            self.symmetry = words[0]
        elif keyword == "MAP_NAME":
            self.name = " ".join(words)
        elif keyword in _SIZES:
            (self.declared[keyword],) = _numbers(words)
        else:
            raise ValueError("the engine knows no such keyword; it takes only capitals, and no comments")

    def _cell(self, x: int, y: int) -> int:
        if not (0 <= x < self.width and 0 <= y < self.height):
            raise ValueError(f"({x}, {y}) is off the {self.width}x{self.height} board")
        return y * self.width + x

    def _tile(self, x: int, y: int, lo: int, hi: int) -> None:
        if lo < 0 or (hi and not 1 <= lo <= hi <= GAP_LIMIT):
            raise ValueError(f"gaps need 1 <= lo <= hi <= {GAP_LIMIT}, or hi = 0 for a disabled tile")
        self.gaps[self._cell(x, y)] = (lo, hi) if hi else DISABLED

    def _edge(self, index: int, kind: int, portal: int) -> None:
        row, x = divmod(index, self.width + 1)
        if not 0 <= index < self.edge_end or kind not in (0, 1, 2):
            raise ValueError("an edge must be on the board, and of kind 0, 1 or 2")
        if x < self.width and row < 2 * self.height:
            self.edges[index] = kind, portal

    def _dragon(self, numbers: list[int]) -> None:
        if len(numbers) < 6 or numbers[0] not in (0, 1) or len(numbers) != 2 + 2 * numbers[1]:
            raise ValueError("this should be `DRAGON team length x y ...`, with team 0 or 1 and 2 or more places")
        if self.dragons and self.dragons[-1][0] == numbers[0]:
            raise ValueError("the dragons' teams must alternate")
        self.dragons.append((numbers[0], tuple(map(self._cell, numbers[2::2], numbers[3::2]))))


def _numbers(words: list[str]) -> list[int]:
    try:
        return list(map(int, words))
    except ValueError:
        raise ValueError("its fields must be whole numbers") from None


def parse_map(text: str, name: str = "the map") -> Map:
    """Parse a map's text. Raises BadInput, with the line at fault."""
    try:
        return _parse(text)
    except ValueError as error:
        raise BadInput(f"{name} is not a valid map: {error}") from None


@lru_cache(maxsize=8)  # The replays of a collection mostly hold the same text.
def _parse(text: str) -> Map:
    if len(text) > MAP_BYTES_MAX:
        raise ValueError(f"it is larger than the limit of {MAP_BYTES_MAX} bytes")
    reader, keywords = _Reader(), []
    for number, line in enumerate(text.splitlines(), 1):
        if line.endswith(" 0 -1") and (found := _OPEN_EDGE.fullmatch(line)) and int(found[1]) < reader.edge_end:
            keywords.append("EDGE")  # Most lines are such, and they change nothing.
            reader.edges.pop(int(found[1]), None)
        elif words := line.split():
            if words[0] == "END":
                break
            keywords.append(words[0])
            try:
                reader.read(words[0], words[1:])
            except ValueError as error:
                raise ValueError(f"line {number}, {line[:60]!r}: {error}") from None
    if not reader.width:
        raise ValueError("it has no MAP line")
    counts = Counter(keywords)
    for keyword in ("TILE", "EDGE", "DRAGON"):
        if reader.declared.get(f"{keyword}_COUNT") != counts[keyword]:
            raise ValueError(f"it needs the line `{keyword}_COUNT {counts[keyword]}`, for its {keyword} lines")
    portals = defaultdict(set)
    for index, (kind, portal) in reader.edges.items():
        if kind == 2:
            portals[portal].add(index)
    for portal, ends in portals.items():
        if len(ends) != 2:
            raise ValueError(f"portal {portal} must have 2 ends, not {len(ends)}")
    parsed = Map(
        width=reader.width,
        height=reader.height,
        symmetry=reader.symmetry,
        name=reader.name,
        table=tuple([reader.gaps.get(cell, DISABLED) for cell in range(reader.width * reader.height)]),
        walls=frozenset([index for index, (kind, _) in reader.edges.items() if kind == 1]),
        portals=frozenset(map(frozenset, portals.values())),
        dragons=tuple(reader.dragons),
        text=text,
    )
    for cell, mirror in enumerate(parsed.mirrors):
        if parsed.table[cell] != parsed.table[mirror]:
            raise ValueError(f"tile {parsed.place(cell)} and its mirror {parsed.place(mirror)} have different gaps")
    return parsed


def decode_map(content: bytes) -> Map:
    return parse_map(as_text(content, "the map"))


def load_map(path: str | Path) -> Map:
    return parse_map(read_text(path, MAP_BYTES_MAX), str(path))
