"""A Sudoku Explainer rating, held in whole tenths."""

from typing import NamedTuple


def show_tenths(tenths: int) -> str:
    return f"{tenths // 10}.{tenths % 10}"


def parse_tenths(text: str) -> int:
    """Read a number with exactly one decimal, such as 9.2. Raises ValueError."""
    whole, _, tenth = text.strip().partition(".")
    if not (text.isascii() and whole.isdigit() and len(whole) <= 2 and tenth.isdigit() and len(tenth) == 1):
        raise ValueError(f"{text!r} is not a rating value; write it with one decimal, as in 9.2")
    return int(whole + tenth)


class Rating(NamedTuple):
    """ER/EP/ED in tenths. Ratings order as tuples do: by ER, then EP, then ED."""

    er: int
    ep: int
    ed: int

    @classmethod
    def parse(cls, text: str) -> "Rating":
        """Read "9.2/9.2/3.4". Raises ValueError."""
        values = text.split("/")
        if len(values) != 3:
            raise ValueError(f"{text!r} is not a rating; write ER/EP/ED, as in 9.2/9.2/3.4")
        return cls(*map(parse_tenths, values))

    def __str__(self) -> str:
        return "/".join(map(show_tenths, self))
