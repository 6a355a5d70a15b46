from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from emlin.contracts.quadrature.plan import Conditions
from emlin.errors import BadInput
from emlin.quadrature.ini import Listed, read_ini
from emlin_tournament_runner.entries import find_entries
from emlin_tournament_runner.hosted.archives import files_under, unpack

PLAYERS = "NumberOfPlayers = 2\nPlayer0 = A\nPlayer1 = B\n"
CLEAN = f"[quadrature]\nTimeout = 15\nLoggingLevel = warn\nLoggingPattern = %p ; #%m%n\nLogging = False\n{PLAYERS}"


def test_an_absent_key_takes_its_usual_value():
    assert read_ini(f"[quadrature]\n{PLAYERS}") == (Conditions(), [Listed("A"), Listed("B")], [])
    assert (Conditions().timeout, Conditions().games_per_match, Conditions().memory_limit) == (30, 3, 512)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(" = ", ": "),
        CLEAN.replace(" = ", "\t=\t").replace("\n", "  \n\n  "),
        CLEAN.replace("Timeout", "TIMEOUT").replace("[quadrature]", "[ Quadrature ]").replace("warn", "WARNING"),
        CLEAN.replace("LoggingLevel", "logging_level").replace("False", "no").replace("= A", '= "A"'),
        CLEAN.replace("15", "15 ; seconds").replace("= B", "= B # the champion"),
        f"Spring cup: the final\n; settings\n# more\n{CLEAN}",
    ],
)
def test_a_file_as_people_type_it_reads_as_the_clean_one(text):
    expected = Conditions(timeout=15, logging_level="warn", logging_pattern="%p ; #%m%n", logging=False)

    assert read_ini(text) == (expected, [Listed("A"), Listed("B")], [])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{PLAYERS}Timeout = 1,5", "line 4: Timeout = '1,5': it must be a valid number"),
        (f"{PLAYERS}Timeout = nan", "line 4: Timeout"),
        (f"{PLAYERS}GamesPerMatch = 0", "line 4: GamesPerMatch = '0': it must be greater"),
        (f"{PLAYERS}Timout = 3", "no key 'Timout'; did you mean Timeout"),
        (f"{PLAYERS}player1 = C", "line 4: player1 is already set on line 3"),
        (f"[other]\n{PLAYERS}", "the only section is"),
        (f"[quadrature]\nTimeout 3\n{PLAYERS}", "line 2: .* is not of the form Key = value"),
        ("NumberOfPlayers = 3\nPlayer0 = A\nPlayer2 = B", "Player1 is missing"),
        ("NumberOfPlayers = 1\nPlayer0 = A", "from 2 to 100"),
        ("".join(f"Player{number} = A\n" for number in range(5)), "add NumberOfPlayers = 5"),
        ("", "Player0 is missing"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(text, message):
    with pytest.raises(BadInput, match=message):
        read_ini(text)


@given(st.integers(0, len(CLEAN)), st.integers(0, 9), st.text(max_size=8))
def test_a_damaged_file_is_read_or_refused(at, cut, text):
    with suppress(BadInput):
        assert len(read_ini(CLEAN[:at] + text + CLEAN[at + cut :]).players) == 2


def files_of(entry, folder):
    unpack(entry.source, folder)
    return set(files_under(folder))


def test_an_entry_gets_its_own_files_and_no_others(tmp_path):
    (home := tmp_path / "home").mkdir()
    names = "Bot2.java Bot2.book Bot_book.txt Bot.class Bot.ini Bot.log Player.java Stranger.java BtHelper.java"
    for name in names.split():
        (home / name).write_text("")
    (home / "Bot.java").write_text("class Bot implements Player { BtHelper helper; Bot2 rival; }")
    (home / "Bot_link.txt").symlink_to(home / "Bot2.book")

    first, second = find_entries([Listed("Bot"), Listed("Bot2")], home)

    assert files_of(first, tmp_path / "1") == {"Bot.java", "Bot_book.txt"}
    assert files_of(second, tmp_path / "2") == {"Bot2.java", "Bot2.book"}
    (home / "Bot").mkdir()
    (home / "Bot/Inner.java").write_text("")
    with pytest.raises(BadInput, match=r"Inner and Bot both use .*Inner"):
        find_entries([Listed("Bot"), Listed("Bot/Inner")], home)


def test_a_command_brings_the_files_that_it_names(tmp_path):
    (tmp_path / "engine.py").write_text("")
    (tmp_path / "other.py").write_text("")

    (entry,) = find_entries([Listed("Deep", f"/bin/sh '{tmp_path}/engine.py' --depth 3")], tmp_path)

    assert entry.bundle.command == ("/bin/sh", "./engine.py", "--depth", "3")
    assert files_of(entry, tmp_path / "unpacked") == {"engine.py"}


def test_a_name_that_is_used_twice_gets_its_number(tmp_path):
    entries = find_entries(list(map(Listed, ["RandomPlayer", "remote:ada", "randomplayer"])), tmp_path)

    assert [entry.entrant.name for entry in entries] == ["RandomPlayer-0", "ada", "RandomPlayer-2"]


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["Absent"], r"no bot 'Absent'.* Absent\.java, Absent\.py.* in: .*/players"),
        (["Built"], "precompiled code needs a Command key"),
        (["=cmd"], "cannot name a bot"),
        (["remote:Ada.x"], "must name a player's id"),
        (["remote:ada", "remote:ada"], "entered twice"),
    ],
)
def test_an_entry_that_cannot_be_found_is_refused(tmp_path, names, message):
    (tmp_path / "Built").write_bytes(b"\x7fELF")
    with pytest.raises(BadInput, match=message):
        find_entries(list(map(Listed, names)), tmp_path)
