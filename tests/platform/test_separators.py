import pytest

from emlin.platform.separators import guess_separator, split_fields


@pytest.mark.parametrize(
    ("line", "separator"),
    [("a,b,c", ","), ("0,5;b;c", ";"), ("a\tb", "\t"), ("a,\tb,\tc", ","), ("abc", None), ("", None)],
)
def test_the_commonest_separator_is_guessed(line, separator):
    assert guess_separator(line) == separator


def test_a_separator_whose_fields_do_not_fit_is_passed_over():
    assert guess_separator("7,my old games", lambda fields: fields[0].isdigit(), among=", ") == ","
    assert guess_separator("a,b", lambda fields: len(fields) > 2) is None


def test_a_line_that_is_not_csv_has_no_separator():
    assert guess_separator("a," + "b" * 200_000) is None


def test_fields_lose_their_quotes_and_spaces():
    assert split_fields('a ; "b;c";', ";") == ["a", "b;c", ""]
