import json
import random
from contextlib import suppress
from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from emlin.errors import BadInput
from emlin.groups import draw, layouts, lz_string, read, read_all
from tests.groups import boards
from tests.groups.boards import FOUR, as_line

NINE = as_line(boards.minimal_nines(30)[0])
ROWS = [NINE[start : start + 9] for start in range(0, 81, 9)]
BOXED = ["|" + "|".join(" ".join(row[at : at + 3]) for at in (0, 3, 6)) + "|" for row in ROWS]
REGIONS = "aaabccabcdbbcddd"
# FOUR, packed by the lz-string library.
PACKED = (
    "N4IgzglgXgpiBcAWANCALhNAbO8QC0BDQH0ABnwIUBBwQAAJBeDcCE9kVAcwCcIATBAbW9ADdCWAK64AjCwj8YAOwRpWogL7JgKtapCCRuFCGZTZ8"
    "xTCUBdZH3VahohHoPS58BctXrzlgbdwAmSU7Gbhohnlaa2nbwAMwBRi4mHhE+CBL6hs6upmZmSkA==="
)


def shape(puzzle):
    groups = {frozenset(puzzle.cells[cell] for cell in group) for group in puzzle.groups}
    return groups, dict(zip(puzzle.cells, puzzle.givens, strict=True))


def scattered(layout, seed=0):
    rng = random.Random(seed)
    return layout.with_values(
        {cell: rng.randint(1, layout.symbols) for cell in range(len(layout.cells)) if rng.random() < 0.4}
    )


def fpuzzle(cells=FOUR, **fields):
    grid = [{"value": int(cell), "given": True} if cell.isdigit() else {} for cell in cells]
    return json.dumps({"size": 4, "grid": [grid[at : at + 4] for at in range(0, 16, 4)], **fields})


def own(**fields):
    return json.dumps({"symbols": 2, "cells": [[0, 0], [0, 1]], "groups": [[0, 1]], "givens": [1, 0], **fields})


def graph(inside, values="", attributes='type="custom" order="4" sizeX="4" sizeY="4" sizeZ="1"'):
    return f"<ksudoku><graph {attributes}>{inside}</graph>{values and f'<values>{values}</values>'}</ksudoku>"


@pytest.mark.parametrize(
    "text",
    [
        NINE.replace(".", "0"),
        f"\ufeff{NINE.replace('.', '_')}\r\n\r\n",
        f"{NINE} ED=1.2/1.2/1.2",
        f"{NINE}  # Monday",
        f"Puzzle of the day\n{NINE}",
        "\r\n".join(["#A Ada", "#D for Monday", *ROWS]),
        "\n".join(["[Puzzle]", *ROWS, "[State]", *["123456789"] * 9]),
        "\n".join(["My hardest", "[code]", "*-----*", *BOXED[:3], ":--+--:", *BOXED[3:], "'-----'", "[/code]"]),
        "\n".join(",".join(row).replace(".", "") for row in ROWS) + "\n,,,,,,,,\n",
        "\n".join("".join("," if cell == "." else f"{cell}.0," for cell in row) for row in ROWS),
        "\n".join(";".join(f'"{cell}"' for cell in row) for row in ROWS),
        "\n".join(", ".join(f'"{cell}"' for cell in row).replace(".", "") for row in ROWS),
        "\n\n".join("\t".join(row).replace(".", "") for row in ROWS),
        f"quizzes,solutions\n{NINE},{as_line(boards.filled(boards.empty_grid(9), random.Random(9)))}",
    ],
)
def test_a_puzzle_reads_the_same_however_it_was_typed(text):
    assert shape(read(text)) == shape(read(NINE))


@pytest.mark.parametrize("separator", [",", ";"])
def test_tabs_that_pad_a_row_of_blanks_are_not_its_separator(separator):
    padded = "\n".join(f"{separator}\t".join(row).replace(".", "") + "\t" for row in ["12.4", "....", "...3", "4..."])

    assert read(padded) == read("12.4.......34...")


def test_a_line_too_long_for_a_puzzle_is_not_parsed_as_csv(monkeypatch):
    monkeypatch.delattr("csv.reader")

    with pytest.raises(BadInput, match="line 1 has 70000 cells"):
        read(" " + "1," * 70_000)


@settings(max_examples=40)
@given(st.integers(2, 20), st.integers())
def test_a_grid_of_any_size_reads_back_from_its_line_its_picture_and_its_json(size, seed):
    puzzle = scattered(boards.empty_grid(size), seed)

    assert read(as_line(puzzle).lower()) == read(draw(puzzle)) == read(puzzle.model_dump_json()) == puzzle


@pytest.mark.parametrize(("size", "box"), [(6, (2, 3)), (12, (3, 4)), (7, (1, 7))])
def test_boxes_are_as_near_to_square_as_can_be_and_equal_groups_are_merged(size, box):
    puzzle = read("." * size * size)

    assert frozenset(layouts.rectangle(0, 0, *box)) in shape(puzzle)[0]
    assert len(puzzle.groups) == (2 if size == 7 else 3) * size


@pytest.mark.parametrize(("alphabet", "letters"), [("0-F", "0123456789ABCDEF"), ("a-p", "ABCDEFGHIJKLMNOP")])
def test_a_16x16_is_read_in_a_stated_alphabet_or_as_numbers(alphabet, letters):
    puzzle = scattered(boards.empty_grid(16))
    line = "".join(letters[value - 1] if value else "." for value in puzzle.givens)
    numbers = "\n".join(" ".join(map(str, puzzle.givens[at : at + 16])) for at in range(0, 256, 16))

    assert read(line, alphabet=alphabet).givens == read(numbers).givens == puzzle.givens
    with pytest.raises(BadInput, match="state the alphabet"):
        read(line)


@pytest.mark.parametrize("between", ["", " ", "\n", "\t"])
def test_regions_replace_the_boxes_of_a_jigsaw(between):
    groups, _ = shape(read(FOUR + between + REGIONS))

    assert len(groups) == 12
    assert {(0, 0), (0, 1), (0, 2), (1, 2)} in groups


@pytest.mark.parametrize(("line", "count"), [(NINE, 2), (NINE.replace(".", "0"), 2), (NINE, 81), (FOUR, 16), (FOUR, 2)])
def test_a_file_of_lines_is_so_many_puzzles(line, count):
    assert list(read_all(f"{line}\n" * count)) == [read(line)] * count


def test_variants_add_their_groups():
    added = {
        name: shape(read(NINE, variants=[name]))[0] - shape(read(NINE))[0] for name in ("x", "windoku", "disjoint")
    }

    assert added["x"] == {frozenset((at, at) for at in range(9)), frozenset((at, 8 - at) for at in range(9))}
    assert sorted(map(min, added["windoku"])) == [(1, 1), (1, 5), (5, 1), (5, 5)]
    assert {(row, column) for row in (1, 4, 7) for column in (2, 5, 8)} in added["disjoint"]


def test_a_samurai_is_five_lines_or_a_picture():
    puzzle = scattered(boards.empty_samurai())
    cells = dict(zip(puzzle.cells, as_line(puzzle), strict=True))
    grids = ["".join(map(cells.get, layouts.rectangle(*corner, 9, 9))) for corner in layouts.SAMURAI_CORNERS]
    pictures = ["\n".join("".join(cells.get((r, c), gap) for c in range(21)) for r in range(21)) for gap in " .x-"]

    assert (len(puzzle.cells), len(puzzle.groups)) == (369, 131)
    assert [read(text) for text in ("\n".join(grids), draw(puzzle), *pictures)] == [puzzle] * 6
    assert len(list(read_all("\n".join(grids), format="line"))) == 5


def test_fpuzzles_json_and_its_links():
    links = [f"https://www.f-puzzles.com/?load={PACKED}", f"https://sudokupad.app/fpuzzles{quote(PACKED)}\n"]
    entered = json.loads(fpuzzle(antiknight=False, killercage=[], ruleset="Knights differ."))
    entered["grid"][0][1] = {"value": 2}

    assert [shape(read(text)) for text in (*links, json.dumps(entered))] == [shape(read(FOUR))] * 3
    assert read(links[0]).name == "Zażółć 🙂"
    assert read(json.dumps(entered)).warnings[0].endswith("not checked: Knights differ.")
    assert {(3, 0), (2, 1), (1, 2), (0, 3)} in shape(read(fpuzzle(**{"diagonal+": True})))[0]
    assert shape(read(fpuzzle(disjointgroups=True))) == shape(read(FOUR, variants=["disjoint"]))


def test_a_link_cannot_unpack_past_the_limit():
    two_thousand = "IY18ZXTt/DFOS1b0c17Pd/wYUcSaWeRZVdTbXfQ408y62+x519z73/wMZA=="

    assert lz_string.unpack(two_thousand, 2000) == "a" * 2000
    with pytest.raises(BadInput, match="more than any puzzle needs"):
        lz_string.unpack(two_thousand, 1999)


def test_ksudoku_indices_run_down_columns_and_shorthands_are_spelt_out():
    values = "".join("_bcde"[".1234".index(FOUR[4 * row + column])] for column in range(4) for row in range(4))
    moved = read(graph('<sudokugroups at="6" withblocks="0"/>', "", 'type="custom" order="4" sizeX="5" sizeY="5"'))
    cube = read(graph("", "", 'type="roxdoku" order="9"'))

    assert read(graph('<sudokugroups at="0"/>', values)) == read(graph("", values, 'type="sudoku" order="4"'))
    assert read(graph('<sudokugroups at="0"/>', values)) == read(FOUR)
    assert (moved.cells[0], len(moved.cells), len(moved.groups)) == ((1, 1), 16, 8)
    assert (len(cube.cells), len(cube.groups)) == (27, 9)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("# nothing", "there is no puzzle"),
        (NINE[:80], "line 1 has 80 cells"),
        (f"{NINE}\n{NINE[1:]}\n{NINE}", "line 2 has 80 cells"),
        ("\n".join([ROWS[0][1:], ROWS[1] + ".", *ROWS[2:]]), "line 1 has 8 cells, but other rows have 9"),
        ("\n".join(ROWS[:8]), "a grid of 9 rows, but there are 8"),
        ("5" + FOUR[1:], "'5' at r1c1 is not a blank or one of the 4 symbols"),
        (f"{FOUR} b{REGIONS[1:]}", "region b, which starts at r1c1, has 5 cells"),
        (f"{FOUR} {REGIONS[1:]}", "line 1 has 31 cells"),
        (f"{NINE}\n" * 5, "as a samurai, line 3 disagrees with an earlier one at r"),
        (f"{NINE}\n" * 3, "several puzzles"),
        ("1" * 140_000 + ",,,", "line 1 has 140000 cells"),
        ("." * 65 * 65, "2 to 64 symbols, not 65"),
        (own(groups=[[0]]), r"groups\[0\] has 1 cells"),
        (own(groups=[[1, 1]]), r"holds cell 1 \(r1c2\) twice"),
        (own(groups=[[0, -1]]), "names cell -1"),
        (own(givens=[3, 0]), r"givens\[0\] \(r1c1\) is 3"),
        (own(givens=[1]), "1 givens for 2 cells"),
        (own(cells=[[0, 0], [0, 0]]), "listed twice"),
        (own(cages=[]), "cannot check 'cages'"),
        ("[" * 100_000, "nested more deeply"),
        (f"// mine\n{own()}", "not valid JSON: Expecting value: line 1"),
        ('{"symbols": ', "not valid JSON"),
        (fpuzzle(antiknight=True, thermometer=[{}]), "cannot check 'antiknight', 'thermometer'"),
        (fpuzzle(extraregion=[{"cells": ["R1C1", "R5C1"]}]), "extraregion 1 names 'R5C1'"),
        (fpuzzle(extraregion=[{"cells": ["R1C1"]}]), "extraregion 1 has 1 cells"),
        (fpuzzle("7" + FOUR[1:]), "r1c1 is '7'"),
        ("https://f-puzzles.com/?id=abcdefg", "does not carry its puzzle"),
        (f"https://f-puzzles.com/?load={PACKED[:50]}", "cut short"),
        (graph("<cage/>"), "cannot check 'cage'"),
        (graph('<clique size="3">0 1 2</clique>'), "element 1 of the graph: it has size 3"),
        (graph("<clique>0 1 2 16</clique>"), "there is no cell 16"),
        (graph('<sudokugroups at="1"/>'), "reaches past"),
        (graph("<sudokugroups/>", "f" * 16), "'f' at index 0"),
        ('<!DOCTYPE a [<!ENTITY b "c">]><a/>', "declares entities"),
    ],
    ids=lambda value: value[:30],
)
def test_a_fault_is_named_with_its_place(text, message):
    with pytest.raises(BadInput, match=message):
        read(text)


SAMPLES = [
    NINE,
    "\n".join(BOXED),
    FOUR + REGIONS,
    own(),
    fpuzzle(),
    graph("<sudokugroups/>"),
    f"https://a/?load={PACKED}",
]


@given(
    st.sampled_from(SAMPLES), st.integers(0, 300), st.integers(0, 9), st.text('019.,"[]{}<> \n\r\0\xb2aZ', max_size=4)
)
def test_damaged_input_is_refused_or_gives_a_well_formed_puzzle(sample, start, length, inserted):
    with suppress(BadInput):
        for puzzle in read_all(sample[:start] + inserted + sample[start + length :]):
            assert read(puzzle.model_dump_json()) == puzzle
