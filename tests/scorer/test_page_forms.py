"""Players and hosts, on the site of a whole referee."""

import re

from emlin import sudoku
from emlin.contracts.patterns.host import HostAlerted, PlayOrdered, RulesOrdered
from emlin.contracts.patterns.venue import PostReceived
from emlin.eventlog.hosts import add_host, remove_host
from emlin.patterns.grammar import write_grid
from emlin_scorer import hosting
from tests.games import DEAL, composed, puzzle, unsound
from tests.referees import eventually, logged, until_phase
from tests.scorer.recorded_games import projected, record
from tests.web.conftest import bots, referee, visit
from tests.web.visits import GAME, MAIN, credential, hidden, press, select, signed_in, texts

__all__ = ["bots", "referee", "visit"]


def buttons(page):
    return [node.attributes["value"].partition(":")[0] for node in select(page, "#answer button")]


async def test_a_player_checks_submits_resigns_and_sends_extra_puzzles(bots, visit, referee):
    ada, _, cy = bots
    bo, entry = await signed_in(await visit(), credential("bo")), puzzle("8.4/8.3/2.6")
    await cy.outcome(await cy.submit(puzzle("8.4").grid, puzzle("8.4").rating))

    checked = await press(bo, "check", f"{write_grid(entry)}\n\n{unsound('not-minimal').grid}")
    form = {**hidden(checked, "#play"), "action": f"submit:{entry.grid}"}
    first, again = await bo.post(GAME, data=form), await bo.post(GAME, data=form)
    out_of_turn = await press(bo, f"submit:{puzzle('3.0').grid}")

    assert (texts(checked, "#answer .rating")[0], buttons(checked)) == ("8.4/8.3/2.6", ["submit"])
    good, bad = texts(checked, "#answer .notice")
    assert good.startswith("Would stand as entry 3, trumping entry 2: 3 ordinal + 33 EP/ED")
    assert bad.startswith("Would be ruled not-minimal")
    assert texts(first, "#answer") == texts(again, "#answer") == ["Accepted as entry 3, at 8.4/8.3/2.6."]
    assert (buttons(out_of_turn)[0], "consecutive" in out_of_turn.text) == ("insist", True)
    assert [post.player for post in await logged(referee.log, MAIN, PostReceived)] == ["cy", "bo"]

    await press(bo, "resign")
    await press(bo, "re-sign")
    await cy.resign()
    await ada.resign()
    await until_phase(ada, "final")
    assert "Sent 1 extra puzzle" in (await press(bo, "more", puzzle("3.0").grid)).text

    async def extras():
        return [each for each in (await bo.get("/api/catalogue")).json()["puzzles"] if each["kind"] == "more"]

    assert [(each["player"], each["rating"]) for each in await eventually(extras)] == [("Bo", "3.0/1.2/1.2")]
    assert "resigned" not in texts(await bo.get(GAME), "#score-bo summary")[0]


async def test_no_page_call_or_download_shows_the_queue_or_a_deal_before_it_opens(visit, referee):
    log, secrets = referee.log, [DEAL, composed(1)]
    ada, host = (
        await signed_in(await visit(), credential("ada")),
        await signed_in(await visit(), await add_host(log, "h")),
    )
    await hosting.give_order(log, "main", RulesOrdered(changes={"wait_open": "1h"}))
    for deal in secrets:
        assert "Your deal is queued" in (await press(ada, f"offer:{deal.grid}")).text
    await hosting.give_order(log, "main", PlayOrdered())
    await eventually(lambda: _has(ada, GAME, "Secret until the game opens"))
    await projected(log)

    described = (await ada.get("/api/openapi.json")).json()["paths"]
    calls = [re.sub(r"{\w+}", "1", path.replace("{arena}", "main").replace("{player}", "ada")) for path in described]
    addresses = [*calls, *(call.removeprefix("/api") for call in calls), GAME, "/host/main", f"{GAME}/games/1?at=1"]
    addresses += [f"/catalogue.{extension}" for extension in ("txt", "csv", "jsonl")]
    shown = [(await visitor.get(address)).text for visitor in (await visit(), ada, host) for address in addresses]
    async with host.stream("GET", f"{GAME}/live") as stream:
        async for line in stream.aiter_lines():
            shown.append(line)
            if line.startswith('data: ["feed"'):
                break

    forms = [form(deal.grid) for deal in secrets for form in (str, sudoku.canonical, sudoku.canonical_pattern)]
    assert [form for form in forms if form in "".join(shown)] == []
    assert not re.search(r'class=\\?"clues\\?" d=\\?"M|class="thumbnail"', "".join(shown))
    assert "ada" not in (await host.get(GAME)).text.lower() + (await host.get(f"/api{GAME}/game")).text.lower()
    for deal in secrets:
        for field in ("pattern", "isomorph"):
            assert (await host.get("/api/catalogue", params={field: deal.grid})).json()["puzzles"] == []


async def test_only_a_host_sees_alerts_and_gives_orders(bots, visit, referee):
    host = await signed_in(await visit(), await add_host(referee.log, "grace"))
    ada = await signed_in(await visit(), credential("ada"))
    ada.cookies["emlin_host"] = ada.cookies["emlin_player"]
    await record(referee.log, HostAlerted(text="the stock is empty"))
    orders = await host.get("/host/main")
    order = {**hidden(orders, "#adjust"), "player": "ada", "points": "100", "reason": "a fine deal"}

    by_player = await ada.post("/host/main/adjust", data=order | hidden(await ada.get(GAME), "#play"))
    without_token = await host.post("/host/main/adjust", data=order | {"token": ""})
    late = await host.post("/host/main/adjust", data=order | {"game": "1"})
    refused = await host.post(
        "/host/main/pardon", data=hidden(orders, "#pardon") | {"ordinal": "9", "reason": "why not"}
    )
    obeyed = await host.post("/host/main/adjust", data=order)
    await host.post("/host/main/rules", data=hidden(orders, "#rules") | {"changes": "score_rare = 150"})
    await host.post("/host/main/pause", data=hidden(orders, "#pause") | {"reason": "a new disk"})

    assert "the stock is empty" in orders.text
    assert [each.status_code for each in (by_player, without_token, late, refused, obeyed)] == [403, 403, 400, 400, 303]
    assert "has no entry 9" in texts(refused, "[role=alert]")[0]
    assert select(refused, "#pardon [name=reason]")[0].attributes["value"] == "why not"
    assert (await bots[0].status()).scores[0].score == 3 - 20 + 100
    assert "score_rare = 150" in texts(await ada.get(f"{GAME}/rules"), ".notice")[0]
    assert "paused" in texts(await press(ada, "resign"), "#answer")[0]
    await remove_host(referee.log, "grace")
    assert [(await each.get("/host/main")).status_code for each in (ada, host)] == [403, 403]


async def _has(visitor, address, text):
    return text in (await visitor.get(address)).text
