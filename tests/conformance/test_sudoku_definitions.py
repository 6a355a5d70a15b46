import re

from emlin.sudoku import canonical, check

EXAMPLE = re.compile(r"^\| `([.1-9]{81})` \| (\d) \| (\d) \| (yes|no) \|", re.MULTILINE)


def test_examples_checked_with_gsf_solver(reference_data):
    examples = EXAMPLE.findall((reference_data.parent / "spec" / "patterns-game.md").read_text(encoding="utf-8"))

    for puzzle, order, best_order, singles_only in examples:
        facts = check(puzzle)
        assert facts.minimal
        assert (facts.symmetry, facts.best_symmetry) == (int(order), int(best_order))
        assert facts.singles_only == (singles_only == "yes")
    forms = [canonical(puzzle) for puzzle, *_ in examples]
    assert [forms.index(form) for form in forms] == [0, 0, 2, 3, 3]
