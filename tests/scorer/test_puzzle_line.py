"""The line that `emlin game submit`, `offer` and `bbcode` read."""

import io
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from emlin.cli import main
from emlin.contracts.patterns.rules import Rules
from emlin.errors import BadInput
from emlin.patterns.grammar import parse_post
from emlin.sudoku import Find
from emlin_scorer.commands.game.puzzle_line import read_puzzle_line
from tests.games import POOL, block, puzzle, unsound

ENTRY = puzzle("3.0")
LINE = str(Find(ENTRY.grid, ENTRY.rating))


@given(st.sampled_from(POOL), st.sampled_from(["", "ED=", "ER = ", "ep="]), st.sampled_from(["", " # ED=9.9/9.9/9.9"]))
def test_a_line_reads_the_same_quoted_or_not(claim, label, comment):
    line = f"{claim.grid.replace('.', '0')} {label}{claim.rating}{comment}"

    assert read_puzzle_line([line]) == read_puzzle_line(line.split()) == (claim.grid, claim.rating)
    assert read_puzzle_line([claim.grid + comment]) == (claim.grid, None)


@given(st.lists(st.sampled_from([ENTRY.grid, "ED=", "3.0/1.2/1.2", "\n"]) | st.text(max_size=4).filter("-".__ne__)))
def test_any_operands_give_a_puzzle_or_a_clear_error(operands):
    with suppress(BadInput):
        assert len(read_puzzle_line(operands).grid) == 81


@pytest.mark.parametrize("text", [f"{LINE}\n", f"{ENTRY.grid}\r\n", block(ENTRY)])
def test_bbcode_prints_a_submission_of_what_is_piped_to_it(text, monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(text.encode())))

    assert main(["game", "bbcode", "-"]) == 0
    assert parse_post(capsys.readouterr().out, Rules.standard()).claim == ENTRY


@pytest.mark.parametrize(
    ("line", "status", "cause"),
    [
        (f"{ENTRY.grid} ED=3.2/1.2/1.2", 1, "claims 3.2/1.2/1.2 but rates 3.0/1.2/1.2"),
        (unsound("many-solutions").grid, 1, "many-solutions"),
        (f"{ENTRY.grid} 3.0", 2, "write ER/EP/ED"),
        (f"{LINE} ED=3.2/1.2/1.2", 2, "one rating, not 2"),
        (f"{LINE}\n{LINE}", 2, "one puzzle, not 2"),
        (f"{ENTRY.grid} {puzzle('4.0').grid}", 2, "not a rating"),
        (ENTRY.grid[1:], 2, "81 cells"),
        ("", 2, "one puzzle, not 0"),
    ],
)
def test_bbcode_prints_no_block_for_a_mistake(line, status, cause, capsys):
    assert main(["game", "bbcode", line]) == status

    printed = capsys.readouterr()
    assert (printed.out, cause in printed.err) == ("", True)
