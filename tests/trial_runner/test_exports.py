import csv
import io
import re
import zipfile
from datetime import datetime

import pytest

from emlin.eventlog.hosts import add_host
from tests.rulegame.plans import BONUS, board
from tests.trial_runner.people import Person
from tests.web.visits import select, signed_in, texts

GUESS = '=1+1, "<b>top</b>"\r\nleft;@x'
TERMS = BONUS | {
    "initial_boards": "set",
    "initial_boards_order": "alpha",
    "clear_how_many": 1,
    "feedback_switches": "free",
}


@pytest.fixture
async def ada(open_plan, web):
    """She has cleared a board and won the bonus, and has given up in the second series."""
    plan = await open_plan(TERMS | {"free_wrong_cost": 0.5}, TERMS, boards=[board("blue triangle 9")])
    ada, right, wrong = Person(web, plan, "ada"), ("move", {"bucket": 0}), ("move", {"bucket": 2})
    script = [
        "join",
        "next",
        "pick",
        wrong,
        right,
        ("guess", {"guess": GUESS, "confidence": 4}),
        "bonus",
        "next",
        right,
    ]
    for step in [*script, "next", wrong, "give-up", "next"]:
        verb, fields = (step, {}) if isinstance(step, str) else step
        assert (await ada.ask(verb, **fields))["code"] >= 0 or verb == "join"
    return ada


def masked(text):
    text = re.sub(r"\d{8}-\d{6}-[0-9A-F]{12}", "ID", text)
    return re.sub(r"\d{8}-\d{6}\.\d{3}", "TIME", text).splitlines()


async def test_the_export_has_the_researchers_files_and_each_attempt_once(ada, emlin, tmp_path):
    out, guess = tmp_path / "out", '"\'=1+1, ""<b>top</b>"" left;\'@x",4'

    assert await emlin("export", "study", "--output", out) == {"folder": str(out), "players": 1, "files": 6}

    files = {str(path.relative_to(out)): path.read_text() for path in out.rglob("*.csv")}
    assert masked(files["boards/ada.boards.csv"]) == [
        "#playerId,episodeId,objectId,y,x,shape,color,objectType",
        *["ada,ID,0,2,3,TRIANGLE,BLUE,BLUE_TRIANGLE"] * 3,
    ]
    assert masked(files["transcripts/ada.transcripts.csv"]) == [
        "#pid,episodeId,moveNo,timestamp,mover,objectId,y,x,by,bx,code",
        *("ada,ID,0,TIME,0,0,2,3,,,0", "ada,ID,1,TIME,0,0,2,3,0,7,4", "ada,ID,2,TIME,0,0,2,3,7,0,0"),
        *("ada,ID,0,TIME,0,0,2,3,7,0,0", "ada,ID,0,TIME,0,0,2,3,0,7,4"),
    ]
    assert masked(files["guesses/ada.guesses.csv"]) == [
        "#playerId,trialListId,seriesNo,ruleId,episodeNo,episodeId,guess,guessConfidence",
        f"ada,a,0,secret-rule,0,ID,{guess}",
    ]
    assert masked(files["players.csv"])[1:] == [f"ada,study,a,TIME,2,0,20,{ada.view['completion_code']}"]
    assert masked(files["episodes.csv"])[1:] == [
        f"ada,ID,0,TIME,TIME,1,3,2.5,1,1,1,0,0,0,0,0,0,7,0,{guess}",
        "ada,ID,0,TIME,TIME,1,1,1,1,1,1,0,0,0,1,1,1,10,3,,",
        "ada,ID,1,TIME,TIME,1,1,1,0,3,0,0,1,0,0,0,0,0,0,,",
    ]
    detailed = list(csv.DictReader(io.StringIO(files["detailed-transcripts/ada.detailed-transcripts.csv"])))
    columns = ("seriesNo", "episodeNo", "moveNo", "bucketId", "code", "objectCnt")
    assert [",".join(map(row.get, columns)) for row in detailed] == [
        *("0,0,0,,0,1", "0,0,1,2,4,1", "0,0,2,0,0,0", "0,1,0,0,0,0", "1,0,0,2,4,1")
    ]
    first, second = (datetime.strptime(row["timestamp"] + "Z", "%Y%m%d-%H%M%S.%f%z") for row in detailed[:2])
    assert float(detailed[1]["reactionTime"]) == (second - first).total_seconds()
    assert len({row["episodeId"] for row in detailed}) == 3

    assert (await emlin("export", "study", "--output", out))["files"] == 6
    await emlin("open", tmp_path / "trial-lists/study", "--name", "other")
    assert "not an export of this plan" in await emlin("export", "other", "--output", out)


async def test_an_export_never_replaces_what_it_does_not_hold(ada, emlin, tmp_path):
    await emlin("export", "study", "--output", out := tmp_path / "out")
    table = out / "players.csv"
    table.write_text(elsewhere := table.read_text().replace("\nada,", "\nbo,"))

    assert "not an export of this plan" in await emlin("export", "study", "--output", out)
    assert table.read_text() == elsewhere
    table.unlink()
    assert "episodes.csv is not part of an export" in await emlin("export", "study", "--output", out)


async def test_only_a_host_sees_progress_curves_and_the_download(ada, web, context, emlin):
    addresses = ["/rulegame", f"/rulegame/plans/{ada.plan}", f"/rulegame/plans/{ada.plan}/export.zip"]
    assert [(await web.get(address)).status_code for address in addresses] == [403] * 3
    await signed_in(web, await add_host(context.log, "grace"))

    index, page, download = [await web.get(address) for address in addresses]

    assert texts(index, "tbody th") == ["study"]
    assert texts(page, "#lists tbody td") == ["1", "1", "0", "0", "1"]
    assert select(page, ".curve svg")[0].attributes["aria-label"] == "Mean errors by episode: 1.0, 0.0"
    assert texts(page, ".guess") == [" ".join(GUESS.split())]
    assert len(zipfile.ZipFile(io.BytesIO(download.content)).namelist()) == 6
    assert [point["errors"] for point in (await emlin("status", ada.plan))["curves"]["secret-rule"]] == [1, 0]
    await Person(web, ada.plan, "bo").ask("join")
    assert texts(await web.get(addresses[1]), "#players tbody th") == ["bo", "ada"]
