from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from random import Random

import pytest

from emlin.sudoku import Check, canonical, canonical_pattern, check
from tests.grids import (
    after_singles,
    clue_cells,
    isomorph,
    junk,
    on_cells,
    rated,
    rated_between,
    solutions,
    solved_grid,
    symmetric_cells,
    with_cell,
)

PUZZLE = rated_between(1.5, 1.5)[0]
EMPTY = "." * 81


def test_verdict_and_solution_agree_with_a_plain_solver():
    random = Random(1)
    verdicts = set()
    for _ in range(150):
        puzzle = on_cells(solved_grid(random), set(random.sample(range(81), random.randint(32, 50))))
        if random.random() < 0.4:
            puzzle = with_cell(puzzle, random.randrange(81), random.choice("123456789"))
        found = list(islice(solutions(puzzle), 2))

        facts = check(puzzle)

        assert facts.verdict == ("no-solution", "unique", "many-solutions")[len(found)]
        assert facts.solution == (found[0] if len(found) == 1 else None)
        verdicts.add(facts.verdict)
    assert len(verdicts) == 3


@pytest.mark.parametrize("other", [8, 72, 10], ids=["row", "column", "box"])
def test_clashing_clues_have_no_solution(other):
    assert check(with_cell(with_cell(EMPTY, 0, "5"), other, "5")).verdict == "no-solution"


def test_a_contradiction_is_found_among_millions_of_harmless_guesses():
    three_digits_for_two_cells = [
        "1........",
        "2........",
        "3........",
        ".1.......",
        ".2.......",
        ".3.......",
        "..4......",
        ".........",
        ".........",
    ]
    random = Random(2)
    for _ in range(50):
        assert check(isomorph("".join(three_digits_for_two_cells), random)).verdict == "no-solution"


def test_empty_and_full_grids():
    solution = check(PUZZLE).solution

    assert check(EMPTY) == Check("many-solutions", None, False, None, False, 0, 8, 8)
    assert check(solution) == Check("unique", solution, False, 0, True, 81, 8, 8)
    assert check("1" * 81).verdict == "no-solution"


def test_the_removable_clue_is_the_first_that_leaves_one_solution():
    random = Random(3)
    for puzzle in random.sample(list(rated()), 30):
        cell = random.randrange(81)
        puzzle = with_cell(puzzle, cell, check(puzzle).solution[cell])
        spare = [cell for cell in clue_cells(puzzle) if check(with_cell(puzzle, cell, ".")).verdict == "unique"]

        facts = check(puzzle)

        assert (facts.minimal, facts.removable) == (not spare, min(spare, default=None))


def test_singles_only_means_that_naked_and_hidden_singles_fill_the_grid():
    puzzles = rated_between(1.0, 3.0)
    expected = ["." not in after_singles(puzzle) for puzzle in puzzles]

    assert [check(puzzle).singles_only for puzzle in puzzles] == expected
    assert set(expected) == {True, False}


@pytest.mark.parametrize(
    ("motions", "order"),
    [
        ([], 1),
        (["half turn"], 2),
        (["left to right"], 2),
        (["top to bottom"], 2),
        (["diagonal"], 2),
        (["antidiagonal"], 2),
        (["quarter turn"], 4),
        (["diagonal", "antidiagonal"], 4),
        (["left to right", "top to bottom"], 4),
        (["diagonal", "left to right"], 8),
    ],
)
def test_symmetry_counts_motions_and_the_best_survives_shuffling(motions, order):
    random = Random(4)
    puzzle = on_cells(solved_grid(random), symmetric_cells(random, motions, 36))

    facts = check(puzzle)

    assert facts.symmetry == order <= facts.best_symmetry
    assert {check(isomorph(puzzle, random)).best_symmetry for _ in range(200)} == {facts.best_symmetry}


def test_isomorphs_share_their_canonical_forms():
    random = Random(5)
    for puzzle in [*rated(), *(junk(random, clues) for clues in range(70)), solved_grid(random)]:
        for form in (canonical, canonical_pattern):
            assert form(isomorph(puzzle, random)) == form(puzzle) == form(form(puzzle)) <= puzzle


def test_canonical_pattern_ignores_digits_and_canonical_does_not():
    cell = clue_cells(PUZZLE)[0]
    changed = with_cell(PUZZLE, cell, "2" if PUZZLE[cell] == "1" else "1")

    assert canonical_pattern(changed) == canonical_pattern(PUZZLE)
    assert canonical(changed) != canonical(PUZZLE)


def test_canonical_forms_of_degenerate_grids():
    assert canonical(EMPTY) == canonical_pattern(EMPTY) == EMPTY
    assert canonical("7" * 81) == canonical_pattern(check(PUZZLE).solution) == "1" * 81


@pytest.mark.parametrize("function", [check, canonical, canonical_pattern])
def test_zero_is_an_empty_cell(function):
    assert function(PUZZLE.replace(".", "0")) == function(PUZZLE)


@pytest.mark.parametrize("function", [check, canonical, canonical_pattern])
@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (PUZZLE[:80], "this has 80 characters"),
        (PUZZLE + "\n", "this has 82 characters"),
        (with_cell(PUZZLE, 4, "x"), "character 5 is 'x'"),
        (with_cell(PUZZLE, 80, "\0"), r"character 81 is '\\x00'"),
        (with_cell(PUZZLE, 0, "\N{ARABIC-INDIC DIGIT THREE}"), "character 1 is"),
        (PUZZLE.encode(), "not bytes"),
    ],
)
def test_anything_but_a_puzzle_is_refused_with_the_cause(function, text, cause):
    with pytest.raises(ValueError, match=cause):
        function(text)


def test_threads_get_the_same_answers():
    def facts(puzzle):
        return check(puzzle), canonical(puzzle), canonical_pattern(puzzle)

    puzzles = list(rated()) * 5
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(facts, puzzles)) == list(map(facts, puzzles))
