"""Directing tournaments and playing their games."""

import asyncio
from collections import defaultdict
from contextlib import closing
from typing import NoReturn

from nats.aio.client import Client

from emlin.contracts.quadrature.events import TOURNAMENTS, QuadratureListed, tournament_scope
from emlin.contracts.quadrature.jobs import SERVICE
from emlin.platform import health
from emlin.platform.bus.connection import NATS_ERRORS
from emlin.platform.runner import for_each_listed, react
from emlin.platform.service import Context, first_of, run_with_restart
from emlin.platform.worker import work_async
from emlin.quadrature.director import DIRECTOR
from emlin_tournament_runner.games import Games
from emlin_tournament_runner.hosted.client import BotHost
from emlin_tournament_runner.tournaments import is_settled, ordered_since

SETTLED_LOOK_SECONDS = 2
ORDER_LOOK_SECONDS = 0.5

_PRESENCE = "quadrature.runners"
_EVERY_POSITION = 2**62


async def run_all(context: Context) -> None:
    directors = _Directors(context)
    with closing(BotHost.of(context.settings)) as host:
        await first_of(
            for_each_listed(context, TOURNAMENTS, directors.attend),
            run_with_restart("orders", directors.watch_orders),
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
    except NATS_ERRORS:
        return False
    return True


async def _be_present(nats: Client) -> None:
    """Every runner answers, so that one that is frozen cannot swallow the question."""
    async for message in (await nats.subscribe(_PRESENCE)).messages:
        await message.respond(b"here")


class _Directors:
    """A tournament that is over has no reader on the bus, and costs nothing, until an order opens it again."""

    def __init__(self, context: Context) -> None:
        self._context, self._log = context, context.log
        self._ordered: dict[str, asyncio.Event] = defaultdict(asyncio.Event)

    async def attend(self, listed: QuadratureListed) -> NoReturn:
        name, scope = listed.tournament, tournament_scope(listed.tournament)

        async def until_settled() -> None:
            while not await is_settled(self._log, name):
                await asyncio.sleep(SETTLED_LOOK_SECONDS)

        async def direct_or_rest() -> None:
            self._ordered[name].clear()
            if await is_settled(self._log, name):
                health.clear(f"{SERVICE} {scope}")
                health.note_progress(SERVICE, scope, _EVERY_POSITION)
                await self._ordered[name].wait()
            else:
                await first_of(react(self._context, SERVICE, scope, DIRECTOR), until_settled())

        await run_with_restart(f"tournament {name}", direct_or_rest)

    async def watch_orders(self) -> NoReturn:
        seen = await self._log.last_position()
        for flag in self._ordered.values():  # Whatever came while nobody was watching.
            flag.set()
        while True:
            await asyncio.sleep(ORDER_LOOK_SECONDS)
            names, seen = await ordered_since(self._log, seen)
            for name in names:
                self._ordered[name].set()
