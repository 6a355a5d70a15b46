"""Export, import, replay and verify, on logs that the services have really written."""

import asyncio
import json

import pytest

from emlin.cli import main
from emlin.client import Unreachable, connect
from emlin.contracts.jobs import JobDone, JobParked, JobRequested
from emlin.contracts.patterns.arenas import arena_scope
from emlin.contracts.patterns.game import Announced, GameClosed, GameRejudged
from emlin.contracts.patterns.host import ClosingOrdered
from emlin.contracts.patterns.venue import VenueInterrupted
from emlin.contracts.pause import PauseEvent
from emlin.contracts.sudoku.jobs import RatePuzzle
from emlin.errors import BadInput, Disagreement
from emlin.eventlog import pause
from emlin.eventlog.pause import is_paused
from emlin.eventlog.transfer import import_log
from emlin.eventlog.verify import verify_log
from emlin.platform import credentials
from emlin_scorer import hosting
from tests.archives import exported, reader_of, stored_log
from tests.games import DEAL, composed, puzzle
from tests.referees import eventually, logged, services, until_phase
from tests.servers import PASSWORD

MAIN = arena_scope("main")


@pytest.fixture
def emlin(settings, monkeypatch, capsys):
    for name, value in settings.as_environment().items():
        monkeypatch.setenv(name, value)

    async def run(*arguments, status=0):
        capsys.readouterr()
        ended = await asyncio.to_thread(main, list(map(str, arguments)))
        printed = capsys.readouterr()
        assert ended == status, printed
        return printed.err if status == 2 else printed.out

    return run


async def submit(bot, claim):
    return await bot.outcome(await bot.submit(claim.grid, claim.rating))


async def test_a_stored_log_imports_and_exports_again_as_the_same_bytes_with_its_arenas_paused(context):
    assert await import_log(context.log, reader_of(stored_log())) > 200

    assert await exported(context.log) == stored_log()
    assert [await is_paused(context.log, arena_scope(arena)) for arena in await hosting.arenas(context.log)] == [
        True,
        True,
    ]
    with pytest.raises(BadInput, match="already holds"):
        await import_log(context.log, reader_of(stored_log()))


async def test_a_damaged_export_imports_nothing(context):
    lines = stored_log().splitlines(keepends=True)

    with pytest.raises(Disagreement, match="cut short"):
        await import_log(context.log, reader_of(b"".join(lines[:-1])))

    assert await context.log.last_position() == 0


async def test_after_an_import_nothing_is_said_twice_and_play_goes_on_once_resumed(context, settings):
    count = await import_log(context.log, reader_of(stored_log()))
    said = await logged(context.log, MAIN, Announced)
    async with services(settings), connect(credentials.credential(settings, "bo", PASSWORD), patience=0) as bo:
        await eventually(lambda: answers(bo))
        with pytest.raises(Unreachable, match="has paused 'main'"):
            await bo.post("hello")
        assert await context.log.last_position() == count

        await hosting.resume(context.log, "main", "moved")
        assert (await submit(bo, DEAL)).outcome == "wrong-pattern"

    assert [post.kind for post in (await logged(context.log, MAIN, Announced))[len(said) :]] == ["adjustment"]
    assert verify_log(reader_of(await exported(context.log))).events > count


async def answers(bot):
    try:
        return await bot.status()
    except Unreachable:
        return None


async def test_a_public_export_holds_no_secret_and_still_verifies(bots, referee):
    ada, bo, cy = bots
    secret = composed(2)
    await cy.outcome(await cy.offer(secret.grid, secret.rating))
    await bo.check(puzzle("7.2").grid)
    await submit(bo, puzzle("3.0"))
    await ada.resign()
    await until_phase(bo, "final")

    whole, public = await exported(referee.log), await exported(referee.log, public=True)

    assert (secret.grid.encode() in whole, secret.grid.encode() in public) == (True, False)
    assert puzzle("7.2").grid.encode() not in whole + public
    assert PASSWORD.encode() not in whole
    assert [verify_log(reader_of(each), rerate=True).finished_games for each in (whole, public)] == [1, 1]


async def test_a_pause_stops_posts_and_the_clock(bots, referee, emlin, settings, monkeypatch):
    looked, paused_among = asyncio.Event(), pause.paused_among

    async def noting(*arguments):
        if paused := await paused_among(*arguments):
            looked.set()
        return paused

    await emlin("arena", "pause", "--reason", "maintenance")
    assert "paused already" in await emlin("arena", "pause", "--reason", "again", status=2)
    monkeypatch.setattr(pause, "paused_among", noting)
    await hosting.give_order(referee.log, "main", ClosingOrdered(reason="enough"))
    await eventually(looked.is_set)  # No bot has asked for anything yet, so the clock has found the deadline due.
    posting = asyncio.create_task(bots[1].post("hello"))
    async with connect(credentials.credential(settings, "cy", PASSWORD), patience=0) as cy:
        with pytest.raises(Unreachable, match="has paused 'main'"):
            await cy.post("hello")
    assert (posting.done(), (await bots[0].status()).paused) == (False, True)

    await emlin("arena", "resume", "--reason", "done")

    receipt = await posting
    await until_phase(bots[0], "final")
    records = await referee.log.read_after(MAIN, 0, limit=1000)
    paused, resumed, closed = (record for record in records if record.is_a(PauseEvent, GameClosed))
    assert closed.is_a(GameClosed)
    assert receipt.at >= resumed.at
    assert VenueInterrupted(since=paused.at, until=resumed.at) in await logged(referee.log, MAIN, VenueInterrupted)


async def test_a_rejudge_is_previewed_and_then_cancelled_or_applied(bots, referee, emlin):
    _, bo, cy = bots
    for bot, rating in ((bo, "3.0"), (cy, "3.2"), (bo, "3.0/1.5/1.5")):
        await submit(bot, puzzle(rating))
    before = (await bo.status()).scores
    preview = ("game", "rejudge", "preview", "--set", "self_trump=on", "--reason", "agreed", "--json")

    assert {"of": "score of bo", "before": "2", "after": "8"} in json.loads(await emlin(*preview))
    await emlin("game", "rejudge", "cancel", "--reason", "not yet")
    assert "no rejudge is waiting" in await emlin("game", "rejudge", "apply", "--reason", "now", status=2)
    assert ((await bo.status()).scores, await logged(referee.log, MAIN, GameRejudged)) == (before, [])

    await emlin(*preview)
    await emlin("game", "rejudge", "apply", "--reason", "now")

    assert {score.player: score.score for score in (await bo.status()).scores} == {"bo": 8, "cy": 6, "ada": -19}
    texts = [post.text for post in await logged(referee.log, MAIN, Announced)]
    assert any("judged again, with self_trump = True. Reason: now" in text for text in texts)
    assert "standing (was self-trump)" in texts[-1]
    assert verify_log(reader_of(await exported(referee.log)), rerate=True).ratings == 4


async def test_tail_filters_and_hides_what_is_not_public(bots, emlin):
    receipt = await bots[1].submit(puzzle("3.0").grid, puzzle("3.0").rating)
    await bots[1].outcome(receipt)
    origin = receipt.cursor.partition("-")[0]

    trail = [
        json.loads(line)["type"] for line in (await emlin("log", "tail", "--origin", origin, "--json")).splitlines()
    ]
    offer = ("log", "tail", "--type", "messagereceived", "--player", "ada", "--arena", "main", "--json")

    assert trail[:4] == ["PostReceived", "PostRead", "MovePlayed", "EntryRuled"]
    assert {"JobDone", "RatingRecorded"} <= set(trail)
    assert (DEAL.grid in await emlin(*offer), DEAL.grid in await emlin(*offer, "--secrets")) == (False, True)
    assert json.loads(await emlin("log", "show", origin))["data"]["player"] == "bo"


async def test_a_parked_job_is_listed_shows_in_the_status_and_can_be_retried(context, settings, emlin):
    request = await context.log.append(
        MAIN, JobRequested(job="x", lane="live", owner="bo", task=RatePuzzle(grid=DEAL.grid))
    )
    parked = await context.log.append(
        MAIN, JobParked(job="x", error="no memory"), await context.log.at(request.position)
    )
    async with services(settings, "relay", "rater"):
        listed = json.loads(await emlin("log", "parked", "--json"))
        assert {"position": parked.position, "where": "patterns/main", "error": "no memory"} in listed
        problems = json.loads(await emlin("status", "--json", status=1))["problems"]
        assert {"scorer does not answer", "job 2 is parked; see `emlin log parked`"} <= set(problems)
        assert "rater does not answer" not in problems

        await emlin("log", "retry", parked.position)

        assert (await eventually(lambda: logged(context.log, MAIN, JobDone)))[0].result.rating == DEAL.rating
    assert "not a parked job" in await emlin("log", "retry", parked.position, status=2)
