"""The servers and services that a command needs: those that are running, or else its own for the while."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from contextlib import AsyncExitStack, contextmanager, suppress
from typing import Any, NoReturn, TypeVar

from emlin.errors import BadInput, Unreachable
from emlin.platform.local.handover import borrowing, is_wanted
from emlin.platform.local.installation import Installation, is_running, open_installation, with_addresses
from emlin.platform.local.supervisor import supervise
from emlin.platform.service import TRANSIENT_ERRORS, Context, first_of, load_service, open_context, run_with_restart
from emlin.platform.settings import Settings
from emlin_tournament_runner.hosted.client import BotHost
from emlin_tournament_runner.runner import is_any_running, run_one
from emlin_tournament_runner.tournaments import view_of

LOOK_SECONDS = 0.5
ARRIVAL_SECONDS = 30  # For servers that another command is just starting, or stopping.

Done = TypeVar("Done")


class _Moved(Unreachable):
    """The servers are changing hands: their owner has stopped them, or `emlin up` wants ours."""


async def with_servers(settings: Settings, work: Callable[[Context], Awaitable[Done]]) -> Done:
    """Runs the work on the servers of whoever has them. It may be started again, so it must go on from the log."""
    if settings.postgres_url and settings.nats_url:
        async with open_context(settings) as context:
            return await work(context)
    give_up = time.monotonic() + ARRIVAL_SECONDS
    while True:
        async with AsyncExitStack() as stack:
            own, was_running = None, is_running(settings.data)
            try:
                own = None if was_running else stack.enter_context(_borrowed(settings))
                context = await stack.enter_async_context(
                    open_context(own.settings if own else with_addresses(settings))
                )
            except (BadInput, Unreachable) as error:
                is_anothers = was_running or isinstance(error, _Moved) or is_running(settings.data)
                if own or not is_anothers or time.monotonic() > give_up:
                    raise
                await asyncio.sleep(LOOK_SECONDS)
                continue
            # Servers that their owner is stopping fail the work before we can see that the owner has gone.
            with suppress(_Moved, *() if own else TRANSIENT_ERRORS):
                return await beside(work(context), _look_after(own, context) if own else _until_gone(settings, context))
        await asyncio.sleep(LOOK_SECONDS)
        give_up = time.monotonic() + ARRIVAL_SECONDS


@contextmanager
def _borrowed(settings: Settings) -> Iterator[Installation]:
    with borrowing(settings.data):
        if is_wanted(settings.data):
            raise _Moved(f"`emlin up` has not started the servers in {settings.data}")
        with open_installation(settings) as installation:
            yield installation


async def with_runner(context: Context, host: BotHost, tournament: str, work: Awaitable[Done]) -> Done:
    """Whenever no tournament runner answers, this process stands in for it, and for the services that it needs."""

    async def stand_in() -> None:
        while await is_any_running(context.nats):
            await asyncio.sleep(4 * LOOK_SECONDS)
        await first_of(load_service("relay")(context), run_one(context, host, tournament), open_gateway())

    async def open_gateway() -> None:
        while not (state := await view_of(context.log, tournament).current()).begun:
            await asyncio.sleep(LOOK_SECONDS / 5)
        if not any(entrant.player for entrant in state.plan.entrants):
            await asyncio.Event().wait()
        await run_with_restart("gateway", lambda: load_service("gateway")(context))

    return await beside(work, run_with_restart("standing in", stand_in))


async def beside(work: Awaitable[Done], *endless: Coroutine[Any, Any, object]) -> Done:
    results: list[Done] = []

    async def keep() -> None:
        results.append(await work)

    await first_of(keep(), *endless)
    return results[0]


async def _look_after(own: Installation, context: Context) -> None:
    async def until_wanted() -> NoReturn:
        while not is_wanted(own.settings.data):
            await asyncio.sleep(LOOK_SECONDS)
        raise _Moved

    await first_of(until_wanted(), supervise(own, context, on_failure=lambda *_: None))


async def _until_gone(settings: Settings, context: Context) -> NoReturn:
    with suppress(BadInput):
        while is_running(settings.data) and with_addresses(settings) == context.settings:
            await asyncio.sleep(LOOK_SECONDS)
    raise _Moved
