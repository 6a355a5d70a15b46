"""Deals random or listed boards. A random choice draws one integer and decodes it, so it is exactly uniform."""

from collections.abc import Iterator, Sequence
from functools import cache
from math import perm
from random import Random
from typing import NamedTuple, TypeVar

from emlin.errors import BadInput
from emlin.rulegame.board import CELLS, COLORS, SHAPES, Board, Piece, parse_name

PALETTE_MAX = 200
ANY_NUMBER = range(1)  # A count of 0 leaves the attribute unconstrained.

Item = TypeVar("Item")


def arrangement(rng: Random, items: Sequence[Item], count: int) -> list[Item]:
    """Choose that many different items, in random order."""
    rank, left, taken = rng.randrange(perm(len(items), count)), list(items), []
    for _ in range(count):
        rank, index = divmod(rank, len(left))
        taken.append(left.pop(index))
    return taken


@cache
def completions(pieces: int, used: int, wanted: int, palette: int) -> int:
    """Count the ways to name this many more pieces, with `used` names seen, so that exactly `wanted` are seen."""
    if not pieces or used > wanted:
        return int(used == wanted)
    repeating = used * completions(pieces - 1, used, wanted, palette)
    return repeating + (palette - used) * completions(pieces - 1, used + 1, wanted, palette)


def assignment(rng: Random, palette: Sequence[str], pieces: int, wanted: int) -> list[str]:
    """Choose a name for each piece, using exactly `wanted` different ones or, if that is 0, any number."""
    size, names = len(palette), []
    if not wanted:
        rank = rng.randrange(size**pieces)
        for _ in range(pieces):
            rank, index = divmod(rank, size)
            names.append(palette[index])
        return names
    rank, seen, unseen = rng.randrange(completions(pieces, 0, wanted, size)), list[str](), list(palette)
    for left in reversed(range(pieces)):
        repeating = len(seen) * completions(left, len(seen), wanted, size)
        if rank < repeating:
            rank, index = divmod(rank, len(seen))
            names.append(seen[index])
        else:
            rank, index = divmod(rank - repeating, len(unseen))
            seen.append(unseen.pop(index))
            names.append(seen[-1])
    return names


class RandomBoards(NamedTuple):
    """Deals random boards, as the original's generator 2 does, or its generator 1 if the counts are unconstrained."""

    pieces: range
    shape_counts: range = ANY_NUMBER
    color_counts: range = ANY_NUMBER
    shapes: tuple[str, ...] = SHAPES
    colors: tuple[str, ...] = COLORS

    def checked(self) -> "RandomBoards":
        """Return this generator, or raise BadInput if its ranges ask for a board that cannot exist."""
        for name, counts in (("objects", self.pieces), ("shapes", self.shape_counts), ("colors", self.color_counts)):
            if not counts:
                raise BadInput(f"min_{name} is {counts.start}, which is more than max_{name}, {counts.stop - 1}")
        if self.pieces[0] < 1 or self.pieces[-1] > len(CELLS):
            raise BadInput(f"a board has 1 to {len(CELLS)} pieces, so min_objects and max_objects must be within that")
        for name, most, palette in (
            ("shapes", self.shape_counts[-1], self.shapes),
            ("colors", self.color_counts[-1], self.colors),
        ):
            if most > self.pieces[0]:
                raise BadInput(f"max_{name} is {most}, but a board may have only {self.pieces[0]} pieces (min_objects)")
            if most > len(palette):
                raise BadInput(f"max_{name} is {most}, but there are only {len(palette)} {name}; name more in {name}")
        return self

    def deal(self, rng: Random) -> Iterator[Board]:
        while True:
            count = rng.choice(self.pieces)
            cells = sorted(arrangement(rng, CELLS, count))
            shapes = assignment(rng, self.shapes, count, rng.choice(self.shape_counts))
            colors = assignment(rng, self.colors, count, rng.choice(self.color_counts))
            yield tuple(map(Piece._make, zip(range(count), shapes, colors, cells, strict=True)))


class ListedBoards(NamedTuple):
    boards: tuple[Board, ...]
    is_shuffled: bool = False

    @property
    def shapes(self) -> tuple[str, ...]:
        return _palette({piece.shape for board in self.boards for piece in board}, SHAPES)

    @property
    def colors(self) -> tuple[str, ...]:
        return _palette({piece.color for board in self.boards for piece in board}, COLORS)

    def deal(self, rng: Random) -> Iterator[Board]:
        while True:
            yield from arrangement(rng, self.boards, len(self.boards)) if self.is_shuffled else self.boards


Boards = RandomBoards | ListedBoards


def _palette(used: set[str], standard: tuple[str, ...]) -> tuple[str, ...]:
    return standard if used <= set(standard) else tuple(sorted(used))


def parse_palette(text: str, what: str) -> tuple[str, ...]:
    """Read a list of names with semicolons between them. Raises BadInput."""
    names = [parse_name(name, f"each of the {what}") for name in text.split(";") if name.strip()]
    if "*" in text:
        raise BadInput(f"emlin does not expand the wildcard in {what}; list the names, with ; between them")
    if "," in text:
        raise BadInput(f"the names in {what} must have ; between them, not commas")
    if not 0 < len(names) <= PALETTE_MAX:
        raise BadInput(f"{what} must hold 1 to {PALETTE_MAX} names, with ; between them")
    if twice := [name for name in names if names.count(name) > 1]:
        raise BadInput(f"{twice[0]} is in {what} twice")
    return tuple(names)
