"""Each page's commands and programs, run as they are written."""

import asyncio
import doctest
import json
import time
from urllib.parse import urlsplit

import pytest

from emlin.eventlog.alerts import raise_alert
from emlin.eventlog.store import open_log
from emlin.platform.local.installation import with_addresses
from emlin.platform.settings import Settings
from tests.docs.manual import ROOT, programs_in
from tests.forum_ingest.standin import PASSWORD, standing_in
from tests.games import DEAL, composed, puzzle

UP = "Bots connect"


def until_open(reader, arena):
    give_up = time.monotonic() + 60
    while json.loads(reader.run(f"emlin game status --arena {arena} --json"))["phase"] != "open":
        assert time.monotonic() < give_up


def open_a_game(reader, arena, settings="--set wait_open=0 --set wait_round=0"):
    """On the examples' pattern. Gives bo's credential."""
    reader.run(f"emlin arena create {arena} --set stock=0 {settings}")
    dealer, player = (reader.run(f"emlin player add {name}").strip() for name in ("cy", "bo"))
    reader.run(f"emlin game offer {DEAL.grid} --url {dealer} --arena {arena}; emlin arena start {arena} --number 2")
    until_open(reader, arena)
    return player


def test_the_readme(read):
    reader = read("README.md")
    reader.up_to("emlin search")
    reader.next_until("emlin search", "ED=")
    reader.up_to("emlin up")
    reader.next_until("emlin up", "emlin arena start")


def test_the_sudoku_tools(read):
    read("docs/sudoku.md", "examples/sudoku").up_to()


def test_group_puzzles(read):
    read("docs/groups.md").up_to()


def test_searching(read):
    reader = read("docs/search.md", "examples/sudoku")
    reader.next("--relabel")
    reader.next_until("--time 5m", "ED=")
    reader.next_until("--diamond", "ED=")
    reader.background("emlin up", UP)
    waits = "--practice --set wait_idle=15s --set idle_entries=1"
    reader.environment["EMLIN_URL"] = url = open_a_game(reader, "practice", waits)
    reader.next_until("--open", "ED=")
    reader.fill = {"nats://ada:PASSWORD@127.0.0.1:4222": url}
    reader.up_to("emlin bot")
    assert "entry 2" in reader.next("emlin bot")


def test_hosting_and_playing(read):
    reader = read("docs/game.md")
    reader.next_in_background("emlin up", UP)
    reader.next("emlin arena create")
    url = reader.next("emlin player add").strip()
    dealer = reader.run("emlin player add bo").strip()
    reader.run(f"emlin arena rules --set wait_open=0 --set wait_round=0; emlin game offer {DEAL.grid} --url {dealer}")
    reader.next("emlin arena start")
    until_open(reader, "main")
    reader.fill = {
        "nats://ada:PASSWORD@HOST:PORT": url,
        "PUZZLE": puzzle("3.0").grid,
        "DEAL": composed(2).grid,
        "FILE": "examples/patterns/post.txt",
        "game follow": "game follow --after 0",  # So that it has something to show.
    }
    reader.up_to("emlin game follow")
    reader.next_until("emlin game follow", "3.0/1.2/1.2")
    reader.up_to()


def test_the_web_site(read):
    reader = read("docs/web.md", "examples/sudoku")
    reader.background("emlin up", UP)
    open_a_game(reader, "main")
    reader.fill = {"8460": reader.environment["EMLIN_WEB_PORT"]}
    reader.up_to("--er-min")
    reader.next("--er-min", status=1)  # No such diamond has been played.
    assert DEAL.grid in reader.next("--isomorph")
    assert reader.next("curl") == ""
    assert json.loads(reader.run(f"curl 127.0.0.1:{reader.fill['8460']}/api/asyncapi.json")) == json.loads(
        (ROOT / "docs/asyncapi.json").read_text()
    )


def test_a_forum(read):
    reader = read("docs/forum.md", "examples/patterns")
    with standing_in() as board:
        (reader.folder / "emlin.toml").write_text(f'[forums.main]\nurl = "{board.url}"\ntopic = 1\nuser = "referee"')
        reader.fill = {"=...": f"={PASSWORD}"}
        reader.up_to("emlin up")
        first = reader.next_in_background("emlin up", UP)
        reader.up_to("forum load")
        reader.stop(first)

        reader.environment["EMLIN_DATA"] += "-old-series"
        reader.background("emlin up", UP)
        reader.run("emlin arena create main --venue forum")
        reader.up_to("forum read")
        assert "game 0460 final" in reader.next("forum read")
        reader.close()


async def raise_an_alert(reader):
    async with open_log(with_addresses(Settings(data=reader.environment["EMLIN_DATA"])).postgres_url) as log:
        await raise_alert(log, "test", "for the host")


def test_operations(read):
    reader = read("docs/operations.md")
    reader.up_to("emlin up")
    old = reader.next_in_background("emlin up", UP)
    url = open_a_game(reader, "main")
    reader.run(f"emlin game submit {puzzle('3.0').grid} --url {url}")
    assert urlsplit(url).password not in reader.run("emlin log tail -n 1000 --secrets --json")
    reader.fill = {"1042": str(json.loads(reader.run("emlin log tail --type PostReceived --json"))["position"])}
    reader.next_until("--follow", "EntryRuled")
    assert "RatingRecorded" in reader.next("--origin")

    reader.up_to("emlin log alerts")
    asyncio.run(raise_an_alert(reader))
    assert "alert 1: for the host" in reader.run("emlin status", status=1)
    reader.fill["NUMBER"] = "1"
    assert "for the host" in reader.next("emlin log alerts")
    reader.next("emlin log acknowledge")

    reader.up_to("emlin log import")
    reader.stop(old)
    reader.fill |= {"PLAYER": "cy", "ARENA": "main"}
    reader.next("emlin log import")
    reader.next_in_background("emlin up --data NEW", UP)
    url = reader.next("emlin player rotate").strip()
    reader.next("emlin arena resume")
    assert "entry 3" in reader.run(f"emlin game submit {puzzle('3.4').grid} --url {url}").lower()
    reader.up_to()


@pytest.mark.parametrize("page", ["sudoku", "search", "groups"])
def test_a_page_s_first_program_prints_something(page, capsys):
    exec(programs_in(f"docs/{page}.md")[0], {})

    assert capsys.readouterr().out


def test_the_rater_s_session_prints_what_is_shown():
    session = doctest.DocTestParser().get_doctest(programs_in("docs/rater.md")[0], {}, "rater.md", None, 0)

    assert tuple(doctest.DocTestRunner().run(session)) == (0, 4)


def test_the_programs_that_use_the_client(read):
    from emlin.client import connect

    reader, defined = read("docs/bots.md"), {}
    reader.background("emlin up", UP)
    url = open_a_game(reader, "main")
    exec(programs_in("docs/bots.md")[-1] + programs_in("docs/groups.md")[-1], defined)

    async def verdict():
        async with connect(url) as client:
            return await defined["verdict"](client, "." * 16)

    assert asyncio.run(defined["play_one_entry"](url)).outcome == "standing"
    assert asyncio.run(verdict()) == "ambiguous"
