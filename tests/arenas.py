from contextlib import AsyncExitStack

import pytest

from emlin.client import connect
from emlin.contracts.directory import DIRECTORY, PlayerAdded
from emlin.contracts.patterns.host import PlayOrdered
from emlin.platform import credentials
from emlin_scorer import hosting
from tests.games import DEAL
from tests.referees import AT_ONCE, services, until_phase
from tests.servers import PASSWORD, PLAYERS


@pytest.fixture
async def referee(context, settings):
    """Every service, with an arena in which play has yet to begin."""
    for player in PLAYERS:
        await context.log.append(DIRECTORY, PlayerAdded(player=player, name=player.title()))
    async with services(settings):
        await hosting.create_arena(context.log, "main", AT_ONCE)
        yield context


@pytest.fixture
async def bots(referee):
    """ada, bo and cy, in an open lightning game that ada has dealt."""
    async with AsyncExitStack() as stack:
        yield await in_open_game(referee, stack, number=2)


async def in_open_game(referee, stack, number):
    urls = [credentials.credential(referee.settings, player, PASSWORD) for player in PLAYERS]
    ada, *others = [await stack.enter_async_context(connect(url, patience=30)) for url in urls]
    await ada.outcome(await ada.offer(DEAL.grid, DEAL.rating))
    await hosting.give_order(referee.log, "main", PlayOrdered(number=number))
    await until_phase(ada, "open")
    return ada, *others
