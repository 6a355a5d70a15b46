"""Running a host's command against the configured or the local installation."""

import argparse
import asyncio
from collections.abc import Awaitable, Callable
from contextlib import nullcontext
from functools import wraps
from typing import TYPE_CHECKING, Literal

from emlin.cli.command import Run
from emlin.contracts.base import validating
from emlin.errors import Unreachable

if TYPE_CHECKING:
    from emlin.eventlog.store import EventLog
    from emlin.platform.settings import Settings

HostCommand = Callable[[argparse.Namespace, "EventLog", "Settings"], Awaitable[int]]


def as_host(command: HostCommand, needs: Literal["running", "stored", "nothing"] = "running") -> Run:
    """Give a command the log and the settings. `needs` is the least that a local installation must be.

    A stored one has its Postgres started for the command. If the command needs nothing, one is made for it.
    """

    @wraps(command)
    def run(options: argparse.Namespace) -> int:
        from emlin.eventlog.store import POSTGRES_ERRORS, open_log
        from emlin.platform.local.installation import with_addresses, with_postgres
        from emlin.platform.settings import load_settings

        async def connected(settings: "Settings") -> int:
            async with open_log(settings.postgres_url or "", connections=2) as log:
                return await command(options, log, settings)

        given = load_settings(data=options.data)
        servers = (
            nullcontext(with_addresses(given))
            if needs == "running"
            else with_postgres(given, create=needs == "nothing")
        )
        try:
            with servers as settings, validating():
                return asyncio.run(connected(settings))
        except BrokenPipeError:  # The reader of the output has left.
            raise
        except POSTGRES_ERRORS as error:
            import nats.errors  # Slow to import. Its time-outs are TimeoutErrors too.

            server = "NATS" if isinstance(error, nats.errors.Error) else "Postgres"
            raise Unreachable(f"lost the connection to {server} ({str(error) or 'no answer in time'})") from None

    return run


def on_stored(command: HostCommand) -> Run:
    return as_host(command, "stored")
