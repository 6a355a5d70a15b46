"""The project's own files agree with its code."""

import json
import re
from pathlib import Path

import pytest

from emlin.contracts.patterns.rules import Rules
from emlin.contracts.registry import all_events
from emlin.errors import BadInput
from emlin.platform import asyncapi
from emlin.platform.settings import Settings, load_settings

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_lock_pins_hashes_and_names_no_address():
    lock = (ROOT / "requirements.lock").read_text()

    assert "://" not in lock
    assert all(line.endswith("\\") for line in lock.splitlines() if "==" in line and not line.startswith(" "))


@pytest.mark.parametrize(("model", "page"), [(Rules, "game.md"), (Settings, "operations.md")])
def test_every_setting_is_documented(model, page):
    text = (ROOT / "docs" / page).read_text()

    assert [name for name in model.model_fields if f"`{name}`" not in text] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_between_pages_lead_somewhere(page):
    def exists(target, anchor):
        path = page.parent / target if target else page
        headings = re.findall(r"(?m)^#+ (.*)", path.read_text()) if anchor else []
        anchors = {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}
        return anchor in anchors if anchor else path.exists()

    assert [link for link in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text()) if not exists(*link)] == []


def test_the_description_of_the_bus_protocol_is_current():
    assert json.loads((ROOT / "docs/asyncapi.json").read_text()) == asyncapi.document(), "run `make asyncapi`"


def test_every_released_event_keeps_its_name_and_its_fields():
    """A stored event is found by its class's name, and is refused if it has a field that the class lacks."""
    released = json.loads((ROOT / "tests/fixtures/released-events.json").read_text())
    present = {name: model.model_json_schema() for name, model in all_events().items()}

    assert released.keys() <= present.keys()
    assert {
        name: lost for name, fields in released.items() if (lost := {*fields} - {*present[name]["properties"]})
    } == {}
    assert {
        name: new for name, fields in released.items() if (new := {*present[name].get("required", ())} - {*fields})
    } == {}


def test_the_platform_and_its_hosts_name_no_game():
    game = re.compile(r"sudoku|patterns|quadrature|loong|rule.?game|group.puzzle", re.IGNORECASE)
    folders = [
        "shared/emlin/platform",
        "shared/emlin/eventlog",
        "shared/emlin/cli",
        "services/emlin_gateway",
        "services/emlin_web",
    ]
    files = [path for folder in folders for path in (ROOT / folder).rglob("*.*") if path.suffix != ".pyc"]
    files += (ROOT / "shared/emlin/contracts").glob("*.py")
    released_migration = re.compile(r"000[1-7]_\w+\.sql")

    assert len(files) > 100
    assert [
        path.name for path in files if game.search(path.read_text()) and not released_migration.match(path.name)
    ] == []


def test_settings_come_from_the_command_then_the_environment_then_the_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("emlin.toml").write_bytes(b'\xef\xbb\xbfLOG_LEVEL = "debug"\r\nrater_threads = 3\r\ndata = "file"\r\n')
    monkeypatch.setenv("EMLIN_RATER_THREADS", "5")
    monkeypatch.setenv("EMLIN_DATA", "environment")

    settings = load_settings(data="command")

    assert (settings.log_level, settings.rater_threads, settings.data) == ("debug", 5, Path("command"))
    Path("emlin.toml").write_text('postgres_uri = "postgresql://emlin:hunter2@127.0.0.1"')
    with pytest.raises(BadInput, match="postgres_uri") as raised:
        load_settings()
    assert "hunter2" not in str(raised.value)
