"""Reading a plan from the disk, and `emlin rulegame check`."""

import json

import pytest

from emlin.cli import main
from emlin.rulegame.board import parse_board
from emlin.rulegame.data_root import DataRoot
from emlin.rulegame.episode import Episode
from emlin.rulegame.findings import Findings
from emlin.rulegame.plan import pack, unpack
from emlin.rulegame.rules import parse_rules
from emlin_trial_runner.plan_files import check_plan, read_defects
from tests.rulegame.plans import BOARDS, BONUS, EXAMPLES, LIST, LISTED, plan_files, plan_of, trial_list, write_files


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
    assert [parameters[2:] for parameters in checked.plan.lists["a"]] == [
        parameters[2:] for parameters in plan_of(files).lists["a"]
    ]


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

    episode = Episode.start(parse_rules(rule), parse_board(json.dumps(finding["board"])))
    for piece, bucket in finding["moves"]:
        assert episode.judge_by_id(piece, bucket) == 0
        episode = episode.after_move(episode.cell_of[piece], bucket)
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


def test_a_shapes_drawing_is_found_in_any_case_and_a_missing_one_is_a_warning(check):
    shapes = ["Arrows/Up", "moon", "/nowhere/[x"]
    status, (finding,) = check(plan_files({"shapes": ";".join(shapes)}) | {"shapes/arrows/UP.svg": "<svg/>"})

    assert (status, finding["kind"]) == (0, "warning")
    assert "shapes/moon.svg" in finding["message"]
    assert "up.svg" not in finding["message"]


def test_a_defect_of_an_unknown_list_is_only_a_warning(tmp_path):
    (tmp_path / "defect.csv").write_text("a,-1\nb,1\nc,5\n")

    assert read_defects(tmp_path, "ab", findings := Findings()) == {"a": -1, "b": 1}
    assert [(finding.line, finding.kind) for finding in findings] == [(3, "warning")]


@pytest.mark.parametrize("plan", ["first", "streaks"])
def test_the_examples_are_sound(plan, capsys):
    assert main(["rulegame", "check", plan, "--input-dir", str(EXAMPLES)]) == 0
    assert capsys.readouterr().out.endswith("no errors, no stalemates, no warnings.\n")
