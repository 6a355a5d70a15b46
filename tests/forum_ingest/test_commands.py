import asyncio
import json
import subprocess
import sys
from datetime import timedelta

import pytest

from emlin.cli import main
from emlin.contracts.patterns.arenas import arena_scope
from emlin.contracts.patterns.forum import LoginAllowed, LoginRefused
from emlin.contracts.patterns.game import DealRequested, PastGameListed
from emlin.contracts.patterns.host import PlayOrdered
from emlin.platform.settings import load_settings
from emlin_scorer import hosting
from tests.forum_ingest import markup
from tests.forum_ingest.standin import MEMBERS, PASSWORD, Stored
from tests.games import DEAL, NOON, Match, block, composed, puzzle
from tests.referees import logged, services

LINE = f"{DEAL.grid} #   1    {DEAL.rating} - ada"


@pytest.fixture
def emlin(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: (main(list(map(str, arguments))), *capsys.readouterr())


@pytest.fixture
def configured(board, tmp_path, monkeypatch):
    address = f"{board.url}viewtopic.php?t=1"
    (tmp_path / "emlin.toml").write_text(f'[forums.main]\nurl="{address}"\ntopic=1\nuser="referee"\nform_wait="0"')
    monkeypatch.setenv("EMLIN_FORUMS__MAIN__PASSWORD", PASSWORD)
    return board


@pytest.fixture
def pages(tmp_path):
    """A game's three pages, as a guest saves them from an old board. Post 2 is the referee's open post."""
    texts = [("cy", "When?"), ("referee", Match().said("open")[0]), ("bo", block(puzzle("3.0")))]
    texts += [("cy", f"[quote]{block(puzzle('3.0'))}[/quote]Nice."), ("cy", block(puzzle("4.2")))]
    posts = [Stored(id, *said, NOON + timedelta(minutes=15 * id, seconds=9)) for id, said in enumerate(texts, 1)]
    posts[2].editor, posts[2].edits = "bo", 1
    for start in (0, 2, 4):
        page = markup.page(markup.topic(posts, start, 2, MEMBERS, old=True, exact=False), None)
        (tmp_path / f"{start}.html").write_text(page)
    return ["4.html", "0.html", "2.html"]


def test_check_tries_everything_and_posts_nothing(emlin, configured):
    status, out, _ = emlin("forum", "check", "--json")
    assert (status, [each["check"] for each in json.loads(out)]) == (
        0,
        ["login", "clock", "topic", "reply in topic", "inbox"],
    )
    assert [path for method, path in configured.requests if method == "POST"] == ["/ucp.php?mode=login"]

    configured.locked = True
    status, out, _ = emlin("forum", "check")
    assert (status, out.count("FAILED"), "This topic is locked" in out) == (1, 1, True)


def test_check_tries_a_wrong_password_once(emlin, configured):
    configured.password = "another"
    status, out, _ = emlin("forum", "check")
    assert (status, "incorrect password" in out, PASSWORD in out, len(configured.requests)) == (1, True, False, 2)


@pytest.mark.parametrize("password", ["12345678", "1e5", "true", '"quoted"', "null"])
def test_a_password_is_taken_as_written_and_handed_on(emlin, configured, monkeypatch, password):
    monkeypatch.setenv("EMLIN_FORUMS__MAIN__PASSWORD", password)
    settings = load_settings()
    monkeypatch.delenv("EMLIN_FORUMS__MAIN__PASSWORD")
    monkeypatch.setenv("EMLIN_FORUMS", settings.as_environment()["EMLIN_FORUMS"])
    assert settings.forums["main"].password == load_settings().forums["main"].password == password


@pytest.mark.parametrize(("url", "cause"), [("board.test", "https://"), ("http://me:secret@127.0.0.1/", "leave")])
def test_a_bad_address_is_refused(emlin, configured, monkeypatch, url, cause):
    monkeypatch.setenv("EMLIN_FORUMS__MAIN__URL", url)
    status, _, error = emlin("forum", "check")
    assert (status, cause in error, "secret" in error) == (2, True, False)


def test_saved_pages_can_be_tallied(emlin, pages, tmp_path):
    status, thread, warning = emlin("forum", "read", *pages, "2.html", "--from", 2)
    assert (status, "4 posts show no seconds" in warning) == (0, True)

    (tmp_path / "thread").write_text(thread)
    _, tally, _ = emlin("game", "tally", "thread", "--number", 901, "--json")
    assert json.loads(tally)["scores"] == {"ada": -19, "bo": -50, "cy": 9}


def test_a_ruling_that_depends_on_seconds_which_the_pages_lack_is_not_guessed(emlin, pages, tmp_path):
    _, thread, _ = emlin("forum", "read", *pages, "--from", 2)
    *earlier, last = map(json.loads, thread.splitlines())
    again = last | {"id": 6, "author": "bo", "body": block(puzzle("2.0"))}  # Half an hour after bo's first entry.
    (tmp_path / "thread").write_text("\n".join(map(json.dumps, [*earlier, last, again])))

    status, out, error = emlin("game", "tally", "thread", "--number", 901, "--set", "wait_submit=30m")

    assert (status, out, "post #6 is standing or too-early" in error) == (2, "", True)
    assert emlin("game", "tally", "thread", "--number", 901, "--set", "wait_submit=29m")[0] == 0


def test_the_feed_supplies_the_seconds(emlin, pages, tmp_path):
    times = "<published>2031-03-04T14:15:09+01:00</published><updated>2031-03-04T14:15:09+01:00</updated>"
    feed = f'<feed xmlns="http://www.w3.org/2005/Atom"><entry><id>viewtopic.php?p=5#p5</id>{times}</entry></feed>'
    (tmp_path / "feed.xml").write_text(feed)
    status, out, warning = emlin("forum", "read", "4.html", "feed.xml")
    assert (status, json.loads(out)["at"], warning) == (0, "2031-03-04T13:15:09+00:00", "")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["0.html", "4.html"], "posts 3 to 4 are on none of the pages"),
        (["0.html", "--from", 9], "post 9 is on none"),
        (["other.html"], "other.html: expected a topic"),
        (["zoneless.html"], "--zone"),
        (["0.html", "--zone", "Mars"], "no time zone 'Mars'"),
    ],
)
def test_read_names_what_is_wrong(emlin, pages, tmp_path, arguments, cause):
    (tmp_path / "other.html").write_text("<title>Index</title>")
    (tmp_path / "zoneless.html").write_text((tmp_path / "0.html").read_text().replace("UTC", ""))
    status, out, error = emlin("forum", "read", *arguments)
    assert (status, out, cause in error) == (2, "", True)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (LINE, "line 1: which game is this?"),
        (f"game 7 final\n{LINE[1:]}", "line 2: a line with a puzzle has 81 cells"),
        (f"game 7 final\n{LINE}\n{LINE}m", "line 3: game 7 already has another number 1"),
        (f"game 7 final\n{LINE.replace('  1 ', '  2 ')}", "game 7 has no deal"),
        (f"{'.' * 81} # 0007 24 2 ada", "not a valid puzzle: many-solutions"),
        (f"game 7 final\n{LINE}\n{'.' * 81} # 0007 24 2 ada", "game 7 has one deal in the list of patterns"),
        (f"game 7 final  -50  a player's name\n{LINE}", "line 2: which game is this?"),
        ("nothing here", "has no line of the form"),
    ],
)
def test_load_names_what_is_wrong_before_it_needs_a_server(emlin, tmp_path, text, cause):
    (tmp_path / "games").write_text(text)
    status, _, error = emlin("forum", "load", "games")
    assert status == 2
    assert cause in error


def test_commands_that_need_no_server_import_no_client(pages, tmp_path):
    (tmp_path / "games").write_text(LINE)
    script = (
        "import sys; from emlin.cli import main; main(['forum', 'check'])\n"
        "assert not main(['forum', 'read', '0.html']) + main('forum load games --game 7 --dry-run'.split())\n"
        "assert not {'asyncpg', 'nats'} & sys.modules.keys()"
    )
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode == 0


async def test_a_loaded_series_goes_on_at_its_next_number(emlin, context, settings, tmp_path, monkeypatch):
    monkeypatch.setenv("EMLIN_POSTGRES_URL", settings.postgres_url)
    monkeypatch.setenv("EMLIN_NATS_URL", settings.nats_url)
    (tmp_path / "final").write_text(f"::: game 0460 final :::\n[code]\n{LINE}\n[/code]")
    (tmp_path / "changed").write_text(f"::: game 0460 final :::\n{LINE}m")
    (tmp_path / "patterns").write_text(f"{composed(1).grid} # 0459 24 2 Zoë Ström\n")
    log, scope = context.log, arena_scope("main")
    async with services(settings, "relay", "scorer"):
        await hosting.create_arena(log, "main", {}, "forum")
        for files, status in ((["final", "patterns"], 0), (["final", "patterns"], 0), (["changed"], 2)):
            assert (await asyncio.to_thread(emlin, "forum", "load", *files))[0] == status
        await hosting.give_order(log, "main", PlayOrdered())

    dealt = (await hosting.series_of(log, "main")).dealt
    assert [(each.game, each.deal.rating, each.deal.dealer_name) for each in dealt] == [
        (459, composed(1).rating, "Zoë Ström"),
        (460, DEAL.rating, "ada"),
    ]
    assert [len(each.listing) for each in await logged(log, scope, PastGameListed)] == [0, 1]
    assert [each.game for each in await logged(log, scope, DealRequested)] == [461]

    await log.append(scope, LoginRefused(reason="wrong"))
    for _ in range(2):
        assert (await asyncio.to_thread(emlin, "forum", "retry"))[0] == 0
    assert len(await logged(log, scope, LoginAllowed)) == 1
