"""Running a player's command, which goes through the gateway just as a bot's requests do."""

import asyncio
from argparse import Namespace
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import wraps
from typing import TYPE_CHECKING

from emlin.cli.command import Run
from emlin.errors import BadInput

if TYPE_CHECKING:
    from emlin.platform.player_connection import PlayerConnection

PATIENCE_SECONDS = 20


def credential_of(options: Namespace) -> str | None:
    from emlin.platform.settings import load_settings

    return load_settings(url=options.url).url


@asynccontextmanager
async def connected(options: Namespace, patience: float = PATIENCE_SECONDS) -> AsyncIterator["PlayerConnection"]:
    from emlin.contracts.requests import Refused
    from emlin.platform.player_connection import connect_player

    if not (url := credential_of(options)):
        raise BadInput("this needs a credential, in EMLIN_URL or --url; the host gets one from `emlin player add`")
    try:
        async with connect_player(url, patience) as connection:
            yield connection
    except Refused as refused:
        raise BadInput(str(refused)) from None


def as_player(command: Callable[[Namespace, "PlayerConnection"], Awaitable[int]]) -> Run:
    async def play(options: Namespace) -> int:
        async with connected(options) as connection:
            return await command(options, connection)

    return wraps(command)(lambda options: asyncio.run(play(options)))
