"""The practice arena and its house bots."""

import secrets

from emlin.client import connect
from emlin.client.house_bot import HOUSE_STYLE, Bot
from emlin.contracts.directory import PlayerAdded
from emlin.contracts.patterns.host import PlayOrdered
from emlin.contracts.patterns.rules import PRACTICE
from emlin.errors import BadInput
from emlin.eventlog.players import add_player, replace_password
from emlin.platform import credentials
from emlin.platform.service import Context, first_of, run_with_restart
from emlin_scorer import hosting

ARENA = "practice"
HOUSE_BOTS = ("house-1", "house-2", "house-3")


async def run_demo(context: Context) -> None:
    """Set up the practice arena, unless an earlier run has, and have the house bots play in it without end."""
    log = context.log
    await hosting.create_arena(log, ARENA, PRACTICE)
    series = await hosting.series_of(log, ARENA)
    if not (series.game or series.wanted):
        await hosting.give_order(log, ARENA, PlayOrdered())
    await first_of(*(_play(context, player) for player in HOUSE_BOTS))


async def _play(context: Context, player: str) -> None:
    # Only hashes are stored, so each run needs new passwords.
    password = await add_player(context.log, PlayerAdded(player=player, name=player))
    url = credentials.credential(context.settings, player, password or await replace_password(context.log, player))
    if not await credentials.is_admitted(url):
        raise BadInput("NATS does not admit the house bots; the demo needs the local server, so unset nats_url")

    async def attempt() -> None:
        async with connect(url, ARENA) as client:
            await Bot(client, secrets.randbits(63), HOUSE_STYLE).play()

    await run_with_restart(player, attempt)
