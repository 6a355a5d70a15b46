from contextlib import AsyncExitStack

import pytest

from emlin.client import connect
from emlin.client.loong import Fitter
from emlin.contracts.directory import DIRECTORY, PlayerAdded
from emlin.contracts.patterns.arenas import ArenaCreated
from emlin.platform import credentials
from tests.referees import services
from tests.servers import PASSWORD, PLAYERS


@pytest.fixture
async def clients(context, settings):
    """ada and bo, at a gateway behind which no fitter runs yet."""
    await context.log.append(DIRECTORY, ArenaCreated(arena="main"))
    for player in PLAYERS:
        await context.log.append(DIRECTORY, PlayerAdded(player=player, name=player.title()))
    async with AsyncExitStack() as stack:
        await stack.enter_async_context(services(settings, "relay", "gateway"))
        urls = [credentials.credential(settings, player, PASSWORD) for player in PLAYERS[:2]]
        yield [await stack.enter_async_context(connect(url, patience=60)) for url in urls]


@pytest.fixture
def teams(clients):
    return list(map(Fitter.for_team, clients))


@pytest.fixture
async def replay_fitter(settings):
    async with services(settings, "replay-fitter"):
        yield
