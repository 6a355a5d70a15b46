import json

import pytest

from emlin.cli import main
from tests.games import DEAL, HOUR, NOON, block, claiming, puzzle

POSTS = [
    ("ada", block(DEAL)),
    ("d\u00f6rte", block(puzzle("3.0"))),
    ("emlin", block(puzzle("3.2"))),
    ("ada", block(claiming(puzzle("3.4"), "3.6/1.2/1.2"))),
]
THREAD = [
    {"id": number, "at": (NOON + number * HOUR).isoformat(), "author": author, "body": body}
    for number, (author, body) in enumerate(POSTS, 1)
]
CLEAN = "".join(json.dumps(post, ensure_ascii=False) + "\n" for post in THREAD)


@pytest.fixture
def game(tmp_path, capsys):
    def run(command, content, *arguments):
        (tmp_path / "posts").write_bytes(content if isinstance(content, bytes) else content.encode())
        status = main(["game", command, str(tmp_path / "posts"), *arguments])
        printed = capsys.readouterr()
        return status, printed.out, printed.err

    return run


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n\r\n").rstrip(),
        "# game 7\n" + CLEAN.replace('"author"', '"Author"').replace("+00:00", "").replace("-04T", "-04 "),
        CLEAN.replace("14:00:00+00:00", "16:00:00+02:00"),
        CLEAN.replace('16:00:00+00:00", "author": "ada', '16:00:00+00:00", "author": "ADA ').replace("\n", "\r"),
    ],
    ids=["clean", "windows", "typed", "another zone", "another spelling"],
)
def test_a_thread_is_tallied_without_the_referees_own_posts(game, content):
    status, out, err = game("tally", content, "--number", "7", "--json")

    assert (status, json.loads(out)["scores"], err) == (0, {"d\u00f6rte": 6, "ada": -119}, "")


def test_a_tally_takes_other_rules_and_can_show_every_post(game):
    _, out, _ = game("tally", CLEAN, "--number", "8", "--posts", "--set", "score_nose=-1")

    headings = [line for line in out.splitlines() if line.startswith(":::")]
    assert headings == [
        f"::: {each} :::" for each in ("game 0008 open LIGHTNING", "adjustment", "game 0008 closed", "game 0008 final")
    ]
    assert "ada       -20  dealer, misrated #3" in out


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "holds no post"),
        ("Game 7\n" + CLEAN, "line 1: not JSON"),
        (json.dumps(THREAD), "line 1: each line must be one JSON object"),
        ("[" * 100_000, "line 1: not JSON"),
        (CLEAN.encode("cp1252"), "save it as UTF-8"),
        (CLEAN.replace('"id": 2', '"id": 1'), "line 2: post 1 is also on line 1"),
        (CLEAN.replace("T14", "T11"), "line 2: post 2 is dated before"),
        (CLEAN.replace("2031-03-04T14:00:00+00:00", "04/03/2031 14:00"), "line 2: at: "),
        (CLEAN.replace("2031-03-04T16", "9999-12-31T16"), "line 4: at: "),
        (CLEAN.replace("ED=1.5", "1.5"), "the first post must be the deal"),
    ],
    ids=range(10),
)
def test_a_faulty_thread_is_refused_with_the_line_and_the_cause(game, content, cause):
    status, out, err = game("tally", content, "--number", "7")

    assert (status, out, cause in err) == (2, "", True), err


def test_parse_gives_one_line_for_each_post(game):
    posts = [
        {"body": "::: status :::"},
        {"channel": "private", "subject": "pattern", "body": f"{DEAL.grid} ED=1.5/1.2/1.2"},
    ]

    _, out, _ = game("parse", "\n".join(map(json.dumps, posts)))

    assert list(map(json.loads, out.splitlines())) == [
        {"kind": "command", "commands": ["status"]},
        {"kind": "deal", "grid": DEAL.grid, "rating": "1.5/1.2/1.2"},
    ]
