"""Cells, buckets and pieces, and board files.

A set of moves is one integer, with four bits to a cell: bit 4 * cell + bucket. A set of cells has all four bits set.
"""

import json
from collections.abc import Iterable
from typing import NamedTuple

from emlin.errors import BadInput
from emlin.rulegame.findings import Finding, InvalidFiles

SIDE = 6
CELLS = range(1, SIDE * SIDE + 1)
BUCKETS = range(4)
CORNERS = ((7, 0), (7, 7), (0, 7), (0, 0))  # Each bucket's y and x.
SHAPES = ("SQUARE", "STAR", "CIRCLE", "TRIANGLE")
COLORS = ("RED", "BLACK", "BLUE", "YELLOW")
NAME_LENGTH_MAX = 100
ID_MAX = 2**31 - 1

Moves = int
ANY_BUCKET = 0b1111
EACH_CELL = sum(1 << 4 * cell for cell in CELLS)  # Times a set of buckets, it gives those moves from every cell.
BUCKETS_IN = [[bucket for bucket in BUCKETS if bits >> bucket & 1] for bits in range(ANY_BUCKET + 1)]


class Piece(NamedTuple):
    id: int
    shape: str
    color: str
    cell: int

    @property
    def x(self) -> int:
        return column_of(self.cell)

    @property
    def y(self) -> int:
        return row_of(self.cell)

    @property
    def object_type(self) -> str:
        return f"{self.color}_{self.shape}"


Board = tuple[Piece, ...]


def cell_at(y: int, x: int) -> int:
    return x + SIDE * (y - 1)


def column_of(cell: int) -> int:
    return (cell - 1) % SIDE + 1


def row_of(cell: int) -> int:
    return (cell - 1) // SIDE + 1


def squared_distance(cell: int, bucket: int) -> int:
    y, x = CORNERS[bucket]
    return (row_of(cell) - y) ** 2 + (column_of(cell) - x) ** 2


def moves_from(cells: Iterable[int]) -> Moves:
    return sum(ANY_BUCKET << 4 * cell for cell in set(cells))


def parse_name(text: object, what: str) -> str:
    """Check a shape's or a colour's name, and return it in upper case. Raises BadInput."""
    if not (isinstance(text, str) and 0 < len(text.strip()) <= NAME_LENGTH_MAX and text.strip().isprintable()):
        raise BadInput(f"{what} must be a name of 1 to {NAME_LENGTH_MAX} characters, not {text!r:.40}")
    return text.strip().upper()


def parse_board(text: str, file: str = "board") -> Board:
    """Read a board file's JSON. Raises InvalidFiles."""
    try:
        return _board(json.loads(text))
    except json.JSONDecodeError as error:
        raise InvalidFiles(Finding(file, error.lineno, f"not JSON: {error.msg}")) from None
    except (RecursionError, ValueError):
        raise InvalidFiles(Finding(file, None, "not a board: it is nested too deeply, or has a huge number")) from None
    except BadInput as fault:
        raise InvalidFiles(Finding(file, None, str(fault))) from None


def board_file(board: Board) -> dict[str, object]:
    """Describe a board as a board file does."""
    return {"value": [{"id": p.id, "color": p.color, "shape": p.shape, "x": p.x, "y": p.y} for p in board]}


def draw(pieces: Iterable[Piece]) -> list[str]:
    """Draw the board as lines of text, with each piece's id, colour and shape."""
    labels = {piece.cell: f"{piece.id}:{piece.color.lower()} {piece.shape.lower()}" for piece in pieces}
    width = max(map(len, labels.values()), default=1)
    rows = [
        f"{y} | " + "  ".join(labels.get(cell_at(y, x), ".").center(width) for x in range(1, SIDE + 1))
        for y in range(SIDE, 0, -1)
    ]
    return [row.rstrip() for row in (*rows, "    " + "  ".join(str(x).center(width) for x in range(1, SIDE + 1)))]


def _board(content: object) -> Board:
    if not (isinstance(content, dict) and isinstance(listed := content.get("value"), list)):
        raise BadInput('a board is {"value": [{"id": 0, "color": "red", "shape": "star", "x": 1, "y": 1}, ...]}')
    board: list[Piece] = []
    for number, fields in enumerate(listed, 1):
        piece = _piece(fields, f"piece {number}")
        if any(other.cell == piece.cell for other in board):
            raise BadInput(f"piece {number} is the second at x={piece.x}, y={piece.y}; a cell holds one piece")
        if any(other.id == piece.id for other in board):
            raise BadInput(f"piece {number} is the second with the id {piece.id}; give each its own")
        board.append(piece)
    return tuple(board)


def _piece(fields: object, which: str) -> Piece:
    if not isinstance(fields, dict):
        raise BadInput(f"{which} must be an object with id, color, shape, x and y")
    if fields.get("image"):
        raise BadInput(f"{which} is an image; pieces that are images are level 5, which emlin does not play")
    if missing := [key for key in ("id", "color", "shape", "x", "y") if key not in fields]:
        raise BadInput(f"{which} has no {' and no '.join(missing)}")

    def whole(key: str, least: int, most: int) -> int:
        text = str(fields[key]).removesuffix(".0")
        if not (text.isascii() and text.isdigit() and least <= int(text[:20]) <= most):
            raise BadInput(f"{key} of {which} must be a whole number from {least} to {most}, not {fields[key]!r:.40}")
        return int(text[:20])

    shape, color = (parse_name(fields[key], f"{key} of {which}") for key in ("shape", "color"))
    return Piece(whole("id", 0, ID_MAX), shape, color, cell_at(whole("y", 1, SIDE), whole("x", 1, SIDE)))
