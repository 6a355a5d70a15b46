from random import Random

import pytest

from emlin.sudoku.reading import MAX_LINE_LENGTH, Puzzles, Reader
from tests.grids import rated

FIRST, SECOND = list(rated())[:2]


def read(*pieces):
    puzzles, faults = Puzzles(), []
    reader = Reader(puzzles, lambda line, cause: faults.append(f"{line}: {cause}"))
    for piece in pieces:
        reader.feed(piece)
    reader.finish()
    return list(zip(puzzles.line_numbers, puzzles.dotted(), strict=True)), faults


def rows(puzzle, layout="#########"):
    return [layout.replace("#", "{}").format(*puzzle[start : start + 9]) for start in range(0, 81, 9)]


def framed(puzzle, layout, border):
    lines = rows(puzzle, layout)
    return "\n".join([border, *lines[:3], border, *lines[3:6], border, *lines[6:], border])


LINES = {
    "plain": FIRST,
    "zeros": FIRST.replace(".", "0"),
    "dashes": FIRST.replace(".", "-"),
    "underscores": FIRST.replace(".", "_"),
    "rating": f"{FIRST} ED=9.2/9.2/3.4",
    "listing": f"{FIRST} #   1    2.0/1.2/1.2 - ada",
    "no gap": f"{FIRST}ED=9.2/9.2/3.4",
    "indented": f"\t \xa0{FIRST}",
    "quoted column": f'"{FIRST}",9.2',
    "code tags": f"[code]{FIRST}[/code]",
    "spaced": " ".join(FIRST),
    "rows apart": "|".join(rows(FIRST)),
}
GRIDS = {
    "bare": "\n".join(rows(FIRST)),
    "forum": "[code]\n" + "\n".join(rows(FIRST, "# # # # # # # # #")) + "  ED=1.2/1.2/1.2\n[/code]",
    "plus frame": framed(FIRST, "| # # # | # # # | # # # |", "+-------+-------+-------+"),
    "star frame": framed(FIRST, " |###|###|###|", " *-----------*"),
    "dot frame": framed(FIRST, "| # # # | # # # | # # # |", ".-------.-------.-------."),
    "box drawing": framed(FIRST, "│ # # # │ # # # │ # # # │", "├───────┼───────┼───────┤"),
    "gaps between bands": framed(FIRST, "### ### ###", ""),
    "spreadsheet": "\n".join(rows(FIRST, "#,#,#,#,#,#,#,#,#")).replace(".", ""),
    "tabs": "\n".join(rows(FIRST, "#\t#\t#\t#\t#\t#\t#\t#\t#")).replace(".", ""),
}
FAULTS = {
    "title": ("My hardest puzzles", "if this line is a title"),
    "short": (FIRST[:80], "starts with 80"),
    "short, then a count": (f"{FIRST[:80]} 1", "starts with 80"),
    "short, then a rating": (f"{FIRST[:80]} 9.2/9.2/3.4", "starts with 80"),
    "long": (f"{FIRST}1", "starts with 82"),
    "letter": (f"{FIRST[:40]}o{FIRST[41:]}", "character 41 is 'o'"),
    "numbered": (f"17 {FIRST}", "must come first"),
    "named": (f"ada,{FIRST}", "must come first"),
    "utf-16": ("\0".join(FIRST), "UTF-16"),
    "endless": (f"{FIRST} {'x' * MAX_LINE_LENGTH}", "longer than the limit of 1024"),
    "half a grid": ("\n".join(rows(FIRST)[:5]), "the one that starts here has 5"),
}


@pytest.mark.parametrize("text", [*LINES.values(), *GRIDS.values()], ids=[*LINES, *GRIDS])
def test_a_puzzle_is_read_however_it_is_laid_out(text):
    puzzles, faults = read(f"{text}\n{SECOND}")

    assert ([cells for _, cells in puzzles], faults) == ([FIRST, SECOND], [])


def test_blank_lines_and_comments_are_skipped_but_counted():
    assert read(f"# {SECOND}\n\n  \n{FIRST}\n// note\n{SECOND}\n\n") == ([(4, FIRST), (6, SECOND)], [])


@pytest.mark.parametrize(("text", "cause"), FAULTS.values(), ids=FAULTS)
def test_a_bad_line_is_reported_by_number_and_spoils_no_other(text, cause):
    puzzles, [fault] = read(f"{FIRST}\n{text}\n{SECOND}\n")

    assert [cells for _, cells in puzzles] == [FIRST, SECOND]
    assert fault.startswith("2: ")
    assert cause in fault


def test_a_line_may_be_exactly_as_long_as_the_limit():
    assert read(f"{FIRST} ".ljust(MAX_LINE_LENGTH, "x")) == ([(1, FIRST)], [])


@pytest.mark.parametrize("row", ["12345678", "1234567891", "1234o6789"])
def test_a_bad_row_spoils_only_its_own_grid(row):
    spoilt = rows(FIRST)
    spoilt[3] = row

    puzzles, [fault] = read("\n".join([*spoilt, *rows(SECOND)]))

    assert puzzles == [(10, SECOND)]
    assert fault.startswith("4: ")


def test_a_grid_with_a_row_missing_does_not_borrow_one_from_the_next():
    puzzles, faults = read("\n".join([*rows(FIRST)[:8], "", *rows(SECOND)]))

    assert (puzzles, faults) == ([(10, SECOND)], ["1: a grid has nine rows, but the one that starts here has 8"])


def test_the_result_does_not_depend_on_how_the_text_arrives():
    random = Random(1)
    parts = [*LINES.values(), *GRIDS.values(), *(text for text, _ in FAULTS.values()), "", "# note"]
    for _ in range(100):
        text = "\n".join(random.choices(parts, k=8))
        cuts = [0, *sorted(random.sample(range(len(text)), 20)), len(text)]

        assert read(*map(text.__getitem__, map(slice, cuts, cuts[1:]))) == read(text)


def test_losing_or_gaining_a_cell_never_passes_in_silence():
    random = Random(2)
    layouts = [LINES["plain"], LINES["spaced"], GRIDS["bare"], GRIDS["plus frame"], GRIDS["gaps between bands"]]
    for text in layouts * 100:
        spot = random.choice([spot for spot, character in enumerate(text) if character in "123456789."])
        spoilt = text[:spot] + random.choice(["", "55", "q", "\ufffd"]) + text[spot + 1 :]

        puzzles, faults = read(spoilt)

        assert not puzzles, spoilt
        assert faults


def test_any_text_gives_only_whole_puzzles():
    random = Random(3)
    scraps = [*'0123456789....-_x*|+=,;"[]#/ \t\n\n\0\x1c\u2028é', "ED=", FIRST[:9], FIRST]
    puzzles, _ = read("".join(random.choices(scraps, k=100_000)))

    assert puzzles
    assert all(len(cells) == 81 and set(cells) <= set("123456789.") for _, cells in puzzles)


@pytest.mark.parametrize("title", ["My hardest of 2031", "puzzle,rating", '"Quizzes";"Solutions"'])
@pytest.mark.parametrize("puzzle", [FIRST, f'"{FIRST}",9.2', "\n".join(rows(FIRST))])
def test_words_are_a_title_only_above_the_first_puzzle(title, puzzle):
    assert read(f"# list\n{title}\n\n{puzzle}") == ([(4, FIRST)], [])
    assert [len(read(text)[1]) for text in (title, f"{puzzle}\n{title}", f"{title}\n{title}\n{puzzle}")] == [1, 1, 2]
