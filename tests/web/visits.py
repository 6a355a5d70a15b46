"""Visits the site, and reads its pages."""

from contextlib import asynccontextmanager, suppress

import httpx
from selectolax.lexbor import LexborHTMLParser

from emlin.contracts.patterns.arenas import arena_scope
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
