import asyncio
from contextlib import AsyncExitStack

import bcrypt
import pytest

from emlin.cli import main
from emlin.contracts.directory import DIRECTORY
from emlin.contracts.patterns.arenas import ArenaCreated
from tests.arenas import bots, referee
from tests.referees import services
from tests.servers import PASSWORD, PLAYERS
from tests.web.visits import visiting

__all__ = ["bots", "referee"]


@pytest.fixture
async def log(context):
    """With an arena whose events the test writes itself."""
    await context.log.append(DIRECTORY, ArenaCreated(arena="main"))
    return context.log


@pytest.fixture
async def web(log, settings):
    """A visitor to a web service that runs with no referee."""
    async with services(settings, "web", "relay"), visiting(settings) as visitor:
        yield visitor


@pytest.fixture
async def visit(referee, monkeypatch):
    """Gives new visitors to the site of a whole referee, on which the players can sign in."""
    for wait in ("PATIENCE_SECONDS", "RATING_SECONDS", "RULING_SECONDS"):  # So that no outcome depends on speed.
        monkeypatch.setattr(f"emlin_scorer.pages.play.{wait}", 50)
    hashed = bcrypt.hashpw(PASSWORD.encode(), bcrypt.gensalt(4)).decode()
    await referee.log.database.executemany(
        "INSERT INTO credentials VALUES ($1, $2)", [(each, hashed) for each in PLAYERS]
    )
    async with AsyncExitStack() as stack:
        yield lambda: stack.enter_async_context(visiting(referee.settings))


@pytest.fixture
def emlin(settings, monkeypatch, capsys):
    monkeypatch.setenv("EMLIN_POSTGRES_URL", settings.postgres_url)
    monkeypatch.setenv("EMLIN_NATS_URL", settings.nats_url)

    async def run(*arguments):
        status = await asyncio.to_thread(main, list(arguments))
        return status, *capsys.readouterr()

    return run
