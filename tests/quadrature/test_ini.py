from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from emlin.contracts.quadrature.plan import Conditions
from emlin.errors import BadInput
from emlin.quadrature.ini import ListedBot, read_ini

PLAYERS = "NumberOfPlayers = 2\nPlayer0 = A\nPlayer1 = B\n"
CLEAN = f"[quadrature]\nTimeout = 15\nLoggingLevel = warn\nLoggingPattern = %p ; #%m%n\nLogging = False\n{PLAYERS}"


def test_an_absent_key_takes_its_usual_value():
    assert read_ini(f"[quadrature]\n{PLAYERS}") == (Conditions(), [ListedBot("A"), ListedBot("B")], [])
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

    assert read_ini(text) == (expected, [ListedBot("A"), ListedBot("B")], [])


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
