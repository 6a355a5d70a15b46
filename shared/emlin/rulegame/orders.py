"""The rule language's orders, which rank the cells: the built-in ones, and those that a rule file defines."""

from collections.abc import Callable
from functools import cache
from itertools import groupby

from emlin.errors import BadInput
from emlin.rulegame.board import BUCKETS, CELLS, Moves, column_of, moves_from, row_of, squared_distance
from emlin.rulegame.tokens import Tokens

Order = tuple[Moves, ...]  # The cells of each rank, from the best.


def _to_nearest_bucket(cell: int) -> int:
    return min(squared_distance(cell, bucket) for bucket in BUCKETS)


BUILT_IN: dict[str, Callable[[int], tuple[int, ...]]] = {
    "T": lambda cell: (-row_of(cell),),
    "B": lambda cell: (row_of(cell),),
    "L": lambda cell: (column_of(cell),),
    "R": lambda cell: (-column_of(cell),),
    "L1": lambda cell: (-row_of(cell), column_of(cell)),
    "L2": lambda cell: (-row_of(cell), -column_of(cell)),
    "L3": lambda cell: (-column_of(cell), -row_of(cell)),
    "L4": lambda cell: (column_of(cell), -row_of(cell)),
    "NearestObject": lambda cell: (_to_nearest_bucket(cell),),
    "Farthest": lambda cell: (-_to_nearest_bucket(cell),),
}


@cache
def built_in(name: str) -> Order:
    rank = BUILT_IN[name]
    return tuple(moves_from(tied) for _, tied in groupby(sorted(CELLS, key=rank), rank))


def parse_cell(tokens: Tokens, wanted: str = "a cell number") -> int:
    if (cell := tokens.number(wanted)) not in CELLS:
        raise BadInput(f"there is no cell {cell}; they are numbered from 1 to {len(CELLS)}")
    return cell


def parse_order(tokens: Tokens) -> Order:
    """Read the list of ranks that follows `Order Name=`."""
    if tokens.peek() != "[":
        tokens.fail("a list of cells, as in [31, [25,32], 19]")
    ranks = tokens.one_or_list(lambda: tokens.one_or_list(lambda: parse_cell(tokens)))
    left_out = set(CELLS)
    for cell in (cell for rank in ranks for cell in rank):
        if cell not in left_out:
            raise BadInput(f"cell {cell} is in the order twice")
        left_out.remove(cell)
    return (*map(moves_from, ranks), moves_from(left_out))
