import pytest
from hypothesis import given
from hypothesis import strategies as st

from emlin.contracts.patterns.puzzles import Claim
from emlin.contracts.patterns.rules import Rules
from emlin.patterns.grammar import Parse, parse_message, parse_post, write_grid, write_line
from emlin.sudoku.rating import Rating
from tests.games import DEAL, POOL, batch, block

RULES = Rules.standard()
GRID, BLOCK = write_grid(DEAL), block(DEAL)

values = st.integers(10, 130)
claims = st.builds(Claim, grid=st.text("123456789.", min_size=81, max_size=81), rating=st.builds(Rating, *[values] * 3))
tags = ["[code]", "[/code]", "[quote]", "[/quote]", "[size=9]", "[/size]", "[b]", "\n", "\r\n", "ED=", GRID, DEAL.grid]
markup = st.lists(st.sampled_from([*tags, "::: more :::", "::: resign :::"]) | st.text(max_size=5)).map("".join)


def parse(body):
    return parse_post(body, RULES)


@given(claims, st.sampled_from([".", "0"]), st.sampled_from(["", " ", "\t", "\xa0", " | "]), st.booleans())
def test_a_grid_is_read_however_it_is_spaced(claim, empty, gap, windows):
    rows = [gap.join(claim.grid.replace(".", empty)[start : start + 9]) for start in range(0, 81, 9)]
    lines = ["hello", "[CODE]", "+---+", *rows, "", f"er = {claim.rating} at last", "[/code]", "bye"]

    assert parse(("\r\n" if windows else "\n").join(lines)) == Parse("submission", claim=claim)


@given(st.lists(claims, max_size=5))
def test_a_batch_is_read_back(items):
    assert parse(batch(*items)) == Parse("more", items=tuple(items))


@given(claims)
def test_an_offer_is_read_back(claim):
    assert parse_message("pattern", f"\n[code]{write_line(claim)}[/code] hi", RULES) == Parse("deal", claim=claim)


@given(markup)
def test_any_text_gives_a_consistent_result(body):
    said = parse(body)

    assert (said.claim is not None, said.cause is not None) == (said.kind == "submission", said.kind == "malformed")


@given(markup.filter(lambda body: "quote]" not in body and body.count("[code]") == 0))
def test_nothing_quoted_counts(body):
    assert parse(f'[quote="bo"][quote]{BLOCK}[/quote]\n{body}\n::: resign :::\n[/quote]') == Parse("chat")


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (GRID, "no-code-block"),
        (f"[code]\n{GRID}", "no-code-block"),
        (f"[color=red]{BLOCK}[/color]", "styled"),
        (BLOCK.replace("ED=", "[b]ED="), "styled"),
        (f"[code]{write_line(DEAL)}[/code]", "one-line"),
        (BLOCK.replace("ED=", "RED="), "no-rating"),
        (BLOCK.replace("[/code]", "EP=1.2[/code]"), "several-ratings"),
        (BLOCK.replace("=1.5", "=13.1"), "bad-rating"),
        (BLOCK.replace("=1.5", "=0.9"), "bad-rating"),
        (BLOCK.replace("1.2\n", "1.25\n"), "bad-rating"),
        (BLOCK.replace("ED=", "ED=\n"), "bad-rating"),
        (BLOCK.replace("[code]", "[code]\n1 2 3"), "bad-grid"),
        (BLOCK.replace("[code]", "[code]my best"), "extra-text"),
    ],
)
def test_a_malformed_post_has_a_cause(body, cause):
    assert parse(body) == Parse("malformed", cause=cause)


@pytest.mark.parametrize(
    "body",
    [
        f"[b]{BLOCK}[/b]",
        f"[size=9]small[/size] {BLOCK}",
        f"[quote][size=9][/quote]{BLOCK}",
        f"[quote]never closed {BLOCK}",
        f"[/quote] {BLOCK} {block(POOL[0])}",
        f"[code][quote][/code]{BLOCK}[/quote]",
        f"\ufeff{BLOCK}",
    ],
)
def test_markup_round_a_submission_does_no_harm(body):
    assert parse(body).claim == DEAL


def test_commands_are_collected_in_order_from_any_kind_of_post():
    body = f"::: comment :::\n[b]:::Status:::[/b]\n[code]::: resign :::[/code]{BLOCK}\n::: status :::"
    body += "\nsay ::: patterns :::"

    assert parse(body) == Parse("comment", ("status", "resign", "status"))


def test_one_bad_item_does_not_spoil_a_batch():
    lines = [f"{DEAL.grid[1:]} 1.5/1.2/1.2", f"{DEAL.grid} 1.5", "123 is prose", f"  {DEAL.grid} 1.5 / 1.2 / 1.2 nice"]

    assert parse("\n".join(["::: more :::", *lines])).items == ("bad-grid", "bad-rating", DEAL)


def test_only_the_exact_subject_makes_an_offer():
    assert parse_message("Pattern", write_line(DEAL), RULES) == Parse("discard")
    assert parse_message("pattern", f"{DEAL.grid} {DEAL.rating}", RULES) == Parse("malformed", cause="bad-rating")


def test_the_marks_and_the_range_are_settings():
    rules = RULES.changed({"control_prefix": "**", "control_suffix": "++", "rating_min": "1.5"})

    assert parse_post(f"** resign ++\n::: status :::\n{BLOCK}", rules) == Parse(
        "malformed", ("resign",), cause="bad-rating"
    )


@pytest.mark.parametrize("piece", ["[code]", "[quote]", "[quote=", "[/quote]", "[size=1]", "E", " ", "ED ", "\n"])
def test_the_longest_post_of_any_one_piece_is_chat(piece):
    assert parse(piece * (65_536 // len(piece))) == Parse("chat")
