from itertools import islice, product

import pytest

from emlin.sudoku import Cancel, Cancelled, canonical, canonical_pattern, check, compose_deal, search
from emlin.sudoku.neighbours import relabel
from tests.grids import clue_cells, with_cell

DEAL = compose_deal(seed=1, clues=(24, 24))


def test_search_yields_sound_and_distinct_puzzles_on_the_pattern():
    puzzles = list(islice(search(DEAL, seed=1), 300))

    assert len({canonical(puzzle) for puzzle in [DEAL, *puzzles]}) == 301
    assert all(check(puzzle).minimal and clue_cells(puzzle) == clue_cells(DEAL) for puzzle in puzzles)


def test_search_depends_on_its_seed_alone():
    first, again, other = (list(islice(search(DEAL, seed=seed), 50)) for seed in (1, 1, 2))

    assert first == again != other


def test_search_ends_when_no_neighbour_is_left():
    solution = check(DEAL).solution
    never_minimal = solution[:54] + DEAL[54:]

    assert list(search(never_minimal, seed=1, patience=None)) == []


def test_search_can_be_cancelled():
    cancel = Cancel()
    puzzles = search(DEAL, seed=1, cancel=cancel)
    cancel.set()

    with pytest.raises(Cancelled):
        next(puzzles)


def test_search_refuses_an_invalid_start_at_once():
    with pytest.raises(ValueError, match="many-solutions"):
        search("." * 81, seed=1)


def test_relabelling_finds_what_trying_every_pair_of_digits_finds():
    clues, found, expected = clue_cells(DEAL), [], []
    for index, first in enumerate(clues[:6]):
        found += relabel(DEAL, (first,))
        for second, one, other in product(clues[index + 1 :], "123456789", "123456789"):
            puzzle = with_cell(with_cell(DEAL, first, one), second, other)
            if one != DEAL[first] and other != DEAL[second] and check(puzzle).minimal:
                expected.append(puzzle)

    assert found == expected != []


def test_deals_are_legal_and_have_different_patterns():
    deals = [compose_deal(seed=seed) for seed in range(20)]

    for facts in map(check, deals):
        assert facts.minimal
        assert facts.singles_only
        assert 19 <= facts.clues <= 29
        assert 2 <= facts.symmetry == facts.best_symmetry
    assert len(set(map(canonical_pattern, deals))) == len(deals)
    assert compose_deal(seed=0) == deals[0]


@pytest.mark.parametrize(("clues", "symmetry"), [(21, 2), (26, 2), (23, 4), (24, 8), (24, 1)])
def test_a_deal_keeps_to_its_ranges(clues, symmetry):
    facts = check(compose_deal(seed=1, clues=(clues, clues), symmetry=(symmetry, symmetry)))

    assert (facts.clues, facts.symmetry) == (clues, symmetry)


@pytest.mark.parametrize(
    ("clues", "symmetry"), [((25, 24), (2, 8)), ((19, 29), (5, 7)), ((22, 23), (8, 8)), ((-5, 0), (2, 8))]
)
def test_ranges_that_hold_no_deal_give_none(clues, symmetry):
    assert compose_deal(seed=1, clues=clues, symmetry=symmetry) is None
