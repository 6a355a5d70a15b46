"""Reads and writes positions as files hold them, with `rows[y][x]` drawn in W, B and dots."""

import json
from typing import Any

from emlin.errors import BadInput
from emlin.quadrature.rules import SIZE, Board, Game, Move, Repetition

_POINTS = ".WB"


def rows_of(board: Board) -> list[str]:
    return ["".join(_POINTS[point] for point in row) for row in zip(*board, strict=True)]


def board_of(rows: list[str]) -> Board:
    """Turn rows of text into a board. Raises ValueError."""
    if len(rows) != SIZE:
        raise ValueError(f"there must be {SIZE} rows, not {len(rows)}")
    for y, row in enumerate(rows):
        if len(row) != SIZE or set(row.upper()) - set(_POINTS):
            raise ValueError(f"row {y} is {row[:40]!r}; it must be {SIZE} of W, B and .")
    return [[_POINTS.index(point.upper()) for point in column] for column in zip(*rows, strict=True)]


def read_position(text: str, repetition: Repetition = "forbid") -> Game:
    """Parse a JSON object with `rows`, and perhaps `markers`, `to_move` and moves then `played`. Raises BadInput."""
    try:
        entry = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise BadInput(f"the position is not JSON: {error}") from None
    if not isinstance(entry, dict) or "rows" not in entry:
        raise BadInput("a position is one JSON object with rows, markers, to_move and played")
    fields: dict[str, Any] = {"markers": [0, 0], "to_move": 1, "played": []} | entry
    for name, kind in (("rows", str), ("markers", int), ("played", str)):
        if not (isinstance(fields[name], list) and all(type(each) is kind for each in fields[name])):
            raise BadInput(f"the position's {name} must be a list of {'texts' if kind is str else 'whole numbers'}")
    if type(fields["to_move"]) is not int:
        raise BadInput("the position's to_move must be 1 for White or 2 for Black")
    try:
        board = board_of(fields["rows"])
        if min(sum(column.count(side) for column in board) for side in (1, 2)) <= 2:
            raise ValueError("a side with two men or fewer has already lost")
        game = Game(board, fields["markers"], fields["to_move"], repetition)
        for ply in fields["played"]:
            game.play(None if ply == "skip" else Move.parse(ply))
    except ValueError as error:
        raise BadInput(f"bad position: {error}") from None
    return game
