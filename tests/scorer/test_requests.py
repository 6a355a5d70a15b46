import asyncio
import json
import re
import sys

import pytest

from emlin.client import Refused, connect
from emlin.contracts.directory import DIRECTORY, PlayerAdded
from emlin.contracts.groups.requests import CALLS as GROUPS_CALLS
from emlin.contracts.patterns.arenas import arena_scope
from emlin.contracts.patterns.game import GameClosed, GameFinalised
from emlin.contracts.patterns.host import PlayOrdered
from emlin.contracts.patterns.requests import CALLS
from emlin.contracts.patterns.venue import PostReceived, VenueInterrupted
from emlin.platform import credentials
from emlin.platform.service import service_names
from emlin_scorer import hosting
from tests.docs.manual import ROOT, programs_in
from tests.games import DEAL, block, claiming, composed, puzzle, unsound
from tests.referees import AT_ONCE, eventually, logged, services, until_phase
from tests.servers import PASSWORD

MAIN = arena_scope("main")
CLOCK_EVENTS = {"AnnouncementPosted", "PhaseShown", "VenueInterrupted", "PlayInterrupted"}
BOT_GUIDE = ROOT / "docs/bots.md"


async def submit(bot, claim):
    return await bot.outcome(await bot.submit(claim.grid, claim.rating))


async def test_bots_play_a_game_from_deal_to_final(bots, referee):
    ada, bo, cy = bots

    assert (await submit(bo, puzzle("3.0"))).outcome == "standing"
    assert (await cy.outcome(await cy.post(block(puzzle("3.0/1.5/1.5"))))).ordinal == 3
    assert (await submit(bo, claiming(puzzle("4.0"), "4.2/1.2/1.2"))).outcome == "misrated"
    assert (await ada.outcome(await ada.post(block(DEAL).replace("ED", "")))).reason == "no-rating"
    status = await cy.status()
    assert (status.entries, status.submit_in, (await bo.status()).submit_in) == (4, 0, None)
    assert [(held.ordinal, held.player) for held in status.holders] == [(1, "ada"), (3, "cy")]

    for act in (bo.resign, bo.re_sign, ada.resign, cy.resign):
        await act()
    await until_phase(bo, "final")
    receipt = await bo.more([(puzzle("5.0").grid, puzzle("5.0").rating)])
    async for item in bo.follow(receipt.cursor):
        if item.type == "TallyAmended":
            break

    (final,) = await logged(referee.log, MAIN, GameFinalised)
    assert [(score.name, score.score) for score in final.scores] == [("Cy", 9), ("Ada", -19), ("Bo", -100)]


async def test_a_retry_never_counts_twice_and_a_key_serves_one_request_of_one_player(bots, referee):
    _, bo, cy = bots

    receipts = await asyncio.gather(*(bo.post("hello", key="k") for _ in range(5)))
    with pytest.raises(Refused, match="used the key 'k' for something else"):
        await bo.post("goodbye", key="k")
    await cy.post("mine", key="k")

    assert [receipt.repeated for receipt in receipts] == [False, True, True, True, True]
    assert [post.body for post in await logged(referee.log, MAIN, PostReceived)] == ["hello", "mine"]


async def test_posts_sent_without_waiting_keep_their_order(bots, referee):
    await asyncio.gather(*(bots[1].post(str(number)) for number in range(40)))

    assert [int(post.body) for post in await logged(referee.log, MAIN, PostReceived)] == list(range(40))


async def test_a_puzzle_is_checked_and_rated_without_a_trace_in_any_feed(bots):
    ada, bo, _ = bots
    cursor = (await ada.status()).cursor

    good, bad, stranger = [
        await bo.check(each.grid) for each in (puzzle("7.2"), unsound("many-solutions"), composed(1))
    ]

    assert (good.rating, good.facts.verdict, good.on_pattern) == (puzzle("7.2").rating, "unique", True)
    assert (str(bad.rating), bad.facts.verdict, stranger.on_pattern) == ("20.0/0.0/0.0", "many-solutions", False)
    assert {item.type for item in (await ada.feed(cursor)).events} <= CLOCK_EVENTS


async def test_a_bot_that_was_away_catches_up_in_pages_on_all_that_it_missed(bots):
    ada, bo, _ = bots
    cursor = (await ada.status()).cursor
    bodies = [f"{number} " + "\x01" * 60_000 for number in range(3)]
    for body in bodies:
        await bo.post(body)

    seen = []
    async for item in ada.follow(cursor):
        seen += [item.data["body"]] if item.type == "PostReceived" else []
        if len(seen) == len(bodies):
            break

    assert seen == bodies
    with pytest.raises(Refused, match="restored"):
        await ada.feed("1-000000000000")


async def test_public_events_and_private_answers_are_pushed(bots):
    _, bo, _ = bots
    public, private = [await bo._nats.subscribe(subject) for subject in ("pub.main.EntryRuled", "inbox.bo.events")]

    await submit(bo, puzzle("3.0"))
    await bo.offer(DEAL.grid, DEAL.rating)

    assert json.loads((await public.next_msg(10)).data)["data"]["ordinal"] == 2
    assert json.loads((await private.next_msg(10)).data)["data"]["reason"] == "pattern-used"


async def test_an_outage_of_the_gateway_delays_a_game_and_does_not_close_it(context, settings):
    await context.log.append(DIRECTORY, PlayerAdded(player="bo", name="bo"))
    rules = AT_ONCE | {"idle_entries": 1, "wait_idle": "2s", "wait_closed": "2s", "stock": 1}
    async with (
        services(settings, *(name for name in service_names() if name != "gateway")),
        connect(credentials.credential(settings, "bo", PASSWORD)) as bo,
    ):
        await hosting.create_arena(context.log, "main", rules)
        await hosting.give_order(context.log, "main", PlayOrdered())
        async with services(settings, "gateway"):
            await until_phase(bo, "open")
        await asyncio.sleep(5)
        async with services(settings, "gateway"):
            assert (await bo.outcome(await bo.submit(DEAL.grid, DEAL.rating))).outcome == "wrong-pattern"
            (closed,) = await eventually(lambda: logged(context.log, MAIN, GameClosed))

    outage = max(await logged(context.log, MAIN, VenueInterrupted), key=lambda each: each.until - each.since)
    assert (outage.until - outage.since).total_seconds() >= 5
    assert (closed.at - outage.until).total_seconds() >= 2


async def test_the_bot_in_the_guide_plays_with_nothing_but_a_nats_client(bots, referee, tmp_path):
    (program,) = [code for code in programs_in(BOT_GUIDE) if "import nats" in code]
    assert "emlin" not in re.findall(r"(?:import|from) (\w+)", program)
    (tmp_path / "bot.py").write_text(program)
    url = credentials.credential(referee.settings, "bo", PASSWORD)

    bot = await asyncio.create_subprocess_exec(sys.executable, tmp_path / "bot.py", url, "main")
    try:
        async with asyncio.timeout(120):
            async for item in bots[0].follow():
                if item.type == "EntryRuled" and item.data["player"] == "bo" and item.data["verified"]:
                    break
    finally:
        bot.kill()
        await bot.wait()

    assert item.data["outcome"] == "standing"


def test_the_guide_describes_every_request():
    rows = {line.split("`")[1]: line for line in BOT_GUIDE.read_text().splitlines() if line.startswith("| `")}

    for name, (_, model, _) in (CALLS | GROUPS_CALLS).items():
        assert all(f"`{field}`" in rows[name] for field in model.model_fields if field != "arena"), name
