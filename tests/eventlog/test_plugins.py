"""What a plug-in adds to the log: migrations, audits, projections and scopes that start paused."""

import asyncio
import sys

import asyncpg
import pytest

from emlin.cli import main
from emlin.contracts.base import Scope
from emlin.contracts.directory import DIRECTORY, Listing, PlayerAdded
from emlin.contracts.pause import ArenaResumed
from emlin.errors import BadInput, Disagreement, NewerRelease
from emlin.eventlog.pause import is_paused
from emlin.eventlog.schema import migrations
from emlin.eventlog.store import open_log
from emlin.eventlog.transfer import import_log
from emlin.eventlog.verify import verify_log
from emlin.platform.auditing import AuditFailure, ScopeAudit
from tests.archives import exported, reader_of, stored_log

SCOPE = Scope("toy", "ada")
ROOMS = Listing("players", PlayerAdded, lambda added: Scope("toy", added.player))
PLUGIN = f"""
from emlin.platform.plugins import Plugin

PLUGIN = Plugin(
    migrations="toy",
    audits=(("toy", "{__name__}:Audit"),),
    rebuild="{__name__}:rebuild",
    paused_on_import="{__name__}:ROOMS",
)
"""


class Audit(ScopeAudit):
    def check(self, event, envelope):
        if event.reason == "forged":
            raise AuditFailure("has a forged reason")
        self.counts.update(["reasons", "rulings"])


async def rebuild(log):
    await log.database.execute("INSERT INTO toys VALUES ('rebuilt')")


@pytest.fixture
def toy(tmp_path, monkeypatch):
    """Installs a plug-in, and gives its folder of migrations."""
    (folder := tmp_path / "site/toy/migrations").mkdir(parents=True)
    (folder / "0001_toys.sql").write_text("CREATE TABLE toys (name text)")
    (folder.parent / "__init__.py").write_text(PLUGIN)
    (metadata := tmp_path / "site/toy-1.dist-info").mkdir()
    (metadata / "entry_points.txt").write_text("[emlin.plugins]\ntoy = toy:PLUGIN\n")
    monkeypatch.syspath_prepend(tmp_path / "site")
    yield folder
    sys.modules.pop("toy", None)


async def toys(settings):
    async with open_log(settings.postgres_url) as log:
        return [name for (name,) in await log.database.fetch("SELECT name FROM toys")]


async def test_each_migration_of_a_plugin_runs_once_and_a_database_that_is_ahead_is_left_alone(toy, settings):
    assert await toys(settings) == []

    (second := toy / "0002_first_toy.sql").write_text("INSERT INTO toys VALUES ('ball')")
    assert await asyncio.gather(*(toys(settings) for _ in range(4))) == [["ball"]] * 4

    second.unlink()
    with pytest.raises(NewerRelease, match="at migration 2, but the plug-in toy knows 1; upgrade it"):
        await toys(settings)


async def test_a_migration_that_fails_is_named_and_none_is_applied(toy, settings):
    (toy / "0002_first_toy.sql").write_text("INSERT INTO toys VALUES ('ball')")
    (broken := toy / "0003_broken.sql").write_text("INSERT INTO nowhere VALUES (1)")

    with pytest.raises(BadInput, match=r"migration 3 of the plug-in toy fails .*nowhere"):
        await toys(settings)

    broken.unlink()
    (toy / "0002_first_toy.sql").unlink()
    assert await toys(settings) == []


@pytest.mark.parametrize(
    ("name", "fault"),
    [("0001_again.sql", "two migrations of toy have the same number"), ("more.sql", "toy's migrations/NNNN_name.sql")],
)
def test_a_migration_without_a_number_of_its_own_is_refused(toy, name, fault):
    (toy / name).write_text("SELECT")

    with pytest.raises(BadInput, match=fault):
        migrations("toy")


def test_a_plugin_that_ships_without_its_migrations_is_named(toy):
    toy.rename(toy.with_name("elsewhere"))

    with pytest.raises(BadInput, match="cannot read toy's migrations"):
        migrations("toy")


async def test_a_database_opens_with_the_tables_of_a_plugin_that_is_gone(toy, settings):
    await toys(settings)
    (toy.parents[1] / "toy-1.dist-info/entry_points.txt").unlink()
    (toy / "0001_toys.sql").unlink()

    assert await toys(settings) == []


async def test_a_plugins_audit_checks_its_domain(toy, context):
    await context.log.append(SCOPE, ArenaResumed(reason="true"))
    await context.log.append(Scope("unaudited", "ada"), ArenaResumed(reason="forged"))
    verified = verify_log(reader_of(await exported(context.log)))
    assert (verified.events, verified.rulings, verified.others) == (2, 1, {"reasons": 1})

    await context.log.append(SCOPE, ArenaResumed(reason="forged"))
    with pytest.raises(Disagreement, match=r"event 3 \(ArenaResumed\) has a forged reason"):
        verify_log(reader_of(await exported(context.log)))


async def test_rebuild_fills_a_plugins_tables(toy, settings, monkeypatch):
    for name, value in settings.as_environment().items():
        monkeypatch.setenv(name, value)

    assert await asyncio.to_thread(main, ["log", "rebuild"]) == 0
    assert await toys(settings) == ["rebuilt"]


async def test_the_scopes_that_a_plugin_lists_start_paused_after_an_import(toy, context):
    await context.log.append(DIRECTORY, PlayerAdded(player="ada", name="Ada"))
    content = await exported(context.log)
    await context.log.database.execute("DELETE FROM events")

    await import_log(context.log, reader_of(content))

    assert [await is_paused(context.log, scope) for scope in (SCOPE, Scope("toy", "bo"))] == [True, False]


async def test_the_scorers_trigger_lets_an_import_through_during_an_outage(context):
    await context.log.database.execute("UPDATE gateway_pulse SET at = '2000-01-01', is_kept = true")

    assert await import_log(context.log, reader_of(stored_log())) > 200


async def test_a_database_of_the_first_release_gets_the_scorers_trigger_in_place_of_its_own(settings):
    connection = await asyncpg.connect(settings.postgres_url)
    await connection.execute("CREATE TABLE migrations AS SELECT generate_series(1, 7) AS number")
    for number in range(1, 8):
        await connection.execute(migrations()[number])
    await connection.close()

    async with open_log(settings.postgres_url) as log:
        triggers = await log.database.fetch("SELECT tgname FROM pg_trigger WHERE tgrelid = 'events'::regclass")

    assert {name for (name,) in triggers} == {"require_outages_recorded", "track_open_jobs"}
