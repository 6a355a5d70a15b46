import csv
import json

from hypothesis import given
from hypothesis import strategies as st

from emlin.platform.text import escape_formulas
from emlin.rulegame.appearance import color_tags
from emlin.rulegame.board import board_file, parse_board
from emlin.rulegame.findings import InvalidFiles
from emlin.rulegame.transcripts import csv_lines
from tests.rulegame.plans import BOARDS, BONUS, LIST, LISTED, ROW, plan_files, plan_of, trial_list


def test_a_board_files_numbers_may_be_text_or_have_a_point():
    assert parse_board('{"value": [{"id": "0", "color": "red", "shape": "Star", "x": 1.0, "y": 1}]}') == BOARDS[0]


def test_a_path_on_the_researchers_own_server_is_found_in_the_data_root():
    files = plan_files(LISTED | {"initial_boards": "/opt/tomcat/game-data/boards/set"}, boards=BOARDS)

    assert plan_of(files).lists["a"][0].boards.boards == tuple(BOARDS)


@given(st.lists(st.text("ABKL_", min_size=1, max_size=3) | st.just("BLACK"), unique=True))
def test_no_two_colours_share_a_tag(palette):
    assert len(set(color_tags(palette).values())) == len(palette)


cells = st.text(max_size=6) | st.sampled_from(["-1", "0", "1e99", "9" * 400, "nan", "1/0", "set", "random", '"', "\0"])


@given(
    st.text() | st.dictionaries(st.sampled_from([*ROW, *BONUS, *LISTED, "shapes", "x4_after"]), cells).map(trial_list)
)
def test_any_trial_list_is_read_or_refused(text):
    try:
        outcome = plan_of(plan_files(boards=BOARDS) | {LIST: text}).lists["a"]
    except InvalidFiles as invalid:
        outcome = [finding.line for finding in invalid.findings]
    assert outcome
    assert all(outcome)


values = st.one_of(st.integers(-1, 7), st.text(max_size=3), st.none(), st.floats(), st.lists(st.integers()))
pieces = st.builds(
    dict.__or__,
    st.just(board_file(BOARDS[0])["value"][0]),
    st.dictionaries(st.sampled_from(["id", "x", "shape"]), values),
)


@given(st.text() | st.lists(pieces | values, max_size=3).map(lambda listed: json.dumps({"value": listed})))
def test_any_board_file_is_refused_or_survives_a_round_trip(text):
    try:
        read = parse_board(text)
    except InvalidFiles:
        return
    assert parse_board(json.dumps(board_file(read))) == read


@given(st.text() | st.text(' \t\r\n=+-@;,"a'))
def test_a_guess_is_one_cell_on_one_line_and_never_a_formula(guess):
    (line,) = csv_lines([["id", escape_formulas(guess), 3]]).splitlines()

    assert next(csv.reader([line])) == ["id", escape_formulas(guess), "3"]
    for separator in ",;":
        assert not any(cell.lstrip()[:1] in tuple("=+-@") for cell in next(csv.reader([line], delimiter=separator)))
