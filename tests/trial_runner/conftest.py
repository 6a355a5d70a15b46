import asyncio
import json

import pytest

from emlin.cli import main
from tests.referees import services
from tests.rulegame.plans import plan_files, write_files
from tests.trial_runner.people import runner_is_up
from tests.web.visits import visiting


@pytest.fixture
def emlin(context, settings, monkeypatch, capsys):
    """Runs a command on the test's installation, and gives what it prints as JSON, or else its complaint."""
    for name in ("postgres_url", "web_port"):
        monkeypatch.setenv(f"EMLIN_{name.upper()}", str(getattr(settings, name)))

    async def run(*arguments):
        capsys.readouterr()
        status = await asyncio.to_thread(main, ["rulegame", *map(str, arguments), "--json"])
        printed = capsys.readouterr()
        return printed.err if status else json.loads(printed.out)

    return run


@pytest.fixture
def open_plan(emlin, tmp_path):
    """Opens a plan named study, and gives its key."""

    async def run(*rows, options=(), more=None, **files):
        folder = write_files(tmp_path, plan_files(*rows, **files) | (more or {}))
        return (await emlin("open", folder, "--games", 10, *options))["key"]

    return run


@pytest.fixture
async def web(context, settings):
    """A visitor to the site, behind which are two trial runners."""
    async with services(settings, "web", "trial-runner", "trial-runner"), visiting(settings) as visitor:
        await runner_is_up(context.nats)
        yield visitor
