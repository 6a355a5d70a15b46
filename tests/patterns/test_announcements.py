from hypothesis import given
from hypothesis import strategies as st

from emlin.patterns.bbcode import parts_of
from emlin.patterns.layout import POST_LENGTH_MAX, compose, plain
from tests.games import DEAL, MINUTE, Match, batch, claiming, puzzle


def test_the_final_lists_every_puzzle_in_fixed_columns():
    match = Match(list_p="1.5 3.0")
    match.play("3.0", "3.0/1.5/1.5", "8.4/8.3/2.6")
    match.post("cy", puzzle("8.4"), after=MINUTE)
    match.post("cy", claiming(puzzle("4.0"), "10.0/10.0/10.0"))
    match.edit(match.post("ada", puzzle("1.2")))
    match.post("bo", batch(puzzle("5.0")), after=25 * 60 * MINUTE)
    match.wait()

    assert match.said("final")[0].splitlines() == [
        "::: game 0901 final :::",
        "Winner: bo, 241. Dealer: ada. 6 entries, 1 more.",
        "[code]",
        "player  score  notes",
        "bo        241  trumped #2, highest #4, rare #4, more 1",
        "ada       -69  dealer, edited #6",
        "cy        -97  tie, misrated #5",
        "",
        f"{DEAL.grid} #   1    1.5/1.2/1.2 - ada",
        f"{puzzle('3.0').grid} #   2    3.0/1.2/1.2 t bo",
        f"{puzzle('3.0/1.5/1.5').grid} #   3    3.0/1.5/1.5 - cy",
        f"{puzzle('8.4/8.3/2.6').grid} #   4    8.4/8.3/2.6 - bo",
        f"{puzzle('4.0').grid} #   5 10.0/10.0/10.0 x cy",
        f"{puzzle('1.2').grid} #   6    1.2/1.2/1.2 e ada",
        f"{puzzle('5.0').grid} #   7    5.0/1.2/1.2 + bo",
        "[/code]",
    ]


def test_the_status_gives_open_ratings_as_runs_of_list_p_and_each_rare_one_with_its_list():
    match = Match(list_p="1.2 1.5 1.7 2.0 2.3 3.0 3.4 3.6", list_k="3.2:1")
    match.play("3.0", "3.2", "4.0")
    match.post("bo", "::: status :::\n::: patterns :::")

    assert match.said("status")[0].endswith("open: 1.2 1.7-2.3 3.4 3.6\nrare: 3.2 (k) 4.0 (u)\n[/code]")
    assert match.said("patterns") == [f"::: patterns list :::\n[code]\n{DEAL.grid} # 0901 25 2 ada\n[/code]"]


def test_a_name_cannot_break_out_of_a_table():
    match = Match()
    match.post("bo", puzzle("3.0"), name="[/code][img]x[/img]")
    match.post("bo", "::: status :::")

    assert [part.is_code for part in parts_of(match.said("status")[0])] == [False, True, False]
    assert "[img]" not in match.said("status")[0]


@given(st.text())
def test_plain_text_is_one_line_with_no_tag_and_no_escape(text):
    assert len(plain(text).splitlines()) <= 1
    assert not set(plain(text)) & set("[]\x1b\x9b\u202e")


def test_a_long_list_is_split_between_lines():
    lines = [f"{number:0100}" for number in range(1200)]

    posts = compose("::: heading :::", ["prose"], lines)

    assert len(posts) == 3
    assert all(post.startswith("::: heading :::\n") and len(post) < POST_LENGTH_MAX + 99 for post in posts)
    assert [line for post in posts for line in parts_of(post)[1].text.split()] == lines
