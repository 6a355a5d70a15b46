"""Directing tournaments and playing their games."""

from collections.abc import Coroutine
from contextlib import closing
from typing import Any, NoReturn

from nats.aio.client import Client

from emlin.bus.connection import NATS_TROUBLE
from emlin.contracts.quadrature.events import LISTING, QuadratureListed, tournament_scope
from emlin.contracts.quadrature.jobs import SERVICE
from emlin.quadrature.director import DIRECTOR
from emlin.runtime.quadrature.games import Games
from emlin.runtime.quadrature.hosted import BotHost
from emlin.runtime.runner import for_each_listed, react
from emlin.runtime.service import Context, first_of
from emlin.runtime.worker import work_async

_PRESENCE = "quadrature.runners"


async def run_all(context: Context) -> None:
    def direct(listed: QuadratureListed) -> Coroutine[Any, Any, NoReturn]:
        return react(context, SERVICE, tournament_scope(listed.tournament), DIRECTOR)

    with closing(BotHost.of(context.settings)) as host:
        await first_of(
            for_each_listed(context, LISTING, QuadratureListed, direct),
            work_async(context, SERVICE, "batch", Games(context, host).perform, context.settings.tournament_games),
            _be_present(context.nats),
        )


async def run_one(context: Context, host: BotHost, tournament: str) -> None:
    """For a command that has found no runner. Other unfinished tournaments stay as they are."""
    scope, slots = tournament_scope(tournament), context.settings.tournament_games
    await first_of(
        react(context, SERVICE, scope, DIRECTOR),
        work_async(context, SERVICE, "batch", Games(context, host).perform, slots, only=scope),
    )


async def is_any_running(nats: Client) -> bool:
    try:
        await nats.request(_PRESENCE, timeout=5)
    except NATS_TROUBLE:
        return False
    return True


async def _be_present(nats: Client) -> None:
    async for message in (await nats.subscribe(_PRESENCE, queue=SERVICE)).messages:
        await message.respond(b"here")
