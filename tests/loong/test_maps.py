import random
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.loong.variants import BUNDLED
from emlin import loong
from emlin.errors import BadInput
from emlin.loong.listing import read_listing
from emlin.loong.seeds import parse_seed
from tests.loong.toys import PUBLISHED_PATH, blank, random_table

SMALL = "MAP 7 7\nSYMMETRY y\nTILE_COUNT 2\nTILE 0 1 2 5\nTILE 6 1 2 5\nEDGE_COUNT 2\nEDGE 9 2 4\nEDGE 20 2 4\n"
SMALL += "DRAGON_COUNT 0\n"


def test_every_bundled_map_is_read_and_written_back_unchanged():
    tables = [loong.load_map(path) for path in BUNDLED.glob("*.map")]

    assert len(tables) == 36
    for table in tables:
        assert loong.parse_map(table.with_table(table.table).text).table == table.table


@pytest.mark.parametrize(("symmetry", "mirror"), [("x", (2, 6)), ("y", (6, 1)), ("xy", (6, 6)), ("", (2, 1))])
def test_the_mirror_of_a_tile(symmetry, mirror):
    table = blank(9, 8, symmetry)

    assert table.place(table.mirrors[1 * 9 + 2]) == mirror


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("MAP 7 7", "MAP 6 7", "line 1.*from 7 to 256"),
        ("MAP 7 7\n", "", "one MAP line, which is its first"),
        ("SYMMETRY y", "SYMMETRY none", "leave the line out"),
        ("SYMMETRY y", "# a comment", "line 2.*no comments"),
        ("TILE 0 1 2 5", "TILE 0 1 6 5", "1 <= lo <= hi"),
        ("TILE 0 1 2 5", "TILE 0 1 2 2147483648", "1 <= lo <= hi"),
        ("TILE 0 1 2 5", "TILE 7 1 2 5", "off the 7x7 board"),
        ("TILE 0 1 2 5", "TILE 0 1 2", "TILE x y lo hi"),
        ("TILE 0 1 2 5", "TILE 0 1 2 5.0", "whole numbers"),
        ("TILE 0 1 2 5", "TILE 0 1 2 6", r"\(0, 1\) and its mirror \(6, 1\)"),
        ("TILE_COUNT 2", "TILE_COUNT 3", "needs the line `TILE_COUNT 2`"),
        ("DRAGON_COUNT 0", "", "needs the line `DRAGON_COUNT 0`"),
        ("EDGE 9 2 4", "EDGE 9 2 5", "portal 5 must have 2 ends"),
        ("EDGE 9 2 4", "EDGE 9 3 4", "kind 0, 1 or 2"),
        ("SYMMETRY y", "DRAGON 0 3 1 1", "DRAGON team length"),
    ],
)
def test_an_invalid_map_is_refused_with_its_cause(old, new, message):
    with pytest.raises(BadInput, match=message):
        loong.parse_map(SMALL.replace(old, new))


def test_crlf_blank_lines_and_whatever_follows_end_change_nothing():
    untidy = loong.parse_map("\r\n" + SMALL.replace("\n", " \r\n\r\n") + "END\r\n# notes")

    assert untidy.table == loong.parse_map(SMALL).table
    assert untidy.with_table(untidy.table).text.endswith("END\n# notes")


def test_portals_are_compared_by_their_ends_and_not_their_numbers():
    table = loong.parse_map(SMALL)

    assert table.layout_difference(loong.parse_map(SMALL.replace(" 2 4", " 2 8"))) is None
    assert "edges differ" in table.layout_difference(loong.parse_map(SMALL.replace("EDGE 20", "EDGE 21")))


@given(st.integers(), st.sampled_from(["x", "y", "xy", ""]))
def test_a_table_that_is_put_into_a_map_is_read_back(seed, symmetry):
    table = random_table(random.Random(seed), [(1, 1), (3, 2**31 - 1)], layout=blank(symmetry=symmetry))

    assert loong.parse_map(table.text) == table


def test_a_damaged_map_gives_a_message_and_nothing_worse():
    rng, words, refused = random.Random(1), PUBLISHED_PATH.read_text().replace("\n", " \n ").split(" "), 0
    for _ in range(400):
        damaged = list(words)
        damaged[rng.randrange(len(words))] = rng.choice(["", "-1", "9" * 5000, "\0", "\n", "²", "END", *words[:9]])
        try:
            loong.parse_map(" ".join(damaged))
        except BadInput:
            refused += 1

    assert refused > 300


@pytest.mark.parametrize(("text", "seed"), [("0", 0), (" 0XfF ", 255), ("007", 7), (str(2**64 - 1), 2**64 - 1)])
def test_a_seed_is_decimal_or_hex(text, seed):
    assert parse_seed(text) == seed


@pytest.mark.parametrize(
    ("text", "message"), [("-1", "out of range"), (2**64, "out of range"), ("1.18E+19", "rounded"), ("ff", "after 0x")]
)
def test_a_bad_seed_is_refused(text, message):
    with pytest.raises(BadInput, match=message):
        parse_seed(text)


@pytest.mark.parametrize(
    "text",
    [
        "seed\treplay\n16\ta b.replay\n\tc.replay\n",
        "\ufeff0x10\ta b.replay\r\n\r\n\tc.replay\r\n16\ta b.replay",
        "My games\n\n# kept by hand\nReplay;Notes;SEED\na b.replay;fine;16\n;;\nc.replay;;\n",
        '"seed","replay"\n"16","a b.replay"\n"","c.replay"\n',
    ],
)
def test_a_list_of_games_is_read_however_it_was_saved(text, tmp_path):
    (tmp_path / "games.tsv").write_text(text, newline="")

    listing = read_listing(tmp_path / "games.tsv")

    assert listing == [("a b.replay", tmp_path / "a b.replay", 16), ("c.replay", tmp_path / "c.replay", None)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("seed\treplay\n", "lists no games"),
        ("1\ta\n2\n", "line 2"),
        ("1\ta\n#NUM!\tb", "line 2"),
        ("x\ta\n1\tb\n", "line 1"),
    ],
)
def test_a_bad_list_names_its_line(text, message, tmp_path):
    (tmp_path / "games.tsv").write_text(text)

    with pytest.raises(BadInput, match=message):
        read_listing(tmp_path / "games.tsv")


def test_any_text_as_a_list_gives_games_or_a_message(tmp_path):
    rng, pieces = random.Random(2), ["seed", "replay", "1", "0x", "\t", ",", '"', "\n", "\0", " ", "a" * 300, "#"]
    read = 0
    for _ in range(600):
        (tmp_path / "games.tsv").write_text("".join(rng.choices(pieces, k=rng.randrange(9))))
        with suppress(BadInput):
            read += bool(read_listing(tmp_path / "games.tsv"))

    assert 0 < read < 600
