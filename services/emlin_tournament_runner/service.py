"""The tournament runner: it directs Quadrature tournaments, and its replicas share their games."""

import asyncio
from collections import defaultdict
from contextlib import closing
from typing import NoReturn

from nats.aio.client import Client

from emlin.contracts.base import Scope
from emlin.contracts.quadrature.events import TOURNAMENTS, QuadratureListed, tournament_scope
from emlin.contracts.quadrature.jobs import SERVICE
from emlin.platform import health
from emlin.platform.bus.connection import NATS_ERRORS
from emlin.platform.runner import for_each_listed, react
from emlin.platform.service import Context, first_of, run_with_restart
from emlin.platform.worker import work_async
from emlin.quadrature.director import DIRECTOR
from emlin_tournament_runner.game_worker import GameWorker
from emlin_tournament_runner.hosted.client import BotHost
from emlin_tournament_runner.settings import TournamentSettings
from emlin_tournament_runner.tournaments import is_finished, ordered_since

FINISHED_POLL_SECONDS = 2
ORDER_POLL_SECONDS = 0.5

_PRESENCE = "quadrature.runners"
_EVERY_POSITION = 2**62


async def serve(context: Context) -> None:
    directors = _Directors(context)
    with closing(BotHost.of(context.settings)) as host:
        await first_of(
            for_each_listed(context, TOURNAMENTS, directors.direct),
            run_with_restart("orders", directors.watch_orders),
            play_games(context, host),
            _answer_presence_requests(context.nats),
        )


async def play_games(context: Context, host: BotHost, only: Scope | None = None) -> None:
    """Take games from the job queue and play them: those of every tournament, or `only` of one."""
    slots = context.settings.of(TournamentSettings).tournament_games
    await work_async(context, SERVICE, "batch", GameWorker(context.log, context.nats, host).perform, slots, only=only)


async def is_any_runner_up(nats: Client) -> bool:
    try:
        await nats.request(_PRESENCE, timeout=5)
    except NATS_ERRORS:
        return False
    return True


async def _answer_presence_requests(nats: Client) -> None:
    """Tell commands that a runner is up. Every runner answers, so that a frozen one cannot swallow the request."""
    async for message in (await nats.subscribe(_PRESENCE)).messages:
        await message.respond(b"here")


class _Directors:
    """Runs the director of each unfinished tournament. A finished one costs nothing until an order reopens it."""

    def __init__(self, context: Context) -> None:
        self._context, self._log = context, context.log
        self._ordered: dict[str, asyncio.Event] = defaultdict(asyncio.Event)

    async def direct(self, listed: QuadratureListed) -> NoReturn:
        name, scope = listed.tournament, tournament_scope(listed.tournament)

        async def until_finished() -> None:
            while not await is_finished(self._log, name):
                await asyncio.sleep(FINISHED_POLL_SECONDS)

        async def direct_or_wait() -> None:
            self._ordered[name].clear()
            if await is_finished(self._log, name):
                health.clear(f"{SERVICE} {scope}")
                health.note_progress(SERVICE, scope, _EVERY_POSITION)
                await self._ordered[name].wait()
            else:
                await first_of(react(self._context, SERVICE, scope, DIRECTOR), until_finished())

        await run_with_restart(f"tournament {name}", direct_or_wait)

    async def watch_orders(self) -> NoReturn:
        seen = await self._log.last_position()
        for flag in self._ordered.values():  # Whatever came while nobody was watching.
            flag.set()
        while True:
            await asyncio.sleep(ORDER_POLL_SECONDS)
            names, seen = await ordered_since(self._log, seen)
            for name in names:
                self._ordered[name].set()
