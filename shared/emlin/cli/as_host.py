"""Running a host's command against the configured or the local installation."""

import argparse
import asyncio
from collections.abc import Awaitable, Callable
from functools import wraps
from typing import TYPE_CHECKING

from emlin.cli.subcommands import Run, validating
from emlin.errors import Unreachable

if TYPE_CHECKING:
    from emlin.eventlog.store import EventLog
    from emlin.runtime.settings import Settings


def as_host(command: Callable[[argparse.Namespace, "EventLog", "Settings"], Awaitable[int]]) -> Run:
    @wraps(command)
    def run(options: argparse.Namespace) -> int:
        from emlin.eventlog.store import POSTGRES_TROUBLE, open_log
        from emlin.runtime.installation import with_addresses
        from emlin.runtime.settings import load_settings

        settings = with_addresses(load_settings(data=options.data))

        async def connected() -> int:
            async with open_log(settings.postgres_url or "", connections=2) as log:
                return await command(options, log, settings)

        try:
            with validating():
                return asyncio.run(connected())
        except BrokenPipeError:
            raise
        except POSTGRES_TROUBLE as error:
            raise Unreachable(f"lost the connection to Postgres ({error})") from None

    return run
