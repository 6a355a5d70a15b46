"""The manual's commands and programs, taken from its pages and run as a newcomer would."""

import asyncio
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from emlin.contracts.rulegame import CALLS, View
from emlin.platform import credentials
from emlin.rulegame.exports import EPISODES_HEADER, HEADERS, PLAYERS_HEADER
from emlin.rulegame.rules import parse_rules
from emlin.rulegame.trial_lists import DISPLAY_COLUMNS, PLAY_COLUMNS
from emlin_trial_runner.plans import plans
from tests.referees import services
from tests.rulegame.people import Person
from tests.rulegame.plans import EXAMPLES
from tests.servers import PASSWORD

STUDIES, FILES, PROGRAMS = (
    (EXAMPLES.parents[1] / f"docs/rulegame{part}.md").read_text() for part in ("", "-files", "-programs")
)


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page, re.DOTALL)


@pytest.fixture
def shell(tmp_path):
    shutil.copytree(EXAMPLES, tmp_path / "examples/rulegame")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"

    async def run(command, **variables):
        options = {"cwd": tmp_path, "env": os.environ | {"PATH": path} | variables, "text": True}
        done = await asyncio.to_thread(subprocess.run, command, shell=True, capture_output=True, **options)
        assert (done.returncode, done.stderr) == (int("exits with 1" in command), "")
        return done.stdout

    return run


async def test_a_study_is_run_as_the_manual_shows_and_a_program_plays_in_it(shell, web, context, settings, tmp_path):
    addresses = {"EMLIN_POSTGRES_URL": settings.postgres_url, "EMLIN_NATS_URL": settings.nats_url}
    first, *later = blocks(STUDIES, "sh")
    printed = [await shell(command, **addresses) for command in first.splitlines()]
    key = (await plans(context.log))["first"]
    assert (await web.get(printed[1].split()[-1])).url == f"{web.base_url}/rulegame/play/{key}"
    assert (tmp_path / "results/players.csv").read_text() == PLAYERS_HEADER + "\n"

    await Person(web, key, "A17").ask("join")
    printed = [await shell(command, **addresses) for command in "".join(later).splitlines()]
    assert "stalemate: under this rule" in printed[0]
    assert f"{key}?player=A17#" in printed[-1]

    (tmp_path / "player.py").write_text(blocks(PROGRAMS, "python")[1])
    async with services(settings.model_copy(update={"requests_per_second": 1000}), "gateway"):
        assert "completion code R" in await shell(
            f"python player.py {credentials.credential(settings, 'ada', PASSWORD)} {key}"
        )


async def test_the_captive_server_and_the_environment_run_as_the_manual_shows(shell, tmp_path):
    played, _ = [await shell(command) for command in blocks(PROGRAMS, "sh")[0].splitlines()]
    (tmp_path / "learner.py").write_text(blocks(PROGRAMS, "python")[0])

    assert played.endswith("\n5 0 1\n")
    assert "me,zigzag,0,0," in (tmp_path / "run.csv").read_text()
    assert re.fullmatch(r"\d+ attempts\n", await shell("python learner.py"))


def test_the_manual_has_every_column_request_and_field_and_its_rule_is_sound():
    columns = [*PLAY_COLUMNS, *DISPLAY_COLUMNS, *HEADERS.values(), PLAYERS_HEADER, EPISODES_HEADER]

    assert [name for name in columns if f"`{name}`" not in FILES] == []
    assert [name for name in [*CALLS, *View.model_fields] if f"`{name}`" not in PROGRAMS] == []
    assert len(parse_rules(blocks(FILES, "text")[0])) == 2
