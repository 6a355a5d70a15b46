"""Visitors to the site, and games for it to show."""

from contextlib import asynccontextmanager, suppress

import httpx
from selectolax.lexbor import LexborHTMLParser

from emlin.contracts.patterns.arenas import arena_scope
from emlin.contracts.patterns.game import PastGameListed, PatternDealt
from emlin.contracts.patterns.puzzles import Listed
from emlin.eventlog.store import Caused
from emlin.patterns.reading import deal_of
from emlin_scorer.projections import READER
from tests.games import HOUR, Match, batch, claiming, puzzle
from tests.referees import eventually
from tests.servers import PASSWORD

MAIN = arena_scope("main")
GAME = "/arenas/main"


def address(settings):
    return f"http://127.0.0.1:{settings.web_port}"


def credential(player):
    return f"nats://{player}:{PASSWORD}@127.0.0.1:4222"


@asynccontextmanager
async def visiting(settings):
    async with httpx.AsyncClient(base_url=address(settings), timeout=60, trust_env=False, verify=False) as visitor:

        async def is_up():
            with suppress(httpx.TransportError):
                return await visitor.get("/static/icon.svg")

        await eventually(is_up)
        yield visitor


def select(response, selector):
    return LexborHTMLParser(response.text).css(selector)


def texts(response, selector):
    return [" ".join(node.text().split()) for node in select(response, selector)]


def hidden(response, form):
    return {node.attributes["name"]: node.attributes["value"] for node in select(response, f"{form} [type=hidden]")}


async def signed_in(visitor, credential):
    assert (await visitor.post("/sign-in", data={"credential": credential})).status_code == 303
    return visitor


async def press(visitor, action, pasted=""):
    """A button of the player's panel, on a page that has just been loaded."""
    form = hidden(await visitor.get(GAME), "#play")
    return await visitor.post(GAME, data={**form, "action": action, "pasted": pasted})


async def record(log, *events):
    await log.append_all(MAIN, [Caused(event) for event in events])


async def projected(log):
    """Returns once the web service has brought the tables up to the log."""
    head = await log.head_position(MAIN)
    query = "SELECT position >= $2 FROM checkpoints WHERE reader = $1"
    await eventually(lambda: log.database.fetchval(query, READER, head))


def finished_game(number=901):
    """ada deals; then an entry that is trumped, a diamond, a misrated one, the trump, and after the close one more."""
    match = Match(number)
    match.post("bo", puzzle("3.0"), name="Bo")
    match.post("cy", puzzle("1.5/1.5/1.5"))
    match.post("bo", claiming(puzzle("4.0"), "4.1/1.2/1.2"), name="Bo")
    match.post("cy", puzzle("3.0/2.0/2.0"))
    match.post("bo", puzzle("8.4/8.3/2.6"), name="Bo")
    match.pass_time(25 * HOUR)
    match.post("cy", batch(puzzle("7.0")))
    match.pass_time(14.7 * HOUR)
    assert match.game.phase == "final"
    return match


def listing(number, deal, *lines):
    """Each line is a claim, its mark and its player."""
    listed = [
        Listed(grid=claim.grid, rating=claim.rating, ordinal=ordinal, mark=mark, player=player)
        for ordinal, (claim, mark, player) in enumerate(lines, 2)
    ]
    return PatternDealt(game=number, deal=deal_of(deal, "old", "Old")), PastGameListed(game=number, listing=listed)
