"""Gives a command the servers and services that it needs: those that are running, or else its own while it runs."""

import asyncio
import tempfile
import time
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from contextlib import AsyncExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, NoReturn, TypeVar

from emlin.contracts.quadrature.events import tournament_scope
from emlin.contracts.quadrature.jobs import SERVICE
from emlin.errors import BadInput, Unreachable
from emlin.platform.bus import relay_service
from emlin.platform.bus.connection import connect
from emlin.platform.local.child import Child
from emlin.platform.local.handover import borrowing, is_wanted
from emlin.platform.local.installation import Installation, is_running, open_installation, with_addresses
from emlin.platform.local.servers import free_port
from emlin.platform.local.supervisor import Failure, supervise
from emlin.platform.runner import react
from emlin.platform.service import TRANSIENT_ERRORS, Context, first_of, open_context, run_with_restart
from emlin.platform.settings import Settings
from emlin.quadrature.director import DIRECTOR
from emlin_tournament_runner.hosted.client import BotHost
from emlin_tournament_runner.service import is_any_runner_up, play_games
from emlin_tournament_runner.tournaments import read_plan

POLL_SECONDS = 0.5
HANDOVER_SECONDS = 30  # For servers that another command is just starting, or stopping.

Done = TypeVar("Done")


class _Handover(Unreachable):
    """The servers are changing owner: their owner has stopped them, or `emlin up` wants ours."""


async def with_servers(settings: Settings, work: Callable[[Context], Awaitable[Done]]) -> Done:
    """Run the work on the servers, whoever owns them. It may be started again, so it must resume from the log."""
    if settings.postgres_url and settings.nats_url:
        async with open_context(settings) as context:
            return await work(context)
    give_up = time.monotonic() + HANDOVER_SECONDS
    while True:
        async with AsyncExitStack() as stack:
            own, was_running = None, is_running(settings.data)
            try:
                own = None if was_running else stack.enter_context(_borrowed(settings))
                located = own.settings if own else with_addresses(settings)
                context = await stack.enter_async_context(open_context(located))
            except (BadInput, Unreachable) as error:
                is_anothers = was_running or isinstance(error, _Handover) or is_running(settings.data)
                if own or not is_anothers or time.monotonic() > give_up:
                    raise
                await asyncio.sleep(POLL_SECONDS)
                continue
            # Servers that their owner is stopping fail the work before we can see that the owner has gone.
            with suppress(_Handover, *() if own else TRANSIENT_ERRORS):
                if not own:
                    return await _with_background(work(context), _until_gone(settings, context))
                supervising = supervise(own, context, lambda *_: None)
                return await _with_background(work(context), supervising, _until_wanted(settings.data))
        await asyncio.sleep(POLL_SECONDS)
        give_up = time.monotonic() + HANDOVER_SECONDS


@contextmanager
def _borrowed(settings: Settings) -> Iterator[Installation]:
    with borrowing(settings.data):
        if is_wanted(settings.data):
            raise _Handover(f"`emlin up` has not started the servers in {settings.data}")
        with open_installation(settings) as installation:
            yield installation


async def with_runner(context: Context, host: BotHost, tournament: str, work: Awaitable[Done]) -> Done:
    """Await the work, and run this one tournament meanwhile if no tournament runner answers."""
    scope = tournament_scope(tournament)

    async def run_tournament() -> None:
        while await is_any_runner_up(context.nats):
            await asyncio.sleep(4 * POLL_SECONDS)
        has_remote_bots = any(entrant.player for entrant in (await read_plan(context.log, scope)).entrants)
        gateway = [run_with_restart("gateway", lambda: _run_gateway(context))] if has_remote_bots else []
        directing = react(context, SERVICE, scope, DIRECTOR)
        await first_of(*gateway, relay_service.serve(context), directing, play_games(context, host, scope))

    return await _with_background(work, run_with_restart("tournament", run_tournament))


async def _run_gateway(context: Context) -> None:
    """Run a gateway process on the context's servers. Connecting as it will lets a failure be shown with its cause."""
    with tempfile.TemporaryDirectory(prefix="emlin-gateway-") as folder:
        changes = {"data": Path(folder), "probe_port": context.settings.probe_port and free_port()}
        with open_installation(context.settings.model_copy(update=changes)) as installation:
            async with connect(context.settings.gateway_url or ""):
                installation.start_service("gateway")
            await supervise(installation, context, _raise_failure)


def _raise_failure(child: Child, failure: Failure) -> NoReturn:
    """Raise with the last line of the child's log, which is about to be deleted."""
    last_line = child.log_tail().rpartition("\n")[2]
    raise Unreachable(f"the {child.name} process has {failure}; its log ends: {last_line}")


async def _with_background(work: Awaitable[Done], *background: Coroutine[Any, Any, object]) -> Done:
    """Await the work while background tasks run. An error in any of them stops it."""
    results: list[Done] = []

    async def run() -> None:
        results.append(await work)

    await first_of(run(), *background)
    return results[0]


async def _until_wanted(data: Path) -> NoReturn:
    while not is_wanted(data):
        await asyncio.sleep(POLL_SECONDS)
    raise _Handover


async def _until_gone(settings: Settings, context: Context) -> NoReturn:
    with suppress(BadInput):
        while is_running(settings.data) and with_addresses(settings) == context.settings:
            await asyncio.sleep(POLL_SECONDS)
    raise _Handover
