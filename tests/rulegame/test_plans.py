import json
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from emlin.cli import main
from emlin.contracts import rulegame as contract
from emlin.rulegame.board import board_file, parse_board
from emlin.rulegame.checking import check_plan
from emlin.rulegame.data_root import DataRoot
from emlin.rulegame.episode import Episode
from emlin.rulegame.findings import Faulty, Findings
from emlin.rulegame.looks import color_tags
from emlin.rulegame.plan import pack, read_defects, unpack
from emlin.rulegame.roster import Roster
from emlin.rulegame.rules import parse_rules
from tests.rulegame.plans import BONUS, EXAMPLES, ROW, board, plan_files, plan_of, trial_list, write_files

LIST = "trial-lists/study/a.csv"
LISTED = {"initial_boards": "set", "initial_boards_order": "alpha"}
BOARDS = [board(f"red star {cell}") for cell in (1, 2, 3)]
NOON = datetime(2027, 1, 1, 12, tzinfo=UTC)


@pytest.fixture
def check(tmp_path, capsys):
    def run(files):
        status = main(["rulegame", "check", str(write_files(tmp_path, files)), "--json", "--games", "300"])
        return status, json.loads(capsys.readouterr().out.replace(f"{tmp_path}/", ""))["findings"]

    return run


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace(",", ";"),
        lambda text: text.replace(",", "\t"),
        lambda text: text.replace(",", " , "),
        lambda text: '"' + text.replace(",", '","').replace("\n", '"\n"')[:-1],
        lambda text: "# It's \"a, b\n\n" + text.replace("\n", "\n,,,\n# more\n"),
        lambda text: text.replace("\n", ",,\n"),
        lambda text: text.replace("max_boards", "Max_Boards").replace("fixed", "FIXED").replace(",3,", ",3.0,"),
    ],
)
def test_a_trial_list_reads_the_same_however_it_was_saved(saved, tmp_path):
    files = plan_files({}, BONUS)
    folder = write_files(tmp_path, files | {LIST: saved(files[LIST])})

    checked = check_plan(DataRoot.around(folder), folder, games=0)

    assert list(checked.findings) == []
    assert [terms[2:] for terms in checked.plan.lists["a"]] == [terms[2:] for terms in plan_of(files).lists["a"]]


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        ({"rule_id": "missing"}, "cannot read rules/missing.txt"),
        ({"max_boards": ""}, "needs a value in the column max_boards"),
        ({"max_boards": 1.5}, "whole number"),
        ({"b": '"1,5"'}, "decimal point"),
        ({"min_points": 11}, "more than max_points"),
        ({"feedback_switches": "loose"}, "fixed or free"),
        ({"grid_memory_show_order": "perhaps"}, "TRUE or FALSE"),
        ({"min_colors": 4, "max_colors": 4}, "only 3 pieces"),
        ({"colors": "red;RED"}, "twice"),
        ({"shapes": "arrows/*"}, "wildcard"),
        ({"initial_boards": "set"}, "initial_boards_order"),
        ({"activate_bonus_at": 1, "clearing_threshold": 2}, "clear_how_many"),
        (BONUS | {"x2_after": 3}, "replace the bonus"),
        ({"x2_after": 3, "x4_likelihood": 9}, "not both"),
        ({"images": "a/*.png"}, "images asks for pieces that are images (level 5)"),
        *[({column: "x"}, f"column {column} asks") for column in ("bot_assist1", "condTrain", "crowded")],
        ({"b": "1,5"}, "this row has 9 cells, but the header has 8"),
        ({"B": 2}, "b is there twice"),
    ],
)
def test_a_faulty_row_is_reported_with_its_file_and_line(check, row, reason):
    status, (finding,) = check(plan_files({}, row))

    assert (status, finding["file"], finding["line"], finding["kind"]) == (1, LIST, 3, "error")
    assert reason in finding["message"]


def test_every_error_is_reported_once(check):
    files = plan_files({"b": "x", "max_boards": 0}, LISTED, rule="(\n()\n(pos:X)", lists="ab")
    files |= {
        "boards/set/0.json": "{\n\n,",
        "trial-lists/study/defect.csv": "a,1\nb,many\n",
        "colors/colors.csv": "RED,1",
    }

    places = [(finding["file"].rpartition("/")[2], finding["line"]) for finding in check(files)[1]]

    assert sorted(places) == [
        *(("0.json", 3), ("a.csv", 2), ("a.csv", 2), ("b.csv", 2), ("b.csv", 2), ("colors.csv", 1), ("defect.csv", 2)),
        *(("secret-rule.txt", 1), ("secret-rule.txt", 3)),
    ]


def test_a_title_line_and_a_misspelt_column_are_errors_but_a_column_of_notes_is_not(check):
    assert "start a title with #" in check(plan_files() | {LIST: "My study\n" + trial_list()})[1][0]["message"]
    assert "is it x2_after?" in check(plan_files({"x2_afer": 3}))[1][0]["message"]
    status, (finding,) = check(
        plan_files({"bottom_line": "easy", "B": 1.5, "crowded": "FALSE", "f": 4, "chat": "TRUE"})
    )
    assert (status, finding["kind"]) == (0, "warning")


@pytest.mark.parametrize(
    ("rule", "pieces"),
    [
        ("(shape:star, pos:T)\n(shape:square, pos:B)\n(shape:[circle,triangle])", 9),
        ("1 (code:!p)\n(code:last.bucket<3)", 2),
        ("(shape:[star,circle,square], code:!p) (code:!!p)", 14),  # Only a board of nothing but triangles.
    ],
)
def test_a_stalemate_comes_with_the_board_and_the_moves_that_bring_it_on(check, rule, pieces):
    status, (finding,) = check(plan_files({"min_objects": pieces, "max_objects": pieces}, rule=rule))

    episode = Episode(parse_rules(rule), parse_board(json.dumps(finding["board"])))
    assert all(episode.attempt_by_id(*move) == 0 for move in finding["moves"])
    assert (status, finding["kind"], finding["line"], episode.finish, len(episode.board)) == (
        1,
        "stalemate",
        2,
        2,
        pieces,
    )


def test_no_stalemate_is_reported_on_a_board_that_the_row_cannot_deal(check):
    every_shape = {"min_objects": 9, "max_objects": 9, "min_shapes": 4, "max_shapes": 4}

    assert check(plan_files(every_shape, rule="(shape:star, code:!p) (code:!!p)")) == (0, [])


@pytest.mark.parametrize(("order", "cells"), [("alpha", [1, 2, 3, 1]), ("order.csv", [3, 1, 3, 1])])
def test_listed_boards_come_in_their_order_and_repeat_even_once_the_plan_is_stored(order, cells, tmp_path):
    files = plan_files(LISTED | {"initial_boards_order": order}, boards=BOARDS)
    folder = write_files(tmp_path, files | {"boards/set/order.csv": "2.json\r\n0\r\n", "boards/set/0.json~": "old"})
    checked = check_plan(DataRoot.around(folder), folder, games=0)

    dealing = unpack(pack(checked.root, checked.plan)).lists["a"][0].boards.deal(None)

    assert [next(dealing)[0].cell for _ in cells] == cells


def test_a_board_files_numbers_may_be_text_or_have_a_point():
    assert parse_board('{"value": [{"id": "0", "color": "red", "shape": "Star", "x": 1.0, "y": 1}]}') == BOARDS[0]


def test_a_path_on_the_researchers_own_server_is_found_in_the_data_root():
    files = plan_files(LISTED | {"initial_boards": "/opt/tomcat/game-data/boards/set"}, boards=BOARDS)

    assert plan_of(files).lists["a"][0].boards.boards == tuple(BOARDS)


def test_a_shapes_drawing_is_found_in_any_case_and_a_missing_one_is_a_warning(check):
    shapes = ["Arrows/Up", "moon", "/nowhere/[x"]
    status, (finding,) = check(plan_files({"shapes": ";".join(shapes)}) | {"shapes/arrows/UP.svg": "<svg/>"})

    assert (status, finding["kind"]) == (0, "warning")
    assert "shapes/moon.svg" in finding["message"]
    assert "up.svg" not in finding["message"]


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
    except Faulty as faulty:
        outcome = [finding.line for finding in faulty.findings]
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
    except Faulty:
        return
    assert parse_board(json.dumps(board_file(read))) == read


def test_a_list_is_chosen_by_finishers_and_recent_players_less_defects(tmp_path):
    roster = Roster(["b", "a"])
    roster.evolve(contract.RuleGameLimitsSet(step=1, places=9, attempts=9))

    def register(player, minutes):
        roster.evolve(event := roster.register(player, "proof", NOON + timedelta(minutes=minutes)))
        return event.trial_list

    assert [register("p1", 0), register("p2", 0), register("p3", 1)] == ["a", "b", "a"]
    roster.evolve(contract.RuleGameCompleted(step=5, player="p2"))
    assert roster.loads(NOON + timedelta(minutes=59)) == {"a": 2, "b": 1}
    assert roster.loads(NOON + timedelta(minutes=61)) == {"a": 0, "b": 1}
    (tmp_path / "defect.csv").write_text("a,-1\nb,1\nc,5\n")
    roster.evolve(contract.RuleGameDefectsRead(step=6, defects=read_defects(tmp_path, "ab", findings := Findings())))
    assert register("p4", 61) == "b"
    assert [(finding.line, finding.kind) for finding in findings] == [(3, "warning")]


@pytest.mark.parametrize("plan", ["first", "streaks"])
def test_the_examples_are_sound(plan, capsys):
    assert main(["rulegame", "check", plan, "--input-dir", str(EXAMPLES)]) == 0
    assert capsys.readouterr().out.endswith("no errors, no stalemates, no warnings.\n")
