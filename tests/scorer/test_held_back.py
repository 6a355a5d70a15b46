"""A submission that would not be accepted is held back, wherever it comes from and whatever is still unruled."""

import asyncio
import json
from contextlib import AsyncExitStack, asynccontextmanager
from types import SimpleNamespace

import bcrypt
import pytest

from emlin.cli import main
from emlin.client import Refused, connect
from emlin.client.house_bot import Bot, Style
from emlin.contracts.directory import DIRECTORY, PlayerAdded
from emlin.contracts.patterns.game import EntryRuled
from emlin.contracts.patterns.host import PlayOrdered
from emlin.contracts.patterns.venue import PostReceived
from emlin.eventlog.store import EventLog
from emlin.platform import credentials
from emlin.sudoku.rater import rate
from emlin.sudoku.rating import Rating
from emlin_scorer import hosting
from tests.games import DEAL, block, claiming, composed, puzzle, renamed, unsound
from tests.referees import AT_ONCE, eventually, logged, running, services, until_phase
from tests.servers import PASSWORD, PLAYERS
from tests.web.visits import MAIN, credential, press, select, signed_in, texts, visiting

STOPPABLE = ("scorer", "submission-validator", "rater")


@pytest.fixture
async def game(context, settings):
    """An open lightning game that ada has dealt, with two gateways, and services that a test can stop and start."""
    for player in PLAYERS:
        await context.log.append(DIRECTORY, PlayerAdded(player=player, name=player))
    async with AsyncExitStack() as stack:
        await stack.enter_async_context(services(settings, "relay", "dealer-queue", "gateway", "gateway"))
        stacks = {name: await stack.enter_async_context(AsyncExitStack()) for name in STOPPABLE}

        async def start(name):
            await stacks[name].enter_async_context(services(settings, name))

        for name in STOPPABLE:
            await start(name)
        await hosting.create_arena(context.log, "main", AT_ONCE)
        urls = {player: credentials.credential(settings, player, PASSWORD) for player in PLAYERS}
        bots = {player: await stack.enter_async_context(connect(url, patience=30)) for player, url in urls.items()}
        await bots["ada"].outcome(await bots["ada"].offer(DEAL.grid, DEAL.rating))
        await hosting.give_order(context.log, "main", PlayOrdered(number=2))
        await until_phase(bots["ada"], "open")
        yield SimpleNamespace(log=context.log, urls=urls, start=start, stop=lambda name: stacks[name].aclose(), **bots)


async def offered(bot, claim, key=None):
    """The receipt of a conditional submission, or the outcome for which it was held back."""
    try:
        return await bot.submit(claim.grid, claim.rating, key=key, if_accepted=True)
    except Refused as refused:
        return refused.refusal.preview.outcome if refused.refusal.error == "held-back" else refused.refusal.error


async def published(game):
    return [(post.player, post.body) for post in await logged(game.log, MAIN, PostReceived)]


async def test_the_command_holds_back_what_would_cost_points_unless_it_is_forced(game, capsys, tmp_path):
    async def run(player, *arguments):
        status = await asyncio.to_thread(main, ["game", *arguments, "--url", game.urls[player]])
        return status, capsys.readouterr().out.strip()

    first, second = puzzle("3.0"), puzzle("8.4/8.3/2.6")
    (post := tmp_path / "post.txt").write_text(block(second))
    assert await run("bo", "submit", first.grid) == (0, "entry 2, 3.0/1.2/1.2: standing")

    for player, arguments, outcome in [
        ("bo", ["submit", second.grid], "consecutive, for -50"),
        ("bo", ["post", str(post)], "consecutive, for -50"),
        ("cy", ["submit", composed(1).grid], "wrong-pattern, for -50"),
        ("cy", ["submit", renamed(first).grid], "isomorphic, for -50"),
        ("cy", ["submit", second.grid, "ED=8.5/8.3/2.6"], "misrated, for -100"),
        ("cy", ["submit", "--dry-run", f"{second.grid} ED=8.5/8.3/2.6"], "misrated, for -100"),
        ("cy", ["submit", "--dry-run", unsound("no-solution").grid], "no-solution, for -50"),
        ("cy", ["submit", second.grid, "20.0/0.0/0.0"], "bad-rating, for 0"),
    ]:
        status, said = await run(player, *arguments)
        assert (status, said.startswith(f"not sent: it would be ruled {outcome} points")) == (1, True), said
    status, said = await run("cy", "submit", second.grid, "--dry-run", "--json")
    assert (status, json.loads(said)["ordinal"], json.loads(said)["points"]) == (0, 3, 3 * 3 + 33)
    assert await published(game) == [("bo", block(first))]
    assert second.grid not in (await game.ada.feed()).model_dump_json()

    status, said = await run("bo", "submit", f"{second.grid} ED={second.rating}", "--force")
    assert (status, said.startswith("entry 3, 8.4/8.3/2.6: consecutive")) == (1, True)


@pytest.mark.parametrize("service", ["scorer", "submission-validator"])
async def test_the_status_and_a_check_count_a_post_that_is_not_yet_ruled(game, service):
    await game.stop(service)
    await game.bo.submit(puzzle("3.0").grid, puzzle("3.0").rating)

    assert [(await bot.status()).submit_in for bot in (game.ada, game.bo)] == [0, None]
    assert (await game.bo.status()).entries == 1
    assert (await game.bo.check(puzzle("4.0").grid)).preview.outcome == "consecutive"
    assert await offered(game.cy, renamed(puzzle("3.0"))) == "isomorphic"
    receipt = await offered(game.cy, puzzle("3.0/1.5/1.5"))
    assert [(await bot.status()).submit_in for bot in (game.bo, game.cy)] == [0, None]

    await game.start(service)
    assert ((await game.cy.outcome(receipt)).outcome, (await game.bo.status()).submit_in) == ("standing", 0)


@asynccontextmanager
async def site_as_bo(game, settings, monkeypatch):
    """A visitor to a site that waits for every rating, and for no ruling."""
    for wait, seconds in {"PATIENCE_SECONDS": 50, "RATING_SECONDS": 50, "RULING_SECONDS": 0}.items():
        monkeypatch.setattr(f"emlin_scorer.pages.play.{wait}", seconds)
    hashed = bcrypt.hashpw(PASSWORD.encode(), bcrypt.gensalt(4)).decode()
    await game.log.database.execute("INSERT INTO credentials VALUES ('bo', $1)", hashed)
    async with services(settings, "web"), visiting(settings) as visitor:
        yield await signed_in(visitor, credential("bo"))


async def test_the_site_does_not_send_a_puzzle_twice_while_the_scorer_is_away(game, settings, monkeypatch):
    await game.stop("scorer")
    grid = puzzle("3.0").grid

    async with site_as_bo(game, settings, monkeypatch) as visitor:
        pages = [await press(visitor, action, grid) for action in (f"submit:{grid}", "check", f"submit:{grid}")]

    sent, checked, again = (texts(page, "#answer .notice")[0] for page in pages)
    assert sent == "It is recorded, and the referee has yet to rule on it."
    assert checked.startswith("Would be ruled consecutive, for")
    assert again.startswith("Not sent")
    assert len(await published(game)) == 1


async def test_a_key_is_decided_once_whether_it_was_published_or_held_back(game):
    copies = await asyncio.gather(*(offered(game.bo, puzzle("3.0"), "a") for _ in range(6)))
    assert await offered(game.bo, puzzle("4.0"), "b") == "consecutive"
    await offered(game.cy, puzzle("5.0"))

    assert ({each.cursor for each in copies}, sum(not each.repeated for each in copies)) == ({copies[0].cursor}, 1)
    assert await offered(game.bo, puzzle("4.0"), "b") == "consecutive"  # As a copy would be that a gateway woke up to.
    assert [await offered(game.bo, puzzle("7.0"), key) for key in "ab"] == ["key-reused"] * 2
    await hosting.pause(game.log, "main", "lunch")
    assert (await offered(game.bo, puzzle("3.0"), "a")).repeated
    assert [player for player, _ in await published(game)] == ["bo", "cy"]


async def test_a_post_that_gets_in_after_the_preview_is_counted_before_the_append(game, monkeypatch):
    append = EventLog.append_expecting
    rivals = [PostReceived(post="cy:1", player="cy", name="cy", body=block(puzzle("3.0")))]

    async def overtaken(log, scope, stream, *rest):
        if stream == "venue" and rivals:
            await game.log.append(scope, rivals.pop())
        return await append(log, scope, stream, *rest)

    monkeypatch.setattr(EventLog, "append_expecting", overtaken)

    assert await offered(game.bo, puzzle("3.0")) in ("isomorphic", "tie")  # A tie if the two seem simultaneous.
    assert await published(game) == [("cy", block(puzzle("3.0")))]


async def test_a_copy_that_gets_in_after_the_preview_makes_the_request_a_repeat(game, monkeypatch):
    append = EventLog.append_expecting

    async def overtaken(log, scope, stream, version, events, given):
        await game.log.append(scope, *events)
        return await append(log, scope, stream, version, events, given)

    monkeypatch.setattr(EventLog, "append_expecting", overtaken)

    assert (await offered(game.bo, puzzle("3.0"))).repeated
    assert await published(game) == [("bo", block(puzzle("3.0")))]


async def test_players_who_race_through_two_gateways_are_never_penalised(game):
    hand = [puzzle(rating) for rating in ("3.0", "4.0", "5.0", "7.0", "7.2")]
    bots = (game.ada, game.bo, game.cy)

    for _ in range(2):
        await asyncio.gather(*(offered(bot, claim) for claim in hand for bot in bots))

    async def rulings():
        outcomes = {each.post: each.outcome for each in await logged(game.log, MAIN, EntryRuled)}
        return len(outcomes) == len(await published(game)) and list(outcomes.values())

    outcomes = await eventually(rulings)
    assert (set(outcomes), len(outcomes) > 1) == ({"standing"}, True)


async def test_a_conditional_submission_waits_for_its_rating_beyond_the_clients_patience(game):
    await game.stop("rater")
    async with connect(game.urls["bo"], patience=0.3) as bo:
        sending = asyncio.create_task(offered(bo, claiming(puzzle("3.0"), "3.2/1.2/1.2")))
        await asyncio.wait([sending], timeout=1.2)
        await game.start("rater")

        assert (await sending, await published(game)) == ("misrated", [])


async def test_a_claim_that_another_victim_order_gives_is_not_held_back(game, monkeypatch):
    near = Rating.parse("3.2/1.2/1.2")

    def order_dependent_rate(grid, victim_order=0, **options):
        rated = rate(grid, **options)._replace(order_dependent=True)
        return rated._replace(rating=near) if victim_order == 3 else rated

    monkeypatch.setattr("emlin.patterns.verification.rate", order_dependent_rate)

    assert await offered(game.bo, claiming(puzzle("3.0"), "3.1/1.2/1.2")) == "misrated"
    assert (await game.bo.outcome(await offered(game.bo, claiming(puzzle("3.0"), near)))).outcome == "standing"


async def test_a_puzzle_that_cannot_be_rated_ends_each_request_with_that_error(game, settings, monkeypatch, capsys):
    def fail(*_, **__):
        raise ValueError("the rater is broken")

    monkeypatch.setattr("emlin.patterns.verification.rate", fail)
    claim = puzzle("3.0")

    with pytest.raises(Refused, match="keeps failing"):
        await game.bo.check(claim.grid)
    async with site_as_bo(game, settings, monkeypatch) as visitor:
        page = await press(visitor, "check", claim.grid)
    status = await asyncio.to_thread(main, ["game", "submit", claim.grid, "3.0/1.2/1.2", "--url", game.urls["bo"]])

    assert ("keeps failing" in texts(page, "#answer")[0], select(page, "#answer button")) == (True, [])
    assert (status, "keeps failing" in capsys.readouterr().err, await published(game)) == (2, True, [])


async def test_the_house_bot_plays_on_unpenalised_when_a_rival_gets_in_first(game, monkeypatch):
    submit, stolen, rulings = game.bo.submit, [], []

    async def overtaken(*find, **options):
        if not stolen:
            stolen.append(await game.cy.submit(*find))
        return await submit(*find, **options)

    monkeypatch.setattr(game.bo, "submit", overtaken)
    bot = Bot(game.bo, 1, Style(threads=1, parents=2, puzzles=400, highest_er=70), rulings.append)

    async with running(bot.play()):
        ruled = await eventually(lambda: [each for each in rulings if isinstance(each, EntryRuled)])

    assert [(each.ordinal, each.outcome) for each in ruled] == [(3, "standing")]
