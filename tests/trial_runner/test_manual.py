"""The manual's commands and programs, taken from its pages and run as a newcomer would."""

import asyncio
import re
import shutil

from emlin.contracts.rulegame import CALLS, View
from emlin.platform import credentials
from emlin.rulegame.exports import EPISODES_HEADER, HEADERS, PLAYERS_HEADER
from emlin.rulegame.rules import parse_rules
from emlin.rulegame.trial_lists import DISPLAY_COLUMNS, PLAY_COLUMNS
from emlin_trial_runner.plans import plans
from tests.docs.manual import ROOT, Reader, programs_in
from tests.referees import services
from tests.rulegame.plans import EXAMPLES
from tests.servers import PASSWORD
from tests.trial_runner.people import Person

STUDIES, FILES, PROGRAMS = (f"docs/rulegame{part}.md" for part in ("", "-files", "-programs"))


class QuietReader(Reader):
    """Requires that no command writes to standard error."""

    def __init__(self, page, folder):
        super().__init__(page, folder)
        shutil.copytree(EXAMPLES, folder / "examples/rulegame")

    def run(self, command, status=0):
        output = super().run(f"exec 2> errors.txt\n{command}", status)
        assert (self.folder / "errors.txt").read_text() == ""
        return output


async def test_a_study_is_run_as_the_manual_shows_and_a_program_plays_in_it(web, context, settings, tmp_path):
    reader = QuietReader(STUDIES, tmp_path)
    reader.environment |= {"EMLIN_POSTGRES_URL": settings.postgres_url, "EMLIN_NATS_URL": settings.nats_url}
    printed = [await asyncio.to_thread(reader.next, verb) for verb in ("check", "open", "status", "export")]
    key = (await plans(context.log))["first"]
    assert (await web.get(printed[1].split()[-1])).url == f"{web.base_url}/rulegame/play/{key}"
    assert (tmp_path / "results/players.csv").read_text() == PLAYERS_HEADER + "\n"

    await Person(web, key, "A17").ask("join")
    assert "stalemate: under this rule" in await asyncio.to_thread(reader.next, "trap.txt", status=1)
    await asyncio.to_thread(reader.up_to, "readmit")
    assert f"{key}?player=A17#" in await asyncio.to_thread(reader.next, "readmit")
    assert reader.unread == []

    (tmp_path / "player.py").write_text(programs_in(PROGRAMS)[1])
    command = f"python player.py {credentials.credential(settings, 'ada', PASSWORD)} {key}"
    async with services(settings.model_copy(update={"requests_per_second": 1000}), "gateway"):
        assert "completion code R" in await asyncio.to_thread(reader.run, command)


def test_the_captive_server_and_the_environment_run_as_the_manual_shows(tmp_path):
    reader = QuietReader(PROGRAMS, tmp_path)
    (piped,) = (line for line in (ROOT / PROGRAMS).read_text().splitlines() if line.startswith("printf "))
    (tmp_path / "learner.py").write_text(programs_in(PROGRAMS)[0])

    assert reader.run(piped).endswith("\n5 0 1\n")
    reader.up_to()
    assert "me,zigzag,0,0," in (tmp_path / "run.csv").read_text()
    assert re.fullmatch(r"\d+ attempts\n", reader.run("python learner.py"))


def test_the_manual_has_every_column_request_and_field_and_its_rule_is_sound():
    files, programs = ((ROOT / page).read_text() for page in (FILES, PROGRAMS))
    columns = [*PLAY_COLUMNS, *DISPLAY_COLUMNS, *HEADERS.values(), PLAYERS_HEADER, EPISODES_HEADER]

    assert [name for name in columns if f"`{name}`" not in files] == []
    assert [name for name in [*CALLS, *View.model_fields] if f"`{name}`" not in programs] == []
    assert len(parse_rules(files.partition("```text\n")[2].partition("```")[0])) == 2
