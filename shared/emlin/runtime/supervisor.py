"""Runs every service in a local installation, and keeps them running."""

import asyncio
from collections.abc import Callable
from typing import NoReturn

from emlin.eventlog.players import watch_passwords
from emlin.runtime.child import Child
from emlin.runtime.installation import Installation
from emlin.runtime.service import Context, first_of, persist, service_names

CHECK_SECONDS = 0.25
RESTART_PAUSE_SECONDS = 1.0


async def supervise(installation: Installation, context: Context, on_restart: Callable[[Child], None]) -> None:
    for name in service_names():
        installation.start_service(name)

    async def revive() -> NoReturn:
        while True:
            revived = list(installation.revive())
            for child in revived:
                on_restart(child)
            await asyncio.sleep(RESTART_PAUSE_SECONDS if revived else CHECK_SECONDS)

    await first_of(persist("players", lambda: watch_passwords(context.log, installation.admit)), revive())
