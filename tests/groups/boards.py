"""Seeded puzzles and layouts, for the tests and the benchmark."""

import random
from functools import cache
from itertools import combinations

from emlin.groups import GroupPuzzle, check, layouts, minimize

FOUR = "1..4.4..2....3.1"


def puzzle_of(symbols, groups, givens=None, cell_count=None):
    """Cells are laid out sixteen to a row."""
    count = cell_count or (len(givens) if givens else max(map(max, groups)) + 1)
    cells = [divmod(cell, 16) for cell in range(count)]
    return GroupPuzzle(symbols=symbols, cells=cells, groups=groups, givens=givens or [0] * count)


def empty_grid(size):
    return layouts.assemble(size, layouts.lines(size) + layouts.boxes(size), {})


def empty_samurai():
    return layouts.assemble(9, layouts.samurai(), {})


def filled(layout, rng):
    """The layout with a random solution as its givens."""
    while True:
        cells = rng.sample(range(len(layout.cells)), len(layout.cells) // 12)
        givens = [0] * len(layout.cells)
        for cell in cells:
            seen = {givens[peer] for group in layout.groups if cell in group for peer in group}
            givens[cell] = rng.choice([value for value in range(1, layout.symbols + 1) if value not in seen] or [0])
        report = check(layout.with_values(dict(enumerate(givens))))
        if report.verdict in ("unique", "ambiguous"):
            return layout.with_values(dict(enumerate(report.solution or report.two_solutions[0])))


def thinned(puzzle, share_kept, rng):
    cells = range(len(puzzle.cells))
    return puzzle.with_values(dict.fromkeys(rng.sample(cells, round(len(cells) * (1 - share_kept))), 0))


def filled_jigsaw(size, rng):
    """A solved grid whose boxes have traded cells of equal value along their borders."""
    values = dict(zip(layouts.square(size), filled(empty_grid(size), rng).givens, strict=True))
    labels = {position: label for label, box in enumerate(layouts.boxes(size)) for position in box}
    positions = list(values)

    def borders(position, label):
        row, column = position
        return label in map(labels.get, [(row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)])

    for _ in range(size**4):
        one, other = rng.sample(positions, 2)
        if values[one] == values[other] and borders(one, labels[other]) and borders(other, labels[one]):
            labels[one], labels[other] = labels[other], labels[one]
    return layouts.assemble(size, layouts.lines(size) + layouts.regions(size, labels), values)


def random_jigsaw(size, rng):
    """An empty grid of connected regions, drawn with no regard for whether it can be filled."""
    labels = {position: label for label, box in enumerate(layouts.boxes(size)) for position in box}

    def beside(row, column):
        return [
            at for at in ((row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)) if at in labels
        ]

    def is_connected(start):
        reached = [start]
        for position in reached:
            reached += [at for at in beside(*position) if labels[at] == labels[start] and at not in reached]
        return len(reached) == size

    for _ in range(10 * size**2):
        one = rng.choice(list(labels))
        label = labels[rng.choice(beside(*one))]
        other = rng.choice([position for position in labels if labels[position] == label])
        labels[one], labels[other] = labels[other], labels[one]
        if not (is_connected(one) and is_connected(other)):
            labels[one], labels[other] = labels[other], labels[one]
    return layouts.assemble(size, layouts.lines(size) + layouts.regions(size, labels), {})


def pigeonhole(symbols):
    """One cell more than there are symbols, of which each two share a group that is otherwise their own."""
    pairs, padding = list(combinations(range(symbols + 1), 2)), symbols - 2
    starts = (symbols + 1 + padding * index for index in range(len(pairs)))
    return puzzle_of(symbols, [[*pair, *range(at, at + padding)] for pair, at in zip(pairs, starts, strict=True)])


def pandiagonal(size):
    """Rows, columns and all wrapped diagonals. There is no solution if the size is a multiple of 2 or 3."""
    span = range(size)
    diagonals = [[(row, (start + slope * row) % size) for row in span] for start in span for slope in (1, -1)]
    return layouts.assemble(size, layouts.lines(size) + diagonals, {})


def random_puzzle(rng, most_symbols=9):
    """Groups of any shape. Most layouts are drawn around a solution; some of those get a wrong given."""
    symbols = rng.randint(2, most_symbols)
    layers = rng.randint(1, symbols + 1)
    values = [cell % symbols + 1 for cell in range(symbols * layers)]
    if rng.random() < 0.2:
        groups = [rng.sample(range(len(values)), symbols) for _ in range(rng.randint(1, 3 * layers))]
        return puzzle_of(symbols, groups, [rng.randint(1, symbols) * (rng.random() < 0.1) for _ in values])
    groups = []
    for _ in range(rng.randint(1, 4)):
        columns = [rng.sample(range(first, len(values), symbols), layers) for first in range(symbols)]
        groups += [rng.sample(group, symbols) for group in zip(*columns, strict=True) if rng.random() < 0.95]
    share = rng.uniform(0.1, 0.8)
    givens = [value * (rng.random() < share) for value in values]
    if rng.random() < 0.25:
        cell = rng.randrange(len(values))
        seen = {givens[peer] for group in groups if cell in group for peer in group}
        givens[cell] = rng.choice([value for value in range(1, symbols + 1) if value not in seen] or [1])
    return puzzle_of(symbols, groups, givens)


@cache
def minimal_nines(count):
    rng = random.Random(9)
    return [minimize(filled(empty_grid(9), rng), seed=seed).puzzle for seed in range(count)]


def as_line(puzzle):
    return "".join(puzzle.label(value) if value else "." for value in puzzle.givens)
