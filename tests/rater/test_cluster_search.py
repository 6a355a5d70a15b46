"""Searching on the rater replicas, for a running game, and as a bot."""

import asyncio
import json

from emlin.contracts.jobs import JobDone, parse_payload
from emlin.contracts.sudoku.jobs import PatternSearched
from emlin.platform import credentials
from emlin.sudoku import check, rate
from emlin_rater.cluster_rating import SCOPE
from tests.games import DEAL, puzzle
from tests.platform.test_processes import command
from tests.referees import logged, services, until_phase
from tests.servers import PASSWORD


async def printed(settings, *arguments, **changes):
    async with command(settings, *arguments, "--json", "--threads=1", **changes) as process:
        output, errors = await process.communicate()
    assert process.returncode == 0, errors
    return [json.loads(line) for line in output.splitlines()]


async def test_a_search_runs_as_jobs_on_the_raters(context, settings):
    async with services(settings, "relay", "rater"):
        finds = await printed(settings, "search", "--pattern", DEAL.grid, "--er=1.5,2.6", "--cluster", "--jobs=2")

    assert {find["er"] for find in finds} == {1.5, 2.6}
    assert all(check(find["puzzle"]).minimal and str(rate(find["puzzle"]).rating) == find["rating"] for find in finds)
    blobs = dict(await context.log.database.fetch("SELECT name, content FROM bulk_blobs"))
    results = [blobs[done.result.name] for done in await logged(context.log, SCOPE, JobDone)]
    assert {type(parse_payload(result)) for result in results} == {PatternSearched}


async def test_what_a_search_finds_for_a_running_game_is_accepted(referee, bots):
    _, bo, cy = bots
    await bo.outcome(await bo.submit(puzzle("2.6").grid, puzzle("2.6").rating))
    url = credentials.credential(referee.settings, cy.player, PASSWORD)

    finds = await printed(referee.settings, "search", "--open", "--count=12", "--seed=1", url=url)

    held = {holding.rating.er: holding.rating for holding in (await cy.status()).holders}
    ratings = [rate(find["puzzle"]).rating for find in finds]
    assert len(ratings) == 12
    assert all(rating > held[rating.er] for rating in ratings if rating.er in held)
    assert (await cy.outcome(await cy.submit(finds[0]["puzzle"], finds[0]["rating"]))).outcome == "standing"


async def test_the_bot_plays_a_game_and_leaves(referee, bots):
    ada, bo, cy = bots
    url = credentials.credential(referee.settings, cy.player, PASSWORD)

    async def rivals_give_up():
        while (status := await bo.status()).entries < 2:
            await bo.feed(status.cursor, wait=5)
        await ada.resign()
        await bo.resign()
        await until_phase(bo, "final")

    rulings, _ = await asyncio.gather(
        printed(referee.settings, "bot", "--games=1", "--entries=1", "--seed=1", url=url), rivals_give_up()
    )

    assert [(ruling["player"], ruling["outcome"]) for ruling in rulings] == [(cy.player, "standing")]
