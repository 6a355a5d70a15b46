"""A puzzle as text, and as the bytes that the C code takes."""

from collections.abc import Iterable
from itertools import chain
from struct import Struct

CELL_COUNT = 81
CELLS = "123456789.0"

_CELL_BYTES = CELLS.encode()
_PUZZLE = Struct("81s")
_CLUES_TO_ONES = str.maketrans("23456789", "11111111")


def position_name(position: tuple[int, int]) -> str:
    """Give the players' name for a row and a column that are counted from 0: (2, 4) is r3c5."""
    return f"r{position[0] + 1}c{position[1] + 1}"


def cell_name(cell: int) -> str:
    """The players' name for a cell that is counted from 0: cell 22 is r3c5."""
    return position_name(divmod(cell, 9))


def listed(names: Iterable[str]) -> str:
    """Join the names of cells or digits for a sentence: "r1c1, r1c2 and r1c3"."""
    *others, last = list(names) or [""]
    return f"{', '.join(others)} and {last}" if others else last


def are_cells(text: str) -> bool:
    return not text.encode("ascii", "replace").translate(None, _CELL_BYTES)


def encode_puzzle(puzzle: str) -> bytes:
    """The 81 cells, with "." for empty. Raises ValueError, naming the cause, for anything but a puzzle."""
    if not isinstance(puzzle, str):
        raise ValueError(f"a puzzle is a string of 81 cells, not {type(puzzle).__name__}")
    if len(puzzle) == CELL_COUNT and are_cells(puzzle):
        return puzzle.replace("0", ".").encode()
    good = len(puzzle) - len(puzzle.lstrip(CELLS))
    if good < min(len(puzzle), CELL_COUNT):
        raise ValueError(f"character {good + 1} is {puzzle[good]!r}; a cell is 1 to 9, or . or 0 if it is empty")
    raise ValueError(f"a puzzle has 81 cells, but this has {len(puzzle)} characters")


def split_puzzles(cells: bytes) -> list[str]:
    """The puzzles that the C code wrote end to end."""
    return list(map(bytes.decode, chain.from_iterable(_PUZZLE.iter_unpack(cells))))


def clue_cells(puzzle: str) -> list[int]:
    return [cell for cell, mark in enumerate(encode_puzzle(puzzle)) if mark != ord(".")]


def pattern_of(puzzle: str) -> str:
    """The puzzle with "1" for every clue, and "." for every empty cell."""
    return encode_puzzle(puzzle).decode().translate(_CLUES_TO_ONES)
