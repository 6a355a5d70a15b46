"""Seeded sudoku grids, and slow but plain models of the rules to compare the C code with."""

from functools import cache
from pathlib import Path

from emlin.sudoku import check

FIXTURES = Path(__file__).parent / "fixtures" / "sudoku"

HOUSES = [
    *([9 * row + column for column in range(9)] for row in range(9)),
    *([9 * row + column for row in range(9)] for column in range(9)),
    *([corner + offset for offset in (0, 1, 2, 9, 10, 11, 18, 19, 20)] for corner in (0, 3, 6, 27, 30, 33, 54, 57, 60)),
]
PEERS = [{peer for house in HOUSES if cell in house for peer in house} - {cell} for cell in range(81)]

MOTIONS = {
    "quarter turn": lambda r, c: (c, 8 - r),
    "half turn": lambda r, c: (8 - r, 8 - c),
    "left to right": lambda r, c: (r, 8 - c),
    "top to bottom": lambda r, c: (8 - r, c),
    "diagonal": lambda r, c: (c, r),
    "antidiagonal": lambda r, c: (8 - c, 8 - r),
}


@cache
def rated():
    """Puzzles of every band, easiest first, each with the rating that Sudoku Explainer gives it."""
    return dict(line.split() for line in (FIXTURES / "rated.txt").read_text().splitlines())


def rated_between(low, high):
    return [puzzle for puzzle, rating in rated().items() if low <= float(rating.split("/")[0]) <= high]


def with_cell(puzzle, cell, digit):
    return puzzle[:cell] + digit + puzzle[cell + 1 :]


def clue_cells(puzzle):
    return [cell for cell in range(81) if puzzle[cell] != "."]


def isomorph(puzzle, random):
    def lines():
        return [3 * band + line for band in random.sample(range(3), 3) for line in random.sample(range(3), 3)]

    rows, columns = lines(), lines()
    down, across = random.choice([(9, 1), (1, 9)])
    renaming = str.maketrans("123456789", "".join(random.sample("123456789", 9)))
    return "".join(puzzle[down * row + across * column] for row in rows for column in columns).translate(renaming)


def solved_grid(random):
    return isomorph(check(random.choice(list(rated()))).solution, random)


def on_cells(grid, cells):
    return "".join(digit if cell in cells else "." for cell, digit in enumerate(grid))


def symmetric_cells(random, motions, at_least):
    cells = set()
    while len(cells) < at_least:
        cells.add(random.randrange(81))
        for motion in motions * 3:
            cells |= {9 * row + column for row, column in (MOTIONS[motion](*divmod(cell, 9)) for cell in cells)}
    return cells


def junk(random, clues):
    """Any digits anywhere, clashes and all."""
    digits = "123456789"[: random.randint(2, 9)]
    return on_cells(random.choices(digits, k=81), set(random.sample(range(81), clues)))


def candidates(puzzle):
    return {
        cell: set("123456789") - {puzzle[peer] for peer in PEERS[cell]} for cell in range(81) if puzzle[cell] == "."
    }


def after_singles(puzzle):
    while True:
        options = candidates(puzzle)
        moves = [(cell, *digits) for cell, digits in options.items() if len(digits) == 1]
        for house in HOUSES:
            for digit in "123456789":
                places = [cell for cell in house if digit in options.get(cell, ())]
                moves += [(places[0], digit)] if len(places) == 1 else []
        if not moves:
            return puzzle
        puzzle = with_cell(puzzle, *moves[0])


def solutions(puzzle):
    def fill(grid):
        options = candidates(grid)
        if not options:
            yield grid
            return
        cell = min(options, key=lambda cell: len(options[cell]))
        for digit in sorted(options[cell]):
            yield from fill(with_cell(grid, cell, digit))

    if all(puzzle[cell] != puzzle[peer] for cell in clue_cells(puzzle) for peer in PEERS[cell]):
        yield from fill(puzzle)
