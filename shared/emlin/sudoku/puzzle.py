"""A puzzle as text, and as the bytes that the C code takes."""

CELL_COUNT = 81
CELLS = "123456789.0"

_CELL_BYTES = CELLS.encode()
_ZERO_TO_DOT = bytes.maketrans(b"0", b".")


def cell_name(cell: int) -> str:
    """The players' name for a cell that is counted from 0: cell 22 is r3c5."""
    return f"r{cell // 9 + 1}c{cell % 9 + 1}"


def encode_puzzle(puzzle: str) -> bytes:
    """The 81 cells, with "." for empty. Raises ValueError, naming the cause, for anything but a puzzle."""
    if not isinstance(puzzle, str):
        raise ValueError(f"a puzzle is a string of 81 cells, not {type(puzzle).__name__}")
    cells = puzzle.encode("ascii", "replace")
    if len(cells) != CELL_COUNT or cells.translate(None, _CELL_BYTES):
        raise ValueError(describe_fault(puzzle))
    return cells.translate(_ZERO_TO_DOT)


def describe_fault(text: str) -> str:
    """Why the text is not a puzzle."""
    good = len(text) - len(text.lstrip(CELLS))
    if good < min(len(text), CELL_COUNT):
        return f"character {good + 1} is {text[good]!r}; a cell is 1 to 9, or . or 0 if it is empty"
    return f"a puzzle has 81 cells, but this has {len(text)} characters"


def split_puzzles(cells: bytes) -> list[str]:
    """The puzzles that the C code wrote end to end."""
    text = cells.decode()
    return [text[start : start + CELL_COUNT] for start in range(0, len(text), CELL_COUNT)]
