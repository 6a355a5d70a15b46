from itertools import combinations, islice, product
from random import Random

import pytest

from emlin.sudoku import (
    Cancel,
    Cancelled,
    canonical,
    canonical_pattern,
    check,
    check_many,
    compose_deal,
    relabel,
    search,
)
from emlin.sudoku.neighbours import Move, SeenPuzzles
from tests.grids import PEERS, clue_cells, isomorph, rated, with_cell

DEAL = compose_deal(seed=1, clues=(24, 24))


def test_search_yields_sound_and_distinct_puzzles_on_the_pattern():
    puzzles = list(islice(search(DEAL, seed=1), 300))

    assert len({canonical(puzzle) for puzzle in [DEAL, *puzzles]}) == 301
    assert all(check(puzzle).minimal and clue_cells(puzzle) == clue_cells(DEAL) for puzzle in puzzles)


def test_search_depends_on_its_seed_alone():
    first, again, other = (list(islice(search(DEAL, seed=seed), 50)) for seed in (1, 1, 2))

    assert first == again != other


def test_search_ends_when_its_patience_does():
    solution = check(DEAL).solution
    never_minimal = solution[:18] + DEAL[18:]

    assert list(search(never_minimal, seed=1, patience=10)) == []


def test_search_can_be_cancelled():
    cancel = Cancel()
    puzzles = search(DEAL, seed=1, cancel=cancel)
    cancel.set()

    with pytest.raises(Cancelled):
        next(puzzles)


def test_search_refuses_an_invalid_start_at_once():
    with pytest.raises(ValueError, match="many-solutions"):
        search("." * 81, seed=1)


def with_any_digits(puzzle, cells):
    """Every way to fill the cells that repeats no digit in a house."""
    opened = "".join("." if cell in cells else digit for cell, digit in enumerate(puzzle))
    options = [set("123456789") - {opened[peer] for peer in PEERS[cell]} for cell in cells]
    for digits in product(*options):
        filled = dict(zip(cells, digits, strict=True))
        yield "".join(filled.get(cell, digit) for cell, digit in enumerate(puzzle))


def minimal_among(puzzles):
    puzzles = list(set(puzzles))
    return {puzzle for puzzle, facts in zip(puzzles, check_many(puzzles), strict=True) if facts.minimal}


@pytest.mark.parametrize("changes", [0, 1, 2])
def test_relabelling_gives_each_class_of_a_plain_enumeration_once(changes):
    random = Random(changes)
    spoilt = with_cell(DEAL, clue_cells(DEAL)[0], DEAL[clue_cells(DEAL)[1]])
    seeds = [DEAL, isomorph(DEAL, random), spoilt, *random.sample(list(rated()), 2)]
    choices = ((seed, cells) for seed in seeds for cells in combinations(clue_cells(seed), changes))
    expected = minimal_among(puzzle for choice in choices for puzzle in with_any_digits(*choice))

    found = list(relabel(seeds, changes, threads=1))

    assert sorted(map(canonical, found)) == sorted(set(map(canonical, expected))) != []
    assert set(found) <= expected
    assert list(relabel(seeds, changes, threads=3)) == found


@pytest.mark.parametrize(("changes", "samples"), [(3, 150), (4, 60)])
def test_a_wide_move_finds_what_a_plain_enumeration_finds(changes, samples):
    random, memory = Random(1), SeenPuzzles(0)
    choices = list({tuple(sorted(random.sample(clue_cells(DEAL), changes))) for _ in range(samples)})
    expected = minimal_among(
        puzzle
        for cells in choices
        for puzzle in with_any_digits(DEAL, cells)
        if all(puzzle[cell] != DEAL[cell] for cell in cells)
    )

    found = memory.keep_new(memory.explore(Move(DEAL, choices)))

    assert sorted(neighbour.puzzle for neighbour in found) == sorted(expected) != []


def test_the_memory_knows_isomorphs_and_forgets_when_it_is_full():
    def is_new(puzzle):
        return bool(memory.keep_new(memory.explore(Move(puzzle, [()]))))

    memory, other = SeenPuzzles(1), next(search(DEAL, seed=1))

    assert [is_new(puzzle) for puzzle in (DEAL, isomorph(DEAL, Random(1)), other, DEAL)] == [True, False, True, True]


def test_relabelling_refuses_too_many_changes_at_once():
    with pytest.raises(ValueError, match="from 0 to 6, not 7"):
        relabel([DEAL], 7)


def test_deals_are_legal_and_have_different_patterns():
    deals = [compose_deal(seed=seed) for seed in range(8)]

    for facts in map(check, deals):
        assert facts.minimal
        assert facts.singles_only
        assert 19 <= facts.clues <= 29
        assert 2 <= facts.symmetry == facts.best_symmetry
    assert len(set(map(canonical_pattern, deals))) == len(deals)
    assert compose_deal(seed=0) == deals[0]


@pytest.mark.parametrize(("clues", "symmetry"), [(21, 2), (26, 2), (23, 4), (24, 8), (24, 1), (28, 2), (29, 2)])
def test_a_deal_keeps_to_its_ranges(clues, symmetry):
    facts = check(compose_deal(seed=1, clues=(clues, clues), symmetry=(symmetry, symmetry)))

    assert (facts.clues, facts.symmetry, facts.minimal, facts.singles_only) == (clues, symmetry, True, True)


@pytest.mark.parametrize(
    ("clues", "symmetry"), [((25, 24), (2, 8)), ((19, 29), (5, 7)), ((22, 23), (8, 8)), ((-5, 0), (2, 8))]
)
def test_ranges_that_hold_no_deal_give_none(clues, symmetry):
    assert compose_deal(seed=1, clues=clues, symmetry=symmetry) is None
