import io
import json
import os
import re
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from emlin.cli import main
from emlin.rulegame.captive_arguments import load_game
from emlin_trial_runner.captive.session import Session
from tests.rulegame.plans import EXAMPLES

RULE, BOARD = EXAMPLES / "rules/stars-first.txt", EXAMPLES / "boards/warm-up/1.json"
CLEARING = ["MOVE 1 2", "MOVE 1 0", "MOVE 0 2", "MOVE 2 3"]
COMMAND = [sys.executable, "-m", "emlin", "rulegame"]


@pytest.fixture
def captive(monkeypatch, capsys):
    """Gives the data lines, each board as its pieces' allowed buckets."""

    def run(arguments, *commands):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO("".join(f"{c}\r\n" for c in commands).encode())))
        assert main(["rulegame", "captive", *map(str, arguments)]) == 0
        lines = [line for line in capsys.readouterr().out.splitlines() if not line.startswith("#")]
        return [json.loads(line) if line[0] == "{" else line for line in lines]

    return run


def test_the_first_episode_starts_by_itself_and_a_board_follows_each_move(captive):
    start, first, status, second, _, third = captive([RULE, BOARD], "move 3 5 7 7", "MOVE 1 1")

    assert (start, status) == ("6 0 0", "0 0 1")
    assert first["value"][1] == {"id": 1, "color": "RED", "shape": "STAR", "x": 5, "y": 3, "buckets": [0, 1]}
    assert [piece["buckets"] for piece in second["value"]] == [[2, 3], [2, 3]]
    assert third == second


@pytest.mark.parametrize(
    ("command", "replies"),
    [
        ("MOVE 1 2", ["4 0 1"]),
        ("MOVE 0 2 # why not", ["7 0 1"]),
        ("MOVE 1 1 0 0", ["3 0 0"]),
        ("MOVE 9 0", ["-10 0 0"]),
        *[(f"MOVE {rest}", ["-2 0 0"]) for rest in ("1 4", "7 1 0 0", "3 5 3 7", "1", "1 1 1", "-1 1", "a b", "")],
        *[(command, ["-2 0 0"]) for command in ("MODE", "MODE LOUD", "COND maybe")],
        *[(command, ["-1 0 0"]) for command in ("JUMP", "é", "MOVE " + "1" * 9000)],
        *[(command, []) for command in ("", "  ", "HELP", "VERSION", "COND test", "mode full")],
        (
            "FEATURES",
            [{"shape": ["SQUARE", "STAR", "CIRCLE", "TRIANGLE"], "color": ["RED", "BLACK", "BLUE", "YELLOW"]}],
        ),
        ("exit\nNEW", ["5 0 0"]),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_command_gets_its_reply(captive, command, replies):
    assert captive([RULE, BOARD, "output=BRIEF"], command)[2:] == replies


def test_an_episode_that_is_over_says_so_before_ranges_and_ids(captive):
    replies = captive([RULE, BOARD, "output=BRIEF"], *CLEARING, "MOVE 9 9", "MOVE 9 0", "NEW")

    assert replies[5:] == ["0 1 4", "-4 1 4", "-4 1 4", *replies[:2]]


def test_a_board_follows_a_well_formed_move_only(captive):
    assert [type(line) for line in captive([RULE, BOARD], "MOVE 9 9", "MOVE 9", "DISPLAYFULL")[2:]] == [
        str,
        dict,
        str,
        dict,
    ]


def test_a_seed_reproduces_a_run_and_zero_does_not(captive):
    runs = [captive([RULE, "9:12", "2:3", 4, f"seed={seed}"], "NEW") for seed in (5, 5, -5, 0, 0)]

    assert [runs.count(run) for run in runs] == [2, 2, 1, 1, 1]


@pytest.mark.parametrize(
    ("arguments", "sizes"),
    [
        ([EXAMPLES / "trial-lists/streaks/only.csv", 1], {3, 4}),
        (["trial-lists/streaks/only.csv", 2, f"inputDir={EXAMPLES}"], {8}),
        ([f"inputDir={EXAMPLES}", "R:zigzag:mixed"], {6, 7, 8}),
        ([f"inputDir={EXAMPLES}", "R:zigzag.txt:mixed.csv"], {6, 7, 8}),
        (["-cp", "a.jar", "-Dfile.encoding=x", "-Doutput=BRIEF", "edu.wisc.game.engine.Captive", RULE, 2], {2}),
    ],
)
def test_each_form_of_the_arguments_deals_its_boards(captive, arguments, sizes):
    assert {len(line["value"]) for line in captive([*arguments, "seed=1"], *["NEW"] * 30)[1::2]} == sizes


def test_palettes_are_options(captive):
    *_, features = captive([RULE, 4, 2, 1, "shapes=moon;a/b", "colors=Pink"], "FEATURES")

    assert features == {"shape": ["MOON", "A/B"], "color": ["PINK"]}


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ([], "name the game"),
        ([RULE], "the arguments must be"),
        (["nothing.txt", 3], "cannot read nothing.txt"),
        ([RULE, 0], "1 to 36"),
        ([RULE, "3-5"], "a range such as"),
        ([RULE, 3, "sed=1"], "no option 'sed'"),
        ([RULE, 3, "output=LOUD"], "output mode"),
        ([RULE, 3, "condTrain=x"], "condTrain asks for constrained boards"),
        ([RULE, 3, "log=x.csv"], "log.nickname"),
        ([RULE, 3, "detailedTranscript=x.csv"], "need log=FILE"),
        ([EXAMPLES / "trial-lists/streaks/only.csv", 3], "no row 3"),
    ],
)
def test_bad_arguments_are_named(arguments, reason, capsys):
    assert main(["rulegame", "captive", *map(str, arguments)]) == 2
    assert reason in capsys.readouterr().err


def test_the_results_files_have_a_row_for_each_episode_and_each_attempt(captive, tmp_path):
    long, compact, detailed = (tmp_path / name for name in "abc")
    script = [*CLEARING, "MOVE 0 0", "NEW", "MOVE 1 1 0 0"]
    captive([RULE, BOARD, f"log={long}", "log.nickname=bot", "log.run=3", f"detailedTranscript={detailed}"], *script)
    for run in (0, 1):
        captive(
            [RULE, BOARD, f"logappend={compact}", "log.format=Compact", "log.nickname=bot", f"log.run={run}"], *script
        )

    assert long.read_text().split() == [
        "#nickname,rule_name,trial_id,board_id,number_of_pieces,number_of_moves,move_acc,if_clear",
        *("bot,stars-first,3,0,3,4,0.75,1", "bot,stars-first,3,1,3,0,0.0,0"),
    ]
    assert compact.read_text().split() == [
        *("#.nickname,rule_name,trial_id", "#number_of_moves,number_of_errors,if_clear"),
        *(".bot,stars-first,0", "4,1,1", "0,0,0", ".bot,stars-first,1", "4,1,1", "0,0,0"),
    ]
    _, first, *others = detailed.read_text().split()
    assert re.fullmatch(r"bot,,0,stars-first,0,[\w-]+,0,\d{8}-\d{6}\.\d{3},0,[\d.]+,RED_STAR,1,3,5,2,0,7,4,3", first)
    assert [row[-3:] for row in others] == ["0,2", "0,1", "0,0"]


WORDS = [b"MOVE", b"NEW", b"MODE", b"BRIEF", b"DISPLAY", b"0", b"1", b"7", b"\n", b"\n", b"#", b"\xff"]


@given(st.binary() | st.lists(st.sampled_from(WORDS)).map(b" ".join))
def test_any_input_gets_only_comments_statuses_and_boards(sent):
    Session(load_game([str(RULE), "3"], {}), 1, "FULL").serve(io.BytesIO(sent), replies := io.BytesIO())

    assert re.fullmatch(rb'((#.*|-?\d+ \d \d+|\{"id":0,"value":\[.*\]\})\n)+', replies.getvalue())


def test_a_client_that_starts_java_gets_each_reply_at_once_from_a_server_with_no_heavy_import():
    path = os.pathsep.join([str(EXAMPLES / "bin"), str(Path(sys.executable).parent), os.environ["PATH"]])
    command = ["java", "-Doutput=STANDARD", "edu.wisc.game.engine.Captive", RULE, BOARD]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, env={"PATH": path, "PYTHONPROFILEIMPORTTIME": "1"}, bufsize=0, **pipes) as server:
        server.stdin.write(b"MOVE 1 0\n")
        assert [server.stdout.readline() for _ in range(4)][::2] == [b"6 0 0\n", b"0 0 1\n"]
        imports = server.communicate()[1].decode()

    assert server.returncode == 0
    assert "emlin.rulegame.episode" in imports
    assert not re.search(r"pydantic|asyncpg|nats|rich|asyncio|numpy", imports)


def test_the_socket_form_plays_only_within_its_data_root(tmp_path):
    (outside := tmp_path / "outside.txt").write_text("()")

    def replies(sent):
        with socket.create_connection(("127.0.0.1", port)) as connection:
            connection.sendall(sent.encode())
            return connection.makefile().read()

    with subprocess.Popen([*COMMAND, "socket", "0", "--input-dir", EXAMPLES], stderr=subprocess.PIPE) as server:
        try:
            port = int(server.stderr.readline().rpartition(b":")[2])
            played = replies('GAME "rules/stars-first.txt" boards/warm-up/1.json\nMOVE 1 0\nEXIT\n')
            games = [f"{outside} 3", f"R:{outside}:mixed", "../../README.md 3", f"rules/trap.txt 3 log={tmp_path}/log"]
            refusals = [replies(f"GAME {game}\n") for game in games]
        finally:
            server.terminate()

    assert played.splitlines()[::2] == ["6 0 0", "0 0 1", "5 0 1"]
    assert all(re.match("-5 0 0\n# .*(outside the data root|over a socket)", each) for each in refusals)
