"""The public side of the site, showing games that the tests write into the log."""

import csv
import io
import json

import pytest

from emlin import sudoku
from emlin.contracts.patterns.venue import PostEdited, PostReceived
from emlin.contracts.pause import ArenaPaused, ArenaResumed
from emlin_scorer.pages import paths
from emlin_scorer.projections.search import read_pasted
from tests.games import DEAL, HOUR, Match, composed, puzzle
from tests.referees import eventually
from tests.scorer.recorded_games import finished_game, listing, projected, record
from tests.web.conftest import log, web
from tests.web.visits import GAME, select, texts

__all__ = ["log", "web"]

HOSTILE = '=1+1;@x</bdi><img src=x onerror="go()">[b]'


def is_html(response):
    return response.headers["content-type"].startswith("text/html")


async def crawl(web):
    """Everything that links lead to."""
    seen, waiting = {}, [GAME]
    while waiting:
        if (address := waiting.pop()) not in seen:
            seen[address] = response = await web.get(address, follow_redirects=True)
            if not is_html(response):
                continue
            links = [
                node.attributes.get("href") or node.attributes.get("src") for node in select(response, "[href], [src]")
            ]
            waiting += [link for link in links if link and link[0] != "#" and "?next=" not in link]
    return seen


async def test_every_link_leads_somewhere_on_this_site_and_hostile_text_stays_text(web, log):
    match = Match(title=HOSTILE)
    match.post("a/b?c", puzzle("3.0"), name=HOSTILE)
    match.post("cy", puzzle("4.0"))
    match.pass_time(39.95 * HOUR)
    chat = PostReceived(post="chat", player="a/b?c", name=HOSTILE, body=f"{HOSTILE}[code]</pre>{HOSTILE}[/code]")
    await record(log, *listing(900, composed(1), (puzzle("9.0"), "-", HOSTILE)), *match.events, chat)
    await record(log, ArenaPaused(reason=HOSTILE))
    await projected(log)

    seen = await crawl(web)

    assert {address: page.status_code for address, page in seen.items() if page.status_code != 200} == {}
    assert all(address.startswith("/") for address in seen)
    assert {f"{GAME}/players/a%2Fb%3Fc", f"{GAME}/games/900/entries/2", "/api/openapi.json"} <= seen.keys()
    pages = [page for page in seen.values() if is_html(page)]
    assert [page.url for page in pages if select(page, "[onerror]")] == []
    assert all("default-src 'none'" in page.headers["content-security-policy"] for page in pages)
    assert HOSTILE in texts(seen[GAME], "#standings .who")
    assert f"</pre>{HOSTILE}" in texts(seen[GAME], "#feed pre")


@pytest.mark.parametrize("delimiter", [",", ";"])
async def test_no_cell_of_the_csv_is_a_formula(web, log, delimiter):
    names = [HOSTILE, "+1", "-1", "@x", "a;=1", 'a",=1', "a,=1", "Zo\xeb"]
    await record(log, *listing(900, DEAL, *((puzzle("3.0"), "-", name) for name in names)))
    await projected(log)

    text = (await web.get("/catalogue.csv?er_min=3.0")).text

    cells = [cell for row in csv.reader(io.StringIO(text), delimiter=delimiter) for cell in row]
    assert [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@"))] == []
    assert {"Zo\xeb", "'+1", 'a",=1'} <= {row["player"] for row in csv.DictReader(io.StringIO(text))}


async def test_the_api_pages_and_downloads_give_the_same_puzzles(web, log):
    await record(log, *finished_game().events)
    await projected(log)

    grids, after = [], ""
    while after is not None:
        page = (await web.get("/api/catalogue", params={"limit": 2, "after": after})).json()
        grids, after = grids + [each["grid"] for each in page["puzzles"]], page["next"]

    assert len(grids) == 6
    assert texts(await web.get("/catalogue"), ".cells") == grids
    assert read_pasted((await web.get("/catalogue.txt")).text) == grids
    assert [json.loads(line)["grid"] for line in (await web.get("/catalogue.jsonl")).text.splitlines()] == grids


async def test_an_entry_shows_its_path_and_the_events_behind_it(web, log):
    match = finished_game()
    await record(log, PostReceived(post="p3", player="bo", name="Bo", body="as posted"), *match.events)

    entry = (await web.get(f"/api{GAME}/games/901/entries/4")).json()

    async def solved():
        path = (await web.get(f"/api{GAME}/games/901/entries/4/path")).json()
        return path["state"] == "solved" and path["steps"]

    assert [step["technique"] for step in await eventually(solved)] == [
        s.name for s in sudoku.explain(puzzle("4.0").grid)
    ]
    assert (entry["entry"]["outcome"], entry["entry"]["points"]) == ("misrated", -100)
    assert [each["type"] for each in entry["events"]] == [
        *("PostReceived", "MovePlayed", "EntryRuled", "RatingRecorded", "EntryRuled")
    ]


async def test_a_path_that_takes_too_long_is_given_up(monkeypatch):
    monkeypatch.setattr(paths, "SOLVING_SECONDS_MAX", 0)
    golden_nugget = ".......39.....1..5..3.5.8....8.9...6.7...2...1..4.......9.8..5..2....6..4..7....."
    solver = paths.Paths(None)

    while (path := await solver.of(golden_nugget, 0)).state == "pending":
        pass

    solver.close()
    assert path.state == "too-hard"


async def test_a_pause_stops_the_countdown_and_a_deleted_post_leaves_the_feed(web, log):
    match = Match()
    match.play("3.0", "4.0")
    await record(log, *match.events, PostReceived(post="9", player="bo", name="bo", body="buy pills"))
    playing = await web.get(GAME)
    await record(log, ArenaPaused(reason="a new disk"), PostEdited(post="9", body=None, marked=False))
    paused = await web.get(GAME)
    await record(log, ArenaResumed(reason="all is well"))
    resumed = await web.get(GAME)

    assert [len(select(page, "[data-countdown]")) for page in (playing, paused, resumed)] == [1, 0, 1]
    assert "a new disk" in texts(paused, "#heading .notice")[0]
    assert "resumed all is well" in texts(resumed, "#feed li")[0]
    assert ("buy pills" in playing.text, "buy pills" in paused.text) == (True, False)


async def test_bad_input_names_its_cause_and_the_form_keeps_it(web):
    causes = {
        "/api/catalogue?er_min=high": (400, "er_min: 'high' is not a rating value"),
        "/api/catalogue?er_min=9&er_max=3": (400, "the lowest ER is above the highest"),
        "/api/catalogue?limit=5000": (400, "limit: Input should be less than or equal to 1000"),
        "/api/catalogue?after=nonsense": (400, "is not the `next` of an earlier page"),
        "/api/catalogue?diamond=1": (400, "diamond: Extra inputs"),
        "/catalogue?player=%00": (400, "NUL"),
        "/catalogue.xls": (404, "txt, csv, jsonl"),
        "/api/arenas/side/games": (404, "these exist: main"),
        f"/api{GAME}/game": (404, "play has yet to begin"),
        f"{GAME}/games/{10**30}": (400, "less than or equal to"),
        f"{GAME}/games/3/entries/1": (404, "has no entry 1"),
    }
    answers = {address: await web.get(address) for address in causes}
    form = await web.get("/catalogue", params={"isomorph": DEAL.grid[1:], "player": "<bo>"})

    assert {
        each: (page.status_code, causes[each][1] in page.text and causes[each][1]) for each, page in answers.items()
    } == causes
    assert "81 cells, but this line starts with 80" in texts(form, "[role=alert]")[0]
    assert texts(form, "[name=isomorph]") == [DEAL.grid[1:]]
    assert select(form, "[name=player]")[0].attributes["value"] == "<bo>"
