import math
from collections import Counter
from itertools import combinations, islice, product
from random import Random
from unittest.mock import Mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from emlin.errors import BadInput
from emlin.rulegame.board import CELLS, COLORS, SHAPES
from emlin.rulegame.generators import ListedBoards, RandomBoards, assignment, completions
from tests.rulegame.plans import board

DRAWS = 20_000


def is_uniform(draws, outcomes):
    """Pearson's test at about one in a thousand, by Wilson and Hilferty's approximation."""
    counts, freedom = Counter(draws), len(outcomes) - 1
    assert counts.keys() <= set(outcomes)
    expected = counts.total() / len(outcomes)
    statistic = sum((counts[outcome] - expected) ** 2 / expected for outcome in outcomes)
    return statistic < freedom * (1 - 2 / (9 * freedom) + 3.09 * math.sqrt(2 / (9 * freedom))) ** 3


def exactly(count):
    return range(count, count + 1)


def dealt(*ranges):
    return list(islice(RandomBoards(*ranges).checked().deal(Random(9)), DRAWS))


def assignments(palette, pieces, wanted):
    return [names for names in product(palette, repeat=pieces) if wanted in (0, len(set(names)))]


def by_the_original_method(rng, pieces, wanted):
    chosen = rng.sample(COLORS, wanted)
    colors = rng.choices(chosen, k=pieces)
    for place, color in zip(rng.sample(range(pieces), wanted), chosen, strict=True):
        colors[place] = color
    return tuple(colors)


@pytest.mark.parametrize(("pieces", "wanted"), [(3, 0), (4, 2), (5, 2), (5, 3)])
def test_colourings_and_shapes_are_uniform_where_the_original_method_is_not(pieces, wanted):
    boards, rng = dealt(exactly(pieces), exactly(wanted), exactly(wanted)), Random(9)

    assert is_uniform((tuple(piece.color for piece in each) for each in boards), assignments(COLORS, pieces, wanted))
    assert is_uniform((tuple(piece.shape for piece in each) for each in boards), assignments(SHAPES, pieces, wanted))
    assert is_uniform(((each[0].shape, each[0].color) for each in boards), list(product(SHAPES, COLORS)))
    if wanted:
        theirs = (by_the_original_method(rng, pieces, wanted) for _ in range(DRAWS))
        assert not is_uniform(theirs, assignments(COLORS, pieces, wanted))


@pytest.mark.parametrize(("pieces", "wanted"), [(1, 1), (4, 0), (4, 2), (4, 4), (6, 3)])
def test_each_assignment_is_given_by_exactly_one_of_the_integers_drawn(pieces, wanted):
    expected = assignments(COLORS, pieces, wanted)
    rng = Mock(randrange=Mock(side_effect=range(len(expected))))

    assert sorted(tuple(assignment(rng, COLORS, pieces, wanted)) for _ in expected) == sorted(expected)
    assert {call.args for call in rng.randrange.call_args_list} == {(len(expected),)}


def test_four_pieces_have_84_colourings_in_two_colours():
    assert completions(4, 0, 2, 4) == 84


def test_sets_of_cells_are_uniform():
    assert is_uniform((tuple(piece.cell for piece in each) for each in dealt(exactly(2))), list(combinations(CELLS, 2)))


def test_the_three_counts_are_uniform_and_independent():
    ranges = range(4, 7), range(1, 5), range(2, 4)
    counts = ((len(b), len({p.shape for p in b}), len({p.color for p in b})) for b in dealt(*ranges))

    assert is_uniform(counts, list(product(*ranges)))


@given(st.integers(1, 36), st.integers(0, 3), st.integers())
def test_a_board_has_exactly_the_colours_asked_for_even_if_nearly_all_differ(pieces, fewer, seed):
    wanted, palette = max(1, pieces - fewer), tuple(f"C{number}" for number in range(40))
    boards = RandomBoards(exactly(pieces), color_counts=exactly(wanted), colors=palette).checked()

    first = next(boards.deal(Random(seed)))

    assert len({piece.color for piece in first}) == wanted
    assert [(piece.id, piece.cell) for piece in first] == list(enumerate(sorted({piece.cell for piece in first})))
    assert first == next(boards.deal(Random(seed)))


@pytest.mark.parametrize(
    ("ranges", "reason"),
    [
        ((range(3, 9), exactly(4)), "max_shapes is 4, but a board may have only 3"),
        ((exactly(9), exactly(1), exactly(5)), "only 4 colors"),
        ((range(30, 38),), "1 to 36"),
        ((range(5, 4),), "min_objects is 5"),
    ],
)
def test_impossible_ranges_are_refused(ranges, reason):
    with pytest.raises(BadInput, match=reason):
        RandomBoards(*ranges).checked()


def test_listed_boards_are_shuffled_anew_for_each_pass():
    boards = tuple(board(f"red star {cell}") for cell in range(1, 7))
    dealing = ListedBoards(boards, is_shuffled=True).deal(Random(1))

    passes = [tuple(islice(dealing, 6)) for _ in range(3)]

    assert len(set(passes)) == 3
    assert all(sorted(each) == list(boards) for each in passes)
