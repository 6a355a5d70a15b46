"""Runs every service in a local installation, and keeps them running."""

import asyncio
from collections.abc import Callable
from typing import NoReturn

from emlin.bus.follow import follow
from emlin.contracts.directory import DIRECTORY
from emlin.eventlog.players import password_hashes
from emlin.runtime.child import Child
from emlin.runtime.installation import Installation
from emlin.runtime.service import Context, first_of, persist, service_names

CHECK_SECONDS = 0.25
RESTART_PAUSE_SECONDS = 1.0


async def supervise(installation: Installation, context: Context, on_restart: Callable[[Child], None]) -> None:
    for name in service_names():
        installation.start_service(name)

    async def admit_players() -> None:
        after = await context.log.head_position(DIRECTORY)
        installation.admit(await password_hashes(context.log))
        async with follow(context.jetstream, DIRECTORY, after) as batches:
            async for _ in batches:
                installation.admit(await password_hashes(context.log))

    async def revive() -> NoReturn:
        while True:
            revived = list(installation.revive())
            for child in revived:
                on_restart(child)
            await asyncio.sleep(RESTART_PAUSE_SECONDS if revived else CHECK_SECONDS)

    await first_of(persist("players", admit_players), revive())
