import json
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from emlin.cli import main
from tests.archives import LOGS, forged, records_of, stored_log, with_data
from tests.games import puzzle

RECORDS = records_of(stored_log())


@pytest.fixture
def emlin(tmp_path, capsys):
    def run(command, content, *arguments):
        (tmp_path / "log").write_bytes(content)
        status = main(["log", command, str(tmp_path / "log"), "--json", *arguments])
        printed = capsys.readouterr()
        return status, json.loads(printed.out) if printed.out else printed.err

    return run


def first(kind, text=""):
    return next(record for record in RECORDS if record.type == kind and text in record.data)


@pytest.mark.parametrize("name", [path.name.removesuffix(".jsonl.gz") for path in LOGS.glob("*.jsonl.gz")])
def test_every_stored_log_verifies(emlin, name):
    status, found = emlin("verify", stored_log(name), "--rerate")

    checked = [found["finished_games"], found["ratings"]] if name.startswith("patterns") else found["others"].values()
    assert (status, min(checked) > 0) == (0, True)


@pytest.mark.parametrize("public", [False, True])
def test_a_faithful_copy_verifies(emlin, public):
    assert emlin("verify", forged(RECORDS, public))[0] == 0


def test_an_export_verifies_after_an_editor_or_a_json_tool_has_saved_it(emlin):
    lines = (json.dumps(json.loads(line)) for line in stored_log().splitlines())

    assert emlin("verify", b"\xef\xbb\xbf" + "\r\n\r\n".join(lines).encode())[0] == 0


@pytest.mark.parametrize(
    ("kind", "old", "new"), [("GameFinalised", b'"score":', b'"score":1'), ("PostReceived", b". ", b"1 ")]
)
def test_a_changed_line_is_named(emlin, kind, old, new):
    lines, position = stored_log().splitlines(keepends=True), first(kind, old.decode()).position
    lines[position] = lines[position].replace(old, new, 1).replace(b'"score":1-', b'"score":')

    status, found = emlin("verify", b"".join(lines))

    assert (status, found["position"]) == (1, position)


@settings(max_examples=12)
@given(st.booleans(), st.floats(0, 1, exclude_max=True))
def test_any_dropped_line_is_caught(tmp_path_factory, public, where):
    lines = forged(RECORDS, public).splitlines(keepends=True)
    del lines[1 + int(where * (len(lines) - 1))]
    (path := tmp_path_factory.mktemp("log") / "log").write_bytes(b"".join(lines))

    assert main(["log", "verify", str(path)]) == 1


@pytest.mark.parametrize("public", [False, True])
@pytest.mark.parametrize(
    ("kind", "text", "change", "fault"),
    [
        ("GameFinalised", "", lambda data: data["scores"][0].update(score=999), "has scores"),
        ("TallyAmended", "", lambda data: data.update(winners=["eve"]), "has winners"),
        ("EntryRuled", "misrated", lambda data: data.update(outcome="standing"), "should be 'misrated'"),
        ("MovePlayed", "grid", lambda data: data["puzzle"].update(grid=puzzle("9.0").grid), "has puzzle"),
        ("MorePosted", "", lambda data: data["items"].pop(), "has items"),
        ("GameClosed", "idle", lambda data: data.update(at="2031-03-05T00:00:00Z"), "has at"),
        ("GameOpened", "", lambda data: data["deal"]["facts"].update(clues=20), "has deal"),
        ("GameStarted", "", lambda data: data["rules"].update(score_rare=5), "has rules"),
    ],
)
def test_a_forgery_with_perfect_hashes_is_named(emlin, public, kind, text, change, fault):
    target = first(kind, text)

    status, found = emlin(
        "verify", forged([with_data(each, change) if each is target else each for each in RECORDS], public)
    )

    assert (status, found["position"]) == (1, target.position)
    assert fault in found["fault"]


@pytest.mark.parametrize("public", [False, True])
@pytest.mark.parametrize(
    "kind", ["PostReceived", "MovePlayed", "RatingRecorded", "EntryEdited", "GameIdled", "GameOpened", "PostIgnored"]
)
def test_a_dropped_event_is_caught_even_if_the_hashes_are_made_again(emlin, public, kind):
    target = first(kind)

    assert emlin("verify", forged([each for each in RECORDS if each is not target], public))[0] == 1


def test_a_rigged_pick_is_caught_in_a_whole_export(emlin):
    target = first("DealPicked")
    rigged = with_data(target, lambda data: data["deal"].update(dealer="eve"))

    assert (
        emlin("verify", forged([rigged if each is target else each for each in RECORDS], False))[1]["position"]
        == target.position
    )


def test_a_wrong_rating_that_changes_no_ruling_is_caught_by_rating_again(emlin):
    target = next(
        each for each in RECORDS if each.type == "RatingRecorded" and (event := each.event()).claim != event.rating
    )
    wrong = with_data(target, lambda data: data.update(rating="11.0/1.2/1.2"))
    content = forged([wrong if each is target else each for each in RECORDS], True)

    assert (emlin("verify", content)[0], emlin("verify", content, "--rerate")[1]["position"]) == (0, target.position)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "does not begin as an export does"),
        (b'{"emlin": "log", "format": 2}', "upgrade it"),
        (b'{"emlin": "log", "format": 1}\n{"position": 1}', "line 2: not an event: it has no 'data'"),
        (b'{"emlin": "log", "format": 1}\n' + b"[" * 10_000, "line 2: not JSON"),
        (b"x" * 5_000_000, "longer than the limit"),
    ],
    ids=range(5),
)
def test_what_is_not_an_export_is_bad_input(emlin, content, cause):
    status, message = emlin("verify", content)

    assert (status, cause in message) == (2, True)


def test_a_replay_shows_the_state_at_a_position_or_a_time(emlin):
    closed = first("GameClosed")
    arena = closed.scope.partition("/")[2]

    phases = [
        emlin("replay", stored_log(), "--until", until)[1]["arenas"][arena]["phase"]
        for until in (str(closed.position - 1), str(closed.position), closed.at.isoformat())
    ]

    assert phases[0] in ("open", "idle")
    assert phases[1] == "closed"
    assert phases[2] in ("closed", "final")


def test_a_replay_under_other_rules_rates_what_was_never_rated(emlin):
    _, unchanged = emlin("replay", stored_log(), "--set", "title=Other")
    _, (changed,) = emlin("replay", stored_log(), "--arena", "board", "--set", "wait_submit=0")

    assert [game["differences"] for game in unchanged] == [[]] * len(unchanged) != []
    assert {
        "of": "post 5",
        "before": "entry 4, too-early, -50 points",
        "after": "entry 4, misrated, -100 points",
    } in changed["differences"]


@pytest.mark.parametrize("command", [["log", "verify", "-"], ["log", "replay", "-"], ["game", "parse", "-"]])
def test_commands_that_need_no_server_import_no_client_of_one(command):
    program = (
        f"import sys, emlin.cli; emlin.cli.main({command}); sys.exit(len({{'asyncpg', 'nats'}} & set(sys.modules)))"
    )

    assert subprocess.run([sys.executable, "-c", program], input=stored_log(), capture_output=True).returncode == 0
